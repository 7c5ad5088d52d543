"""From a frame of cells to a `Table`."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from evofront.data.columns import (
    AmbiguousMark,
    Column,
    folded,
    is_identifier,
    read_feature,
    read_labels,
)
from evofront.data.table import Table
from evofront.errors import InputError, counted, listing, unknown
from evofront.plugin import Ints, Value
from evofront.spec.experiment import DatasetEntry

MOST_CLASSES = 1000
LARGEST = float(np.finfo(np.float32).max)


def to_table(frame: pd.DataFrame, entry: DatasetEntry) -> Table:
    """Code the frame, whose index holds the line numbers that messages give."""
    filled = frame.notna()
    frame = frame.loc[filled.any(axis=1), filled.any() | (frame.columns != "")]
    if frame.empty:
        raise InputError("the file has no rows of data")
    names = [name or f"Unnamed: {i}" for i, name in enumerate(frame.columns)]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f'two columns are called "{twice[0]}". Rename one')
    frame = frame.set_axis(names, axis=1)
    target = _find(entry.target, names) if entry.target else names[-1]
    lists = {key: getattr(entry, key) for key in ("text", "ignore", "keep")}
    entry = entry.model_copy(
        update={key: [_find(name, names) for name in found] for key, found in lists.items()}
    )

    notes = []
    labels = read_labels(frame[target], entry)
    if unlabelled := int(labels.isna().sum()):
        notes.append(f"left out {counted(unlabelled, 'row')} with no target")
    features = _read_features(frame.drop(columns=[target, *entry.ignore]), entry)
    for name in [name for name in features if name not in entry.keep]:
        if is_identifier(features[name]):
            del features[name]
            notes.append(f'left out "{name}", an identifier (to use it, list it under `keep`)')
    if not features:
        raise InputError("; ".join([f'no column is left to predict "{target}" from', *notes]))

    labelled = labels.notna().to_numpy()
    codes, classes = _code_labels(labels[labelled])
    values = np.empty((len(codes), len(features)))
    categories = {}
    for i, (name, column) in enumerate(features.items()):
        column = column[labelled] if unlabelled else column
        if pd.api.types.is_numeric_dtype(column):
            _require_finite(column)
            values[:, i] = column
        else:
            categories[name] = sorted(column.dropna().unique())
            values[:, i] = pd.Index(categories[name]).get_indexer(pd.Index(column))
            values[column.isna().to_numpy(), i] = np.nan
    return Table(values, codes, list(features), categories, target, classes, notes)


def _find(name: str, names: Sequence[str]) -> str:
    matches = [name] if name in names else [own for own in names if folded(own) == folded(name)]
    if len(matches) != 1:
        raise InputError(unknown("column", name, names))
    return matches[0]


def _read_features(frame: pd.DataFrame, entry: DatasetEntry) -> dict[str, Column]:
    """Read each column. One whose decimal mark is open takes the mark that the others prove."""
    features, proven, undecided = {}, set(), {}
    for name in frame.columns:
        try:
            features[name], mark = read_feature(frame[name], entry)
            proven |= {mark} - {None}
        except AmbiguousMark as error:
            features[name], undecided[name] = frame[name], error
    for name, doubt in undecided.items():
        if len(proven) != 1:
            raise doubt
        decided = entry.model_copy(update={"decimal": next(iter(proven))})
        features[name], _ = read_feature(frame[name], decided)
    if proven == {","} and entry.decimal is None:
        for name in frame.select_dtypes("float").columns:
            if (frame[name].dropna() % 1 != 0).any():
                raise InputError(
                    f'column "{name}" has numbers with a point, while others have decimal commas. '
                    'If the point sets thousands apart, say `decimal: ","`'
                )
    return features


def _require_finite(column: Column) -> None:
    if len(beyond := column[column.abs() > LARGEST]):
        raise InputError(
            f'line {beyond.index[0]}: column "{column.name}" holds {beyond.iloc[0]}, which is '
            "infinite or too large for the models. Correct the cell or leave it empty"
        )


def _code_labels(labels: Column) -> tuple[Ints, list[Value]]:
    codes, distinct = pd.factorize(labels, sort=True)
    classes = distinct.tolist()
    subject = f'the target "{labels.name}"'
    if len(classes) < 2:
        found = f"only one class, {listing(classes)}" if classes else "no labels"
        raise InputError(f"{subject} has {found}. A search needs at least two classes")
    fractions = False
    if pd.api.types.is_float_dtype(labels):
        _require_finite(labels)
        fractions = any(label % 1 for label in classes)
        classes = classes if fractions else [int(label) for label in classes]
    if len(classes) > min(MOST_CLASSES, 20 if fractions else max(20, len(labels) / 2)):
        raise InputError(
            f"{subject} has {len(classes):,} different values in {len(labels):,} rows, so it looks "
            "like a measurement or an identifier. Name a column of classes as `target`"
        )
    return codes.astype(np.int32), classes
