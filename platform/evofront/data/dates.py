"""Columns of dates, however they are spelt."""

import re
import warnings

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from evofront.errors import InputError

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_LAST = r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(?:\d{4}|\d\d)"
_DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|{_YEAR_LAST}"
    rf"|\d\d?(?:\.|st|nd|rd|th)?[- ]?{_MONTH}[-, ]*(?:\d{{4}}|\d\d)"
    rf"|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}})(?:[T, ]+\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
SAMPLE = 200


def is_date(column: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(column):
        return False
    if pd.api.types.is_datetime64_any_dtype(column):
        return True
    sample = column.dropna()[:SAMPLE].astype(str).str.strip()
    return sum(_DATE.fullmatch(cell) is not None for cell in sample) > len(sample) / 2


def to_days(column: pd.Series, dayfirst: bool | None) -> tuple[pd.Series, bool | None]:
    """Days since 1970, and whether the day stood before the month, if that came up."""
    if not pd.api.types.is_datetime64_any_dtype(column):
        cells = pd.Series(column.dropna().unique(), dtype="str")
        dayfirst = _order(column, cells, dayfirst)
        first = bool(dayfirst) and bool(cells[:1].str.match(_YEAR_LAST).any())
        with warnings.catch_warnings(action="ignore"):
            usual = guess_datetime_format(cells[0], dayfirst=first) if len(cells) else None
            moments = pd.to_datetime(cells, format=usual or "ISO8601", errors="coerce", utc=True)
        moments = moments.dt.as_unit("us")
        for i in moments.index[moments.isna()].tolist():
            cell = cells[i]
            first = bool(dayfirst and re.match(_YEAR_LAST, cell))
            moments[i] = pd.to_datetime(cell, dayfirst=first, errors="coerce", utc=True)
            if pd.isna(moments[i]):
                line = (column == cell).idxmax()
                raise InputError(f'line {line}: "{cell}" in column "{column.name}" is no date')
        column = column.map(pd.Series(moments.array, cells))
    days = (pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
    return days, dayfirst


def _order(column: pd.Series, cells: pd.Series, dayfirst: bool | None) -> bool | None:
    pairs = cells.str.extract(rf"^{_YEAR_LAST}(?!\d)").dropna().astype(int)
    proven = {side == 0 for side in (0, 1) if (pairs[side] > 12).any()}
    if len(proven) == 2:
        raise InputError(f'column "{column.name}" has dates both with the day first and the month')
    if not proven and dayfirst is None and len(doubtful := pairs[pairs[0] != pairs[1]]):
        cell = cells[doubtful.index[0]]
        raise InputError(
            f'line {(column == cell).idxmax()}: "{cell}" in column "{column.name}" reads as two '
            "different dates. Say `dayfirst: true` or `dayfirst: false`"
        )
    return proven.pop() if proven else dayfirst
