"""From a frame of cells to a `Table`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from evofront.data import targets
from evofront.data.columns import (
    Column,
    find_column,
    is_number,
    read_features,
    read_labels,
    read_text_column,
    require_finite,
    tidy,
)
from evofront.data.dates import is_date, to_days
from evofront.data.preprocessing import MOST_COLUMNS
from evofront.data.table import Table
from evofront.data.unfit import why_unfit
from evofront.errors import InputError, counted, unknown
from evofront.plugin import Array, Floats
from evofront.spec.datasets import DatasetEntry

TestReader = Callable[["Draft"], "tuple[pd.DataFrame, dict[str, Column]]"]


@dataclass
class Draft:
    """The training file, with its features read."""

    entry: DatasetEntry
    """With each column named as the file spells it."""
    target: str
    features: dict[str, Column] = field(default_factory=dict)
    reading: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def categories(self) -> dict[str, list[str]]:
        texts = {n: c for n, c in self.features.items() if not pd.api.types.is_numeric_dtype(c)}
        return {name: sorted(column.dropna().unique()) for name, column in texts.items()}


def to_table(
    frame: pd.DataFrame, entry: DatasetEntry, task: str | None, read_test: TestReader | None = None
) -> Table:
    """Code the frame, whose index holds the line numbers that messages give.

    With no `task`, the target decides. `read_test` gives further rows, and their features.
    """
    has_header, frame = frame.attrs.get("header", True), tidy(frame)
    if frame.empty:
        raise InputError("the file has no rows of data")
    draft = _draft(frame, entry)
    entry, target, features, notes = draft.entry, draft.target, draft.features, draft.notes
    if not has_header:
        notes.insert(0, f"there is no header, so the columns are called 1 to {frame.shape[1]}")
    is_test = np.zeros(len(frame), dtype=bool)
    special = frame[list(dict.fromkeys([target, *filter(None, [entry.weight])]))]
    if read_test:
        more, more_features = read_test(draft)
        special = pd.concat([special, more.reindex(columns=special.columns)])
        features = {name: pd.concat([own, more_features[name]]) for name, own in features.items()}
        is_test = np.append(is_test, np.ones(len(more), dtype=bool))
        if entry.weight and entry.weight not in more:
            special.loc[is_test, entry.weight] = 1

    mark = draft.reading["mark"]
    labels, regression = _read_target(special[target], entry, task, mark)
    kept = labels.notna().to_numpy()
    if unlabelled := int((~kept).sum()):
        notes.append(f"left out {counted(unlabelled, 'row')} with no target")
        features = {name: column[kept] for name, column in features.items()}
    classes: list[Any]
    if regression:
        coded, classes = targets.code_measurement(labels[kept]), []
    else:
        coded, classes = targets.code_classes(labels[kept])
    test_rows = int(is_test[kept].sum())
    if read_test and not test_rows:
        raise InputError(f'no row of the test file has a value for the target "{target}"')
    training = frame[kept[~is_test]] if unlabelled else frame
    groups = entry.group and _groups(training[entry.group], entry)
    categories = Draft(entry, target, features).categories
    return Table(
        _code_features(features, categories),
        coded,
        list(features),
        categories,
        target,
        classes,
        _weights(special[entry.weight][kept], entry, mark) if entry.weight else None,
        np.pad(groups, (0, test_rows)) if isinstance(groups, np.ndarray) else None,
        np.pad(_times(training, entry), (0, test_rows)) if entry.time else None,
        test_rows,
        reading=draft.reading,
        notes=notes,
    )


def _draft(frame: pd.DataFrame, entry: DatasetEntry) -> Draft:
    names = list(frame.columns)

    def spelt(given: Any) -> Any:
        if isinstance(given, list):
            return list(map(spelt, given))
        if isinstance(given, str) and find_column(given, names) is None:
            raise InputError(unknown("column", given, names))
        return find_column(given, names) if isinstance(given, str) else given

    keys = ("target", "text", "ignore", "keep", "group", "time", "weight")
    entry = entry.model_copy(update={key: spelt(getattr(entry, key)) for key in keys})
    roles = [own for own in (entry.group, entry.time, entry.weight) if isinstance(own, str)]
    target = entry.target or next(name for name in reversed(names) if name not in roles)
    if target in roles:
        raise InputError(f'"{target}" cannot be both the target and the group, time or weight')
    dropped = [target, *entry.ignore, *(name for name in roles if name not in entry.keep)]
    features, mark = read_features(frame.drop(columns=dropped), entry)
    reading: dict[str, Any] = {"names": names, "mark": mark, "dates": []}
    reading |= {key: getattr(entry, key) for key in ("decimal", "dayfirst", "missing")}
    draft = Draft(entry, target, features, reading)
    for name, column in list(features.items()):
        if name not in (*entry.keep, *entry.text) and (what := why_unfit(column)):
            del features[name]
            draft.notes.append(f'left out "{name}", {what} (to use it, list it under `keep`)')
        elif name not in entry.text and is_date(column):
            features[name], reading["dayfirst"] = to_days(column, reading["dayfirst"])
            reading["dates"].append(name)
        elif name not in entry.text and not pd.api.types.is_numeric_dtype(column):
            is_declared = isinstance(frame[name].dtype, pd.CategoricalDtype)
            draft.notes += [] if is_declared else _text_notes(column)
    if not features:
        raise InputError("; ".join([f'no column is left to predict "{target}" from', *draft.notes]))
    return draft


def _text_notes(column: Column) -> list[str]:
    words = pd.Series(column.dropna().unique())
    notes = []
    if (numbers := words.map(is_number)).any() and not numbers.all() and numbers.mean() >= 0.5:
        notes.append(f'read "{column.name}" as text, since it holds "{words[~numbers].iloc[0]}"')
    if len(words) > MOST_COLUMNS:
        notes.append(
            f'"{column.name}" has {len(words):,} text values, such as "{words[0]}": all but the '
            f"{MOST_COLUMNS - 1} commonest count as one"
        )
    return notes


def _read_target(
    column: Column, entry: DatasetEntry, task: str | None, mark: str | None
) -> tuple[Column, bool]:
    if task == "regression" or targets.has_many_values(column):
        numbers = read_features(column.to_frame(), entry, usual_mark=mark)[0][str(column.name)]
        if task == "regression":
            return numbers, True
        if pd.api.types.is_numeric_dtype(numbers):
            return numbers, task is None and targets.is_measurement(numbers)
    return read_labels(column, entry, mark), False


def _code_features(features: Mapping[str, Column], categories: Mapping[str, list[str]]) -> Floats:
    values = np.empty((len(next(iter(features.values()))), len(features)), order="F")
    for i, (name, column) in enumerate(features.items()):
        if name in categories:
            codes = pd.Index(categories[name]).get_indexer(pd.Index(column))
            values[:, i] = np.where(codes < 0, np.nan, codes)
        else:
            require_finite(column)
            values[:, i] = column
    return np.ascontiguousarray(values)


def _require_filled(column: Column, role: str) -> None:
    if (empty := column.isna()).any():
        raise InputError(f'line {empty.idxmax()}: the {role} column "{column.name}" is empty here')


def _groups(column: Column, entry: DatasetEntry) -> Array:
    if not pd.api.types.is_numeric_dtype(column):
        column = read_text_column(column, entry).str.casefold()
    _require_filled(column, "group")
    return pd.factorize(column, sort=True)[0]


def _times(frame: pd.DataFrame, entry: DatasetEntry) -> Array:
    if not isinstance(entry.time, str):
        return np.arange(len(frame))
    column = read_features(frame[[entry.time]], entry)[0][entry.time]
    if not pd.api.types.is_numeric_dtype(column):
        column = to_days(column, entry.dayfirst)[0]
    _require_filled(column, "time")
    return pd.factorize(column, sort=True)[0]


def _weights(column: Column, entry: DatasetEntry, mark: str | None) -> Floats:
    read = read_features(column.to_frame(), entry, usual_mark=mark, as_numbers=True)[0]
    (weights,) = read.values()
    _require_filled(weights, "weight")
    require_finite(weights)
    if (negative := weights < 0).any():
        raise InputError(f'line {negative.idxmax()}: the weight in "{column.name}" is negative')
    if not weights.any():
        raise InputError(f'all the weights in "{column.name}" are 0')
    return weights.to_numpy(float)
