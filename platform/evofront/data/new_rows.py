"""Reading further rows, to test on or to predict, as the training rows were read."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from evofront.data.columns import (
    Column,
    find_column,
    read_features,
    read_text_column,
    require_finite,
    spelling,
    tidy,
)
from evofront.data.dates import to_days
from evofront.errors import InputError, listing
from evofront.spec.datasets import Reading


def options_for(reading: Mapping[str, Any], texts: Sequence[str], **given: Any) -> Reading:
    """How to read a further file. Its header, sheet and decimal mark may differ."""
    known = {key: reading.get(key) for key in ("decimal", "dayfirst", "missing")}
    known["header"] = None
    return Reading(**known | {k: v for k, v in given.items() if v is not None}, text=list(texts))


def named_as_before(frame: pd.DataFrame, reading: Mapping[str, Any], target: str) -> pd.DataFrame:
    """Give a file with no header the training file's names, with or without the target's."""
    has_header, frame = frame.attrs.get("header", True), tidy(frame)
    if has_header:
        return frame
    before = list(reading.get("names", []))
    for names in (before, [name for name in before if name != target]):
        if len(names) == frame.shape[1]:
            return frame.set_axis(names, axis=1)
    raise InputError(
        f"the file has no header and {frame.shape[1]} columns, where the training file had "
        f"{len(before)}. Add a header with the names {listing(before)}"
    )


def conform(
    frame: pd.DataFrame,
    columns: Sequence[str],
    categories: Mapping[str, Sequence[str]],
    reading: Mapping[str, Any],
    options: Reading,
) -> dict[str, Column]:
    """The named columns, each as numbers or as text in the training rows' spelling."""
    found = {name: find_column(name, list(frame.columns)) for name in columns}
    if absent := [f'"{name}"' for name, own in found.items() if own is None]:
        needs = "the columns" if len(absent) > 1 else "the column"
        raise InputError(f"it lacks {needs} {listing(absent)}. It has {listing(frame.columns)}")
    frame = frame[list(found.values())].set_axis(list(columns), axis=1)
    read: dict[str, Column] = {}
    for name in reading.get("dates", []):
        cells = frame[name]
        is_parsed = pd.api.types.is_datetime64_any_dtype(cells)
        read[name] = to_days(
            cells if is_parsed else read_text_column(cells, options), options.dayfirst
        )[0]
    for name, words in categories.items():
        text = read_text_column(frame[name], options)
        usual = {spelling(word): word for word in words}
        strange = pd.Index(text.dropna().unique()).difference(list(words))
        respelt = {word: usual[key] for word in strange if (key := spelling(word)) in usual}
        read[name] = text.mask(text.isin(respelt), text.map(respelt)) if respelt else text
    numbers = frame.drop(columns=list(read))
    read |= read_features(numbers, options, usual_mark=reading.get("mark"), as_numbers=True)[0]
    for name in numbers.columns:
        require_finite(read[name])
    return {name: read[name] for name in columns}


def as_frame(columns: Mapping[str, Column], texts: Sequence[str]) -> pd.DataFrame:
    """In the types that an exported model takes."""
    return pd.DataFrame(
        {
            name: column.astype(object).fillna(np.nan).astype(object) if name in texts else column
            for name, column in columns.items()
        }
    )
