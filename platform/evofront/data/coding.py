"""From a frame of cells to a `Table`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evofront.data import roles, targets
from evofront.data.cells import is_number, read_features, read_labels
from evofront.data.columns import Column, Columns, columns_of, find_column, without_empty_rows
from evofront.data.dates import is_date, to_days
from evofront.data.new_rows import Schema
from evofront.data.preprocessing import MOST_COLUMNS
from evofront.data.table import Table
from evofront.data.unfit import why_unfit
from evofront.errors import InputError, counted, unknown
from evofront.plugin import Floats
from evofront.spec.datasets import DatasetEntry

BLOCK_CELLS = 2**16


def to_table(frame: pd.DataFrame, entry: DatasetEntry, task: str | None) -> Table:
    """Code the frame, whose index holds the line numbers. With no `task`, the target decides."""
    columns = without_empty_rows(columns_of(frame))
    if not (rows := len(next(iter(columns.values())).values) if columns else 0):
        raise InputError("the file has no rows of data")
    entry, target = _as_spelt(entry, columns)
    notes = []
    if frame.attrs.get("header") is False:
        notes.append(f"there is no header, so the columns are called 1 to {len(columns)}")
    features, reading = _features(columns, entry, target, notes)
    special = {name: columns[name] for name in (target, entry.weight) if name}
    if entry.test_path:
        schema = Schema(list(features), _categories(features), target, reading)
        more = _test_rows(Path(entry.test_path), schema, entry)
        features, special = (
            {n: c.followed_by(more[n]) for n, c in own.items()} for own in (features, special)
        )

    labels, regression = _read_target(special[target], entry, task, reading["mark"])
    kept = labels.filled
    if unlabelled := len(kept) - int(kept.sum()):
        notes.append(f"left out {counted(unlabelled, 'row')} with no target")
        features, labels = (
            {name: own.only(kept) for name, own in features.items()},
            labels.only(kept),
        )
    coded, classes = (
        (targets.code_measurement(labels), []) if regression else targets.code_classes(labels)
    )
    test_rows, trains = int(kept[rows:].sum()), kept[:rows]
    if entry.test_path and not test_rows:
        raise InputError(f'no row of the test file has a value for the target "{target}"')
    if classes and test_rows and not np.isin(coded[-test_rows:], coded[:-test_rows]).any():
        raise InputError(
            f'none of the test file\'s labels in "{target}" occurs in the training file'
        )
    extra: dict[str, Any] = {}
    if entry.group:
        extra["groups"] = roles.groups(columns[entry.group].only(trains), entry)
    elif isinstance(entry.time, str):
        extra["times"] = roles.times(columns[entry.time].only(trains), entry)
    elif entry.time:
        extra["times"] = np.arange(trains.sum())
    extra = {key: np.pad(own, (0, test_rows)) for key, own in extra.items()}
    if entry.weight:
        extra["weights"] = roles.weights(special[entry.weight].only(kept), entry, reading["mark"])
        if len(np.unique(coded[extra["weights"] > 0])) < 2:
            raise InputError(f'the rows whose weight is above 0 all have the same "{target}"')
    features = {
        name: own if own.words is None else own.in_order() for name, own in features.items()
    }
    described = list(features), _categories(features), target, classes
    return Table(
        _side_by_side(features),
        coded,
        *described,
        **extra,
        test_rows=test_rows,
        reading=reading,
        notes=notes,
    )


def _as_spelt(entry: DatasetEntry, columns: Columns) -> tuple[DatasetEntry, str]:
    """The entry with each column named as the file spells it, and the target."""

    def spelt(given: Any) -> Any:
        if isinstance(given, list):
            parts = (own.split(",") if not find_column(own, columns) else [own] for own in given)
            return [spelt(name) for own in parts for name in own]
        if isinstance(given, str) and find_column(given, columns) is None:
            raise InputError(unknown("column", given, columns))
        return find_column(given, columns) if isinstance(given, str) else given

    keys = ("target", "text", "ignore", "keep", "group", "time", "weight")
    entry = entry.model_copy(update={key: spelt(getattr(entry, key)) for key in keys})
    others = [name for name in columns if name not in _roles(entry)]
    if (target := entry.target or [*columns, *others][-1]) not in others:
        raise InputError(f'"{target}" cannot be both the target and the group, time or weight')
    return entry, target


def _roles(entry: DatasetEntry) -> list[str]:
    return [own for own in (entry.group, entry.time, entry.weight) if isinstance(own, str)]


def _features(
    columns: Columns, entry: DatasetEntry, target: str, notes: list[str]
) -> tuple[dict[str, Column], dict[str, Any]]:
    """The columns to predict from, and what is needed to read further rows alike."""
    dropped = {target, *entry.ignore, *(name for name in _roles(entry) if name not in entry.keep)}
    features, mark = read_features(
        {n: own for n, own in columns.items() if n not in dropped}, entry
    )
    reading: dict[str, Any] = {"names": list(columns), "mark": mark, "dates": []}
    reading |= {key: getattr(entry, key) for key in ("decimal", "dayfirst", "missing")}
    for name, column in list(features.items()):
        if name in entry.text:
            continue
        if name not in entry.keep and (what := why_unfit(column)):
            del features[name]
            notes.append(f'left out "{name}", {what} (to use it, list it under `keep`)')
        elif is_date(column):
            features[name], reading["dayfirst"] = to_days(column, reading["dayfirst"])
            reading["dates"].append(name)
        elif column.words and column.kind != "category":
            notes += _text_notes(name, column.words)
    if not features:
        raise InputError("; ".join([f'no column is left to predict "{target}" from', *notes]))
    return features, reading


def _text_notes(name: str, words: list[str]) -> Iterator[str]:
    others = [word for word in words if not is_number(word)]
    if 0 < len(others) <= len(words) / 2:
        yield f'read "{name}" as text, since it holds "{others[0]}"'
    if len(words) > MOST_COLUMNS:
        yield (
            f'"{name}" has {len(words):,} text values, such as "{words[0]}": all but the '
            f"{MOST_COLUMNS - 1} commonest count as one"
        )


def _categories(features: Columns) -> dict[str, list[str]]:
    return {name: own.words for name, own in features.items() if own.words is not None}


def _test_rows(path: Path, schema: Schema, entry: DatasetEntry) -> dict[str, Column]:
    options = schema.options(entry.text)
    try:
        columns = schema.read(path, options)
        if (target := find_column(schema.target, columns)) is None:
            raise InputError(f'it lacks the target "{schema.target}"')
        found = schema.conform(columns, options) | {schema.target: columns[target]}
    except InputError as error:
        raise InputError(f"its test file {path}: {error}") from None
    if entry.weight:
        lines, given = columns[target].lines, find_column(entry.weight, columns)
        found.setdefault(
            entry.weight, columns[given] if given else Column("", lines, np.ones(len(lines)))
        )
    return found


def _read_target(
    column: Column, entry: DatasetEntry, task: str | None, mark: str | None
) -> tuple[Column, bool]:
    """The labels or the numbers, and whether they are for regression."""
    if task == "regression" or targets.has_many_values(column):
        (numbers,) = read_features({column.name: column}, entry, usual_mark=mark)[0].values()
        if task == "regression":
            return numbers, True
        if numbers.words is None and targets.is_measurement(numbers):
            return numbers, task is None
    return read_labels(column, entry, mark), False


def _side_by_side(features: Columns) -> Floats:
    columns = list(features.values())
    texts = [place for place, own in enumerate(columns) if own.words is not None]
    for own in columns:
        if own.words is None:
            own.require_finite()
    values = np.empty((len(columns[0].values), len(columns)))
    # A block at a time stays in the processor's cache, which whole columns would not.
    step = max(BLOCK_CELLS // len(columns), 512)
    for start in range(0, len(values), step):
        block = np.array([own.values[start : start + step] for own in columns], dtype=float)
        block[texts] = np.where(block[texts] < 0, np.nan, block[texts])
        values[start : start + step] = block.T
    return values
