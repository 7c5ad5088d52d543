"""Deciding what a column holds: numbers, text, labels or an identifier."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable

import numpy as np
import pandas as pd

from evofront.errors import InputError
from evofront.spec.experiment import DatasetEntry

Column = pd.Series

MISSING = ("?", "NA", "N/A", "#N/A", "<NA>", "NaN", "null")
ALSO_MISSING_AMONG_NUMBERS = ("none", "-", "--", ".")
MOSTLY_NUMBERS = 0.9

_GROUPING = r"[ '\u00a0\u202f]"
_ID_NAME = re.compile(r"(?i:^|^unnamed: \d+|^index|^row_?(names?)?|(^|[\W_])id)$|[a-z]I[Dd]$")


def folded(name: str) -> str:
    return name.strip().casefold()


def is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+]?[\d.,]*\d[.,]?([eE][-+]?\d+)?", cell) is not None


def _by_distinct(column: Column, convert: Callable[[Column], Column]) -> Column:
    """Convert each distinct cell once, since most text columns have few."""
    codes, distinct = pd.factorize(column)
    converted = convert(pd.Series(distinct).astype("str").str.strip())
    return converted.reindex(codes).set_axis(column.index).rename(str(column.name))


def _text(column: Column, missing: tuple[str, ...] | list[str]) -> Column:
    blanks = ["", *map(folded, missing)]
    return _by_distinct(column, lambda cells: cells.mask(cells.str.casefold().isin(blanks)))


def _one_spelling(text: Column, entry: DatasetEntry) -> Column:
    """Give values that differ only in case, Unicode form or a last point their commonest form."""
    if text.name in entry.text:
        return text
    spellings: dict[str, list[str]] = defaultdict(list)
    for value in text.value_counts().index:
        spellings[unicodedata.normalize("NFKC", value).casefold().removesuffix(".")].append(value)
    usual: dict[str, str] = {}
    for key, (commonest, *others) in spellings.items():
        if others and len(key) <= 2 and key not in ("no", "ok"):
            raise InputError(
                f'line {(text == others[0]).idxmax()}: "{others[0]}" and "{commonest}" in column '
                f'"{text.name}" may be one value or two. Spell them alike, or list the column '
                "under `text` to keep them apart"
            )
        usual |= dict.fromkeys(others, commonest)
    return text.mask(text.isin(usual), text.map(usual)) if usual else text


def _with_mark(cells: Column, decimal: str) -> Column:
    """Read numbers that have this decimal mark, and maybe thousands set apart."""
    other = re.escape("," if decimal == "." else ".")
    grouped = rf"[-+]?[1-9]\d{{0,2}}(?:(?:{other}|{_GROUPING})\d{{3}})+(?:{re.escape(decimal)}\d*)?"
    cells = cells.str.replace("\N{MINUS SIGN}", "-").str.strip("$€£% ")
    is_grouped = cells.map(re.compile(grouped).fullmatch, na_action="ignore").notna()
    cells = cells.mask(is_grouped, cells.str.replace(rf"[^-\d{decimal}]", "", regex=True))
    cells = cells.mask(cells.str.contains(other)).str.replace(decimal, ".")
    return pd.to_numeric(cells, errors="coerce").astype(float)


def _readings(text: Column, entry: DatasetEntry) -> dict[str, Column]:
    marks = entry.decimal or ".,"
    return {mark: _by_distinct(text, lambda cells: _with_mark(cells, mark)) for mark in marks}  # noqa: B023


class AmbiguousMark(InputError):
    """Numbers such as 1,234, which read differently with each decimal mark."""


def read_feature(column: Column, entry: DatasetEntry) -> tuple[Column, str | None]:
    """The column as floats or as text, and the decimal mark if its cells prove one."""
    missing = MISSING if entry.missing is None else entry.missing
    if column.name in entry.text or isinstance(column.dtype, pd.CategoricalDtype):
        return _text(column, missing), None
    if pd.api.types.is_numeric_dtype(column):
        stand_ins = pd.to_numeric(pd.Series(entry.missing or [], dtype=object), errors="coerce")
        return column.astype(float).replace(stand_ins.dropna().tolist(), np.nan), None
    text = _text(column, missing)
    cells = _text(text, ALSO_MISSING_AMONG_NUMBERS)
    present = cells.count()
    truth = _by_distinct(cells, lambda c: c.str.casefold().map({"false": 0.0, "true": 1.0}))
    if present and truth.count() == present:
        return truth, None
    readings = _readings(cells, entry)
    mark, numbers = max(readings.items(), key=lambda reading: reading[1].count())
    unread = cells[cells.notna() & numbers.isna()]
    if numbers.count() < MOSTLY_NUMBERS * present or (not present and text.count()):
        return _one_spelling(text, entry), None
    if len(unread):
        raise InputError(
            f'line {unread.index[0]}: column "{column.name}" holds numbers, but also '
            f'"{unread.iloc[0]}". Correct the cell, list the value under `missing`, or list the '
            "column under `text`"
        )
    rivals = [other for other in readings.values() if other.count() == present]
    commas = cells[cells.str.contains(",")]
    if len(rivals) > 1 and len(commas):
        raise AmbiguousMark(
            f'line {commas.index[0]}: "{commas.iloc[0]}" in column "{column.name}" reads as two '
            'different numbers. Say `decimal: ","` or `decimal: "."`'
        )
    return numbers, mark if len(rivals) == 1 and len(commas) else None


def read_labels(column: Column, entry: DatasetEntry) -> Column:
    """The target as numbers if all its labels are, and otherwise as text."""
    if pd.api.types.is_bool_dtype(column):
        return column
    text = _text(column, ["?"] if entry.missing is None else entry.missing)
    known = _text(text, MISSING) if entry.missing is None else text
    numbers = _by_distinct(known, lambda cells: _with_mark(cells, entry.decimal or "."))
    if (
        numbers.nunique() == known.nunique()
        and numbers.count() == known.count()
        and column.name not in entry.text
    ):
        return numbers
    if len(doubtful := text[text.notna() & known.isna()]):
        label = doubtful.iloc[0]
        raise InputError(
            f'line {doubtful.index[0]}: "{label}" in the target "{column.name}" may be a class or '
            f'a missing label. Say `missing: ["{label}"]` to leave such rows out, or `missing: []`'
        )
    return _one_spelling(text, entry)


def is_identifier(column: Column) -> bool:
    """Row numbers and keys give the label away in a sorted file, and say nothing of new rows."""
    named_so = _ID_NAME.search(str(column.name)) is not None
    if not pd.api.types.is_numeric_dtype(column):
        return (named_so or len(column) >= 20) and column.is_unique
    values = column.to_numpy()
    if named_so:
        return bool((values % 1 == 0).all()) and column.is_unique
    return len(values) >= 20 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())
