"""Columns that are left out by default: in a sorted file they give the label away, and they say
nothing of new rows."""

import re

import numpy as np

from evofront.data.columns import Column
from evofront.data.dates import is_date

FEW = 20
_ID_NAME = re.compile(
    r"(?i:^unnamed: \d+|^index|^level_\d|^#|^row_?(names?|num(ber)?|no)?|^[gu]uid|(^|[\W_])id)$"
    r"|[a-z]I[Dd]$|^(?i:id)[\W_]"
)


def why_unfit(column: Column) -> str | None:
    """What the column is, if it is no feature."""
    if is_date(column):
        return "a date"
    values, rows, is_named_so = column.values, len(column.values), _ID_NAME.search(column.name)
    if column.words is not None:
        if is_named_so and column.distinct > min(FEW, rows - 1):
            return "an identifier"
        is_own = column.distinct == rows >= FEW or column.distinct > max(rows / 2, 3 * FEW)
        return "an identifier or free text" if is_own else None
    first = values[: 5 * FEW].tolist()
    if any(own % 1 > 0 for own in first):
        return None
    if is_named_so:
        is_whole = not (values % 1 > 0).any()
        return "an identifier" if is_whole and column.distinct > min(FEW, rows - 1) else None
    # So many whole numbers, so close together and never twice the same, are no measurement.
    is_dense = rows >= FEW and len(set(first)) == len(first) and np.ptp(values) < 1.5 * rows
    return "a row number" if is_dense and column.distinct == rows else None
