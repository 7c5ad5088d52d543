"""An exported model's predictions for new rows."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evofront.data.columns import columns_of
from evofront.data.files import from_frame
from evofront.data.new_rows import Schema
from evofront.deploy.saved import load_model
from evofront.errors import InputError

CHUNK_ROWS = 100_000


def predict(
    model: str | os.PathLike[str],
    table: Any,
    *,
    probabilities: bool = False,
    trust: Sequence[str] = (),
    **reading: Any,
) -> pd.DataFrame:
    """A row for each row of `table`, which is a file, a DataFrame or an array.

    `reading` takes a data set's `header`, `sheet`, `decimal`, `dayfirst` and `missing`.
    """
    pipeline, facts = load_model(Path(model), trust)
    if probabilities and not hasattr(pipeline, "predict_proba"):
        raise InputError(f"{model}: this {facts['workload']} model gives no probabilities")
    is_file = isinstance(table, str | os.PathLike)
    try:
        X = _features(Path(table) if is_file else table, facts, reading)
    except InputError as error:
        raise InputError(f"{table if is_file else 'the table'}: {error}") from None
    chunks = [X[start : start + CHUNK_ROWS] for start in range(0, len(X), CHUNK_ROWS)]
    with warnings.catch_warnings(action="ignore"):
        found = {"prediction": np.concatenate([*map(pipeline.predict, chunks)] or [[]])}
        if probabilities:
            empty = [np.empty((0, len(pipeline.classes_)))]
            chances = np.concatenate([*map(pipeline.predict_proba, chunks)] or empty).T
            names = (f"probability_{label}" for label in pipeline.classes_)
            found |= dict(zip(names, chances, strict=False))
    return pd.DataFrame(found, index=table.index if isinstance(table, pd.DataFrame) else None)


def _features(table: Any, facts: dict[str, Any], given: dict[str, Any]) -> pd.DataFrame:
    schema = Schema(**{key: facts[key] for key in ("columns", "categories", "target", "reading")})
    options = schema.options(**given)
    if isinstance(table, Path):
        columns = schema.read(table, options)
    elif isinstance(table, pd.DataFrame):
        columns = columns_of(from_frame(table))
    else:
        names = [name for name in schema.reading["names"] if name != schema.target]
        if np.shape(table)[1:] != (len(names),):
            raise InputError(
                f"an array needs {len(names)} columns, found the shape {np.shape(table)}"
            )
        columns = columns_of(from_frame(pd.DataFrame(table, columns=names)))
    cells = {}
    for name, own in schema.conform(columns, options).items():
        words = np.array([*(own.words or ()), np.nan], dtype=object)
        cells[name] = pd.Series(
            own.values if own.words is None else words[own.values],
            dtype=float if own.words is None else object,
        )
    return pd.DataFrame(cells)
