"""An exported model's predictions for new rows."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evofront.data import new_rows
from evofront.data.files import from_frame, read_file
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
    columns, categories, reading = facts["columns"], facts["categories"], facts["reading"]
    options = new_rows.options_for(reading, list(categories), **given)
    if isinstance(table, Path):
        frame = read_file(table, options, columns)
        frame = new_rows.named_as_before(frame, reading, facts["target"])
    elif isinstance(table, pd.DataFrame):
        frame = from_frame(table)
    else:
        names = [name for name in reading["names"] if name != facts["target"]]
        if np.shape(table)[1:] != (len(names),):
            raise InputError(
                f"an array needs {len(names)} columns, found the shape {np.shape(table)}"
            )
        frame = from_frame(pd.DataFrame(table, columns=names))
    read = new_rows.conform(frame, columns, categories, reading, options)
    return new_rows.as_frame(read, list(categories))
