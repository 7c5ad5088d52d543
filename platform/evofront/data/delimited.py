"""Finding the table in a CSV file: its separator, its header and its rows."""

import csv
import io
import lzma
import warnings
import zipfile
import zlib
from collections import Counter
from itertools import islice
from pathlib import Path

import chardet
import pandas as pd
from pandas.io.common import get_handle

from evofront.data.columns import folded, is_number
from evofront.errors import InputError
from evofront.spec.experiment import DatasetEntry

MOST_BYTES = 8 * 2**30
SAMPLE_ROWS = 60
SEPARATORS = "\t;|,"  # the comma comes last: it may be a decimal mark


def read_delimited(path: Path, entry: DatasetEntry) -> pd.DataFrame:
    """The file's cells under their column names, indexed by line number."""
    try:
        with get_handle(path, "rb", compression="infer", is_text=False) as opened:
            raw = b"".join(
                islice(iter(lambda: opened.handle.read(2**26), b""), MOST_BYTES // 2**26)
            )
            if opened.handle.read(1):
                raise InputError(f"the table is over the limit of {MOST_BYTES // 2**30} GiB")
    except (OSError, EOFError, ValueError, zipfile.BadZipFile, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"the file cannot be read: {error}") from None
    encoding = chardet.detect(raw, max_bytes=len(raw) + 1)["encoding"]
    if encoding is None:
        raise InputError("this is not a text file. Save the table as CSV")
    try:
        lines = list(islice(io.TextIOWrapper(io.BytesIO(raw), encoding), SAMPLE_ROWS))
        separator = _separator(lines)
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        first, names = _header(rows, entry)
        with warnings.catch_warnings():
            # pandas only warns as it drops the cells of a first row that is too long.
            warnings.simplefilter("error", pd.errors.ParserWarning)
            frame = pd.read_csv(
                io.BytesIO(raw),
                encoding=encoding,
                sep=separator,
                skiprows=first,
                header=None,
                names=range(len(names)),
                index_col=False,
                dtype={
                    i: str
                    for i, name in enumerate(names)
                    if name in entry.text or entry.decimal == ","
                },
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=[""],
                low_memory=False,
            )
    except (UnicodeError, csv.Error, pd.errors.ParserError, pd.errors.ParserWarning) as error:
        raise InputError(f"the rows do not form a table: {str(error).strip()}") from None
    return frame.set_axis(names, axis=1).set_axis(frame.index + first + 1)


def _separator(lines: list[str]) -> str:
    filled = [line for line in lines if line.strip()]
    if len(filled) < 2:
        raise InputError("the file has no rows of data")
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    # The later lines, which are clear of any title.
    return sniffer.sniff("".join(filled[len(filled) // 2 :])[: 2**17], SEPARATORS).delimiter


def _header(rows: list[list[str]], entry: DatasetEntry) -> tuple[int, list[str]]:
    """Where the data starts, and the names of its columns."""
    rows = [[cell.strip() for cell in row] for row in rows]
    filled = [sum(map(bool, row)) for row in rows]
    usual = Counter(count for count in filled if count).most_common(1)[0][0] if any(filled) else 0
    wide = [i for i, count in enumerate(filled) if count > max(1, usual / 2)]
    if not wide:
        raise InputError("a table needs a target column and at least one other")
    width = Counter(len(rows[i]) for i in wide).most_common(1)[0][0]
    wide = [i for i in wide if len(rows[i]) >= min(width - 1, max(usual, 2))]
    top = wide[0]
    if entry.header is False:
        return top, [str(i + 1) for i in range(width)]
    if entry.target is not None:
        target = folded(entry.target)
        top = next((i for i in wide if target in map(folded, rows[i])), top)
    names = rows[top]
    if len(names) == width - 1 and any(len(rows[i]) == width and rows[i][-1] for i in wide):
        names = ["", *names]  # R's write.table gives the row names no heading
    if entry.header is None and _is_data(names, [rows[i] for i in wide if i > top], entry):
        raise InputError(
            f"line {top + 1} looks like data, not like column names. Say `header: false` (the "
            "columns are then called 1, 2, 3...) or `header: true`"
        )
    return top + 1, names + [""] * (width - len(names))


def _is_data(names: list[str], below: list[list[str]], entry: DatasetEntry) -> bool:
    if entry.target in names and not is_number(entry.target or ""):
        return False
    columns = [set(column) - {""} for column in zip(*below, strict=False)]
    pairs = [(name, cells) for name, cells in zip(names, columns, strict=False) if name and cells]
    numbers = [is_number(name) for name, cells in pairs if all(map(is_number, cells))]
    recurs = [name in cells for name, cells in pairs if not is_number(name)]
    counts_up = names[:2] == ["0", "1"] and names[2:-1] == [
        str(i) for i in range(2, len(names) - 1)
    ]
    if numbers:
        return all(numbers) and (any(recurs) or not counts_up)
    return sum(recurs) > len(recurs) / 2
