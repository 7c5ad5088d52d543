"""Columns that are left out by default: in a sorted file they give the label away, and they say
nothing of new rows."""

import re

import numpy as np
import pandas as pd

from evofront.data.dates import is_date

FEW = 20
_ID_NAME = re.compile(
    r"(?i:^unnamed: \d+|^index|^level_\d|^#|^row_?(names?|num(ber)?|no)?|^[gu]uid|(^|[\W_])id)$"
    r"|[a-z]I[Dd]$|^(?i:id)[\W_]"
)


def why_unfit(column: pd.Series) -> str | None:
    """What the column is, if it is no feature."""
    if is_date(column):
        return "a date"
    name, rows = str(column.name), len(column)
    if not pd.api.types.is_numeric_dtype(column):
        distinct = column.nunique()
        if _ID_NAME.search(name) and distinct > min(FEW, rows - 1):
            return "an identifier"
        is_own = distinct == rows >= FEW or distinct > max(rows / 2, 3 * FEW)
        return "an identifier or free text" if is_own else None
    values = column.to_numpy()
    if (values[:FEW] % 1 > 0).any() or (values % 1 > 0).any():
        return None
    if _ID_NAME.search(name):
        return "an identifier" if column.nunique() > min(FEW, rows - 1) else None
    # So many whole numbers, so close together and never twice the same, are no measurement.
    is_dense = rows >= FEW and np.ptp(values) < 1.5 * rows
    return "a row number" if is_dense and column.is_unique else None
