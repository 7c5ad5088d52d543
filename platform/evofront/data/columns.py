"""Deciding what a column holds: numbers, text or labels."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from evofront.errors import InputError
from evofront.spec.datasets import Reading

Column = pd.Series

MISSING = ("?", "NA", "N/A", "#N/A", "<NA>", "NaN", "null")
ALSO_MISSING_AMONG_NUMBERS = ("none", "-", "--", ".")
MOSTLY_NUMBERS = 0.9
MANY_NUMBERS, FEW_WORDS = 10, 3
"""So many different numbers, beside so few different words, also make a number column."""
LARGEST = float(np.finfo(np.float32).max)

_GROUPING = r"[ '\u00a0\u202f]"


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().strip("'\"").strip().casefold()


def spelling(word: str) -> str:
    """Equal for values that differ only in case, Unicode form or a last point."""
    return folded(word).removesuffix(".")


def find_column(name: str, names: Sequence[str]) -> str | None:
    matches = [name] if name in names else [own for own in names if folded(own) == folded(name)]
    return matches[0] if len(matches) == 1 else None


def tidy(frame: pd.DataFrame) -> pd.DataFrame:
    """Without empty rows and nameless empty columns, and with a name for every other."""
    filled = frame.notna()
    rows, columns = filled.any(axis=1), filled.any() | (frame.columns != "")
    if frame.attrs.get("header") is False:
        columns &= filled.any()[::-1].cummax()[::-1]
    frame = frame if rows.all() and columns.all() else frame.loc[rows, columns.to_numpy()]
    names = [name or f"Unnamed: {i}" for i, name in enumerate(frame.columns)]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f'two columns are called "{twice[0]}". Rename one')
    return frame.set_axis(names, axis=1)


def require_finite(column: Column) -> None:
    if len(beyond := column[column.abs() > LARGEST]):
        raise InputError(
            f'line {beyond.index[0]}: column "{column.name}" holds {beyond.iloc[0]}, which is '
            "infinite or too large for the models. Correct the cell or leave it empty"
        )


def is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+]?[\d.,]*\d[.,]?([eE][-+]?\d+)?", cell) is not None


def _by_distinct(column: Column, convert: Callable[[Column], Column]) -> Column:
    """Convert each distinct cell once, since most text columns have few."""
    codes, distinct = pd.factorize(column)
    cells = pd.Series(np.asarray(distinct) if column.dtype == "category" else distinct)
    words = cells.astype("str")
    if pd.api.types.is_float_dtype(cells):  # whole numbers, made floats by an empty cell
        words = words.str.removesuffix(".0")
    converted = convert(words.str.strip().str.replace(r"^'(.*)'$", r"\1", regex=True))
    return converted.reindex(codes).set_axis(column.index).rename(str(column.name))


def _text(column: Column, missing: tuple[str, ...] | list[str]) -> Column:
    blanks = ["", *map(folded, missing)]
    return _by_distinct(column, lambda cells: cells.mask(cells.str.casefold().isin(blanks)))


def read_text_column(column: Column, entry: Reading) -> Column:
    return _text(column, MISSING if entry.missing is None else entry.missing)


def _one_spelling(text: Column, entry: Reading) -> Column:
    """Give the values of one `spelling` their commonest form."""
    if text.name in entry.text:
        return text
    spellings: dict[str, list[str]] = defaultdict(list)
    for value in text.value_counts().index:
        spellings[spelling(value)].append(value)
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


def _readings(text: Column, entry: Reading) -> dict[str, Column]:
    marks = entry.decimal or ".,"
    return {mark: _by_distinct(text, lambda cells: _with_mark(cells, mark)) for mark in marks}  # noqa: B023


class AmbiguousMark(InputError):
    """Numbers such as 1,234, which read differently with each decimal mark."""


def read_features(
    frame: pd.DataFrame, entry: Reading, *, usual_mark: str | None = None, as_numbers: bool = False
) -> tuple[dict[str, Column], str | None]:
    """Read each column. One whose decimal mark is open takes the mark that the others prove."""
    features, proven, undecided = {}, set(), {}
    for name in frame.columns:
        try:
            features[name], mark = _read_feature(frame[name], entry, as_numbers)
            proven |= {mark} - {None}
        except AmbiguousMark as error:
            features[name], undecided[name] = frame[name], error
    mark = usual_mark if not proven else next(iter(proven)) if len(proven) == 1 else None
    for name, doubt in undecided.items():
        if mark is None:
            raise doubt
        decided = entry.model_copy(update={"decimal": mark})
        features[name], _ = _read_feature(frame[name], decided, as_numbers)
    if proven == {","} and entry.decimal is None:
        for name in frame.select_dtypes("float").columns:
            if (frame[name].dropna() % 1 != 0).any():
                raise InputError(
                    f'column "{name}" has numbers with a point, while others have decimal commas. '
                    'If the point sets thousands apart, say `decimal: ","`'
                )
    return features, mark


def _is_plainly_text(text: Column) -> bool:
    """Many different values, with no number among the first of them. It spares reading them all."""
    first = pd.Series(text[:5000].dropna().unique(), dtype="str")
    return len(first) > 100 and not any(_with_mark(first, mark).count() for mark in ".,")


def _floats(column: Column, entry: Reading) -> Column:
    if not entry.missing:
        return column.astype(float)
    stand_ins = pd.to_numeric(pd.Series(entry.missing, dtype=object), errors="coerce")
    return column.astype(float).replace(stand_ins.dropna().tolist(), np.nan)


def _read_feature(column: Column, entry: Reading, as_numbers: bool) -> tuple[Column, str | None]:
    """The column as floats, dates or text, and the decimal mark if its cells prove one."""
    if not as_numbers and (column.name in entry.text or column.dtype == "category"):
        return read_text_column(column, entry), None
    if pd.api.types.is_numeric_dtype(column):
        return _floats(column, entry), None
    if pd.api.types.is_timedelta64_dtype(column):
        return column.dt.total_seconds(), None
    if pd.api.types.is_datetime64_any_dtype(column) and not as_numbers:
        return column, None
    text = read_text_column(column, entry)
    if not as_numbers and _is_plainly_text(text):
        return _one_spelling(text, entry), None
    cells = _text(text, ALSO_MISSING_AMONG_NUMBERS)
    present = cells.count()
    truth = _by_distinct(cells, lambda c: c.str.casefold().map({"false": 0.0, "true": 1.0}))
    if present and truth.count() == present:
        return truth, None
    readings = _readings(cells, entry)
    mark, numbers = max(readings.items(), key=lambda reading: reading[1].count())
    unread = cells[cells.notna() & numbers.isna()]
    is_sparse = numbers.nunique() > MANY_NUMBERS and unread.nunique() <= FEW_WORDS
    is_numbers = is_sparse or numbers.count() >= MOSTLY_NUMBERS * present
    if not as_numbers and (not is_numbers or (not present and text.count())):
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


def read_labels(column: Column, entry: Reading, mark: str | None) -> Column:
    """The target as numbers if all its labels are, and otherwise as text."""
    if pd.api.types.is_bool_dtype(column):
        return column
    if pd.api.types.is_numeric_dtype(column) and column.name not in entry.text:
        return _floats(column, entry)
    text = _text(column, ["?"] if entry.missing is None else entry.missing)
    known = _text(text, MISSING) if entry.missing is None else text
    numbers = _by_distinct(known, lambda cells: _with_mark(cells, entry.decimal or mark or "."))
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
