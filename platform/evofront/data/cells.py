"""Deciding what a column's words are: numbers, text or labels."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from evofront.data.columns import Column, Columns, folded
from evofront.errors import InputError
from evofront.plugin import Floats
from evofront.spec.datasets import Reading

MISSING = ("?", "NA", "N/A", "#N/A", "<NA>", "NaN", "null")
ALSO_MISSING_AMONG_NUMBERS = ("none", "-", "--", ".")
TRUTHS = {"false": 0.0, "true": 1.0}
MOSTLY_NUMBERS = 0.9
MANY_NUMBERS, FEW_WORDS = 10, 3
"""So many different numbers, beside so few different words, also make a number column."""

_NUMBER = re.compile(r"[-+]?[\d.,]*\d[.,]?([eE][-+]?\d+)?")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
_UNIT = re.compile(r"[-+]?[\d.,]*\d ?([^\d\s.,][^\d]{0,7})")
_CODE = re.compile(r"[-+]?0\d|.*\d{16}")
_MAY_BE_A_NUMBER = re.compile(r"(?i)[-+\N{MINUS SIGN}$€£ ]*([.,]?\d|inf)")


class AmbiguousMark(InputError):
    """Numbers such as 1,234, which read differently with each decimal mark."""


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def spelling(word: str) -> str:
    """Equal for values that differ only in case, Unicode form or a last point."""
    return folded(word).removesuffix(".")


def _without(column: Column, missing: Iterable[str]) -> Column:
    blanks = {"", *map(folded, missing)}
    return column.as_text().reworded(lambda word: None if word.casefold() in blanks else word)


def read_text(column: Column, entry: Reading) -> Column:
    return _without(column, MISSING if entry.missing is None else entry.missing)


def _one_spelling(text: Column, entry: Reading) -> Column:
    """Give the values of one `spelling` their commonest form."""
    words = text.words or []
    if text.name in entry.text or len(set(map(spelling, words))) == len(words):
        return text
    spellings: dict[str, list[str]] = defaultdict(list)
    for place in np.argsort(-text.counts, kind="stable").tolist():
        spellings[spelling(words[place])].append(words[place])
    for key, (commonest, *others) in spellings.items():
        if others and len(key) <= 2 and key not in ("no", "ok"):
            raise InputError(
                f'line {text.line_of(others[0])}: "{others[0]}" and "{commonest}" in column '
                f'"{text.name}" may be one value or two. Spell them alike, or list the column '
                "under `text` to keep them apart"
            )
    return text.reworded(lambda word: spellings[spelling(word)][0])


def _number(word: str, mark: str) -> float:
    """With this decimal mark, and maybe with thousands set apart. NaN if it is no number."""
    word = word if word.isascii() else unicodedata.normalize("NFKC", word)
    word = f"-{word[1:-1]}" if word[0] + word[-1] == "()" else word  # as accountants write it
    if not _MAY_BE_A_NUMBER.match(word) or "_" in word:
        return math.nan
    word = word.replace("\N{MINUS SIGN}", "-").strip("$€£% ")
    word = word[0] + word[1:].lstrip("$€£")
    if _GROUPED[mark].fullmatch(word):
        word = re.sub(rf"[^-\d{mark}]", "", word)
    try:
        return math.nan if ("," if mark == "." else ".") in word else float(word.replace(",", "."))
    except ValueError:
        return math.nan


def _numbers(words: Sequence[str], mark: str) -> Floats:
    return np.array([_number(word, mark) if word else math.nan for word in words], dtype=float)


def _without_unit(cells: Column, is_known: bool) -> Column:
    """Drop what follows every number alike, as in 87.6 kg."""
    words = cells.words or []
    unit = words and (is_known or len(words) > MANY_NUMBERS) and _UNIT.fullmatch(words[0])
    if unit and all(word.endswith(unit[1]) for word in words):
        return cells.reworded(lambda word: word.removesuffix(unit[1]).strip() or word)
    return cells


def _proves_a_point(column: Column) -> bool:
    """Whether it has a number in which the point cannot be setting thousands apart."""
    sizes = np.abs(column.values) if column.words is None and not column.kind else np.empty(0)
    is_fraction = sizes % 1 > 0
    return bool((is_fraction & ((sizes < 1) | (sizes > 1000) | (sizes.round(3) != sizes))).any())


def _without_stand_ins(column: Column, entry: Reading) -> Column:
    if not entry.missing:
        return column
    is_missing = np.isin(column.values, _numbers(entry.missing, entry.decimal or "."))
    return replace(column, values=np.where(is_missing, np.nan, column.values))


def read_features(
    columns: Columns, entry: Reading, *, usual_mark: str | None = None, as_numbers: bool = False
) -> tuple[dict[str, Column], str | None]:
    """Read each column. One whose decimal mark is open takes the mark that the others prove."""
    features, proven, undecided = {}, set(), {}
    for name, column in columns.items():
        try:
            features[name], mark = _read_feature(column, entry, as_numbers)
            proven |= {mark} - {None}
        except AmbiguousMark as error:
            features[name], undecided[name] = column, error
    mark = usual_mark if not proven else next(iter(proven)) if len(proven) == 1 else None
    if undecided and not proven and any(map(_proves_a_point, columns.values())):
        mark = "."
    for name, doubt in undecided.items():
        if mark is None:
            raise doubt
        decided = entry.model_copy(update={"decimal": mark})
        features[name], _ = _read_feature(columns[name], decided, as_numbers)
    for name, column in columns.items() if proven == {","} and entry.decimal is None else ():
        if column.words is None and not column.kind and (column.values % 1 > 0).any():
            raise InputError(
                f'column "{name}" has numbers with a point, while others have decimal commas. '
                'If the point sets thousands apart, say `decimal: ","`'
            )
    return features, mark


def _read_feature(column: Column, entry: Reading, as_numbers: bool) -> tuple[Column, str | None]:
    """The column as numbers or as text, and the decimal mark if its cells prove one."""
    if not as_numbers and (column.name in entry.text or column.kind == "category"):
        return read_text(column, entry), None
    if column.words is None:
        return _without_stand_ins(column, entry), None
    text = read_text(column, entry)
    cells = _without_unit(_without(text, ALSO_MISSING_AMONG_NUMBERS), as_numbers)
    words = cells.words or []
    if words and all(word.casefold() in TRUTHS for word in words):
        return cells.as_numbers([TRUTHS[word.casefold()] for word in words]), None
    commas = [word for word in words if "," in word]
    readings = {mark: _numbers(words, mark) for mark in entry.decimal or (".," if commas else ".")}
    read = {mark: cells.counts[~np.isnan(numbers)].sum() for mark, numbers in readings.items()}
    mark, present = max(read, key=read.__getitem__), cells.counts.sum()
    unread = [words[place] for place in np.flatnonzero(np.isnan(readings[mark]))]
    is_sparse = len(words) - len(unread) > MANY_NUMBERS and len(unread) <= FEW_WORDS
    is_numbers = (is_sparse or read[mark] >= MOSTLY_NUMBERS * present) and (words or not text.words)
    if not (as_numbers or is_numbers):
        return _one_spelling(text, entry), None
    if unread:
        place = f'line {cells.line_of(unread[0])}: column "{column.name}"'
        if as_numbers:
            raise InputError(f'{place} must hold numbers, and has "{unread[0]}"')
        raise InputError(
            f'{place} holds numbers, but also "{unread[0]}". Correct the cell, list the value '
            "under `missing`, or list the column under `text`"
        )
    if commas and list(read.values()) == [present, present]:
        raise AmbiguousMark(
            f'line {cells.line_of(commas[0])}: "{commas[0]}" in column "{column.name}" reads as '
            'two different numbers. Say `decimal: ","` or `decimal: "."`'
        )
    return cells.as_numbers(readings[mark]), mark if commas else None


def _require_apart(labels: Column, numbers: Floats) -> None:
    """1 and 1.0 are one label, but 250.1 and 250.10 may be two codes."""
    first: dict[float, str] = {}
    for word, number in zip(labels.words or (), numbers.tolist(), strict=True):
        if first.setdefault(number, word) != word and number % 1:
            raise InputError(
                f'line {labels.line_of(word)}: "{word}" and "{first[number]}" in the target '
                f'"{labels.name}" may be one class or two. Spell them alike, or list the column '
                "under `text` to keep them apart"
            )


def read_labels(column: Column, entry: Reading, mark: str | None) -> Column:
    """The target as numbers if all its labels are, and otherwise as text."""
    if column.words is None and column.name not in entry.text:
        return _without_stand_ins(column, entry)
    text = _without(column, ["?"] if entry.missing is None else entry.missing)
    known = _without(text, MISSING) if entry.missing is None else text
    words = known.words or []
    numbers = _numbers(words, entry.decimal or mark or ".")
    if column.name not in entry.text:
        are_plain = all(is_number(word) and not _CODE.match(word) for word in words)
        if are_plain and not np.isnan(numbers).any():
            _require_apart(known, numbers)
            return _without_stand_ins(known.as_numbers(numbers + 0.0), entry)
        if set(words) == {"True", "False"}:
            return replace(known.as_numbers([own == "True" for own in words]), kind="truth")
    for label in sorted(set(text.words or ()) - set(words)):
        raise InputError(
            f'line {text.line_of(label)}: "{label}" in the target "{column.name}" may be a class '
            f'or a missing label. Say `missing: ["{label}"]` to leave such rows out, or '
            "`missing: []`"
        )
    return _one_spelling(text, entry)
