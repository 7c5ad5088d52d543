"""Reading CSV and its kin: the text, its separator and its rows."""

import csv
import io
import lzma
import warnings
import zipfile
import zlib
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import chardet
import numpy as np
import pandas as pd
from pandas.io.common import get_handle

from evofront.data.columns import folded
from evofront.data.header import SAMPLE_ROWS, find_header, numbered
from evofront.errors import InputError
from evofront.spec.datasets import DatasetEntry, Reading

MOST_BYTES = 8 * 2**30
SEPARATORS = "\t;|,"  # the comma comes last: it may be a decimal mark


def decoded(path: Path) -> io.TextIOWrapper:
    try:
        with get_handle(path, "rb", compression="infer", is_text=False) as opened:
            chunk = max(path.stat().st_size, 2**26)
            raw = b"".join(
                islice(iter(lambda: opened.handle.read(chunk), b""), MOST_BYTES // chunk)
            )
            if opened.handle.read(1):
                raise InputError(f"the table is over the limit of {MOST_BYTES // 2**30} GiB")
    except (OSError, EOFError, ValueError, zipfile.BadZipFile, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"the file cannot be read: {error}") from None
    encoding = chardet.detect(raw, max_bytes=len(raw) + 1)["encoding"]
    if encoding is None:
        raise InputError("this is not a text file. Save it as CSV, Parquet, Excel or ARFF")
    return io.TextIOWrapper(io.BytesIO(raw), encoding)


def read_delimited(path: Path, reading: Reading, expected: Sequence[str]) -> pd.DataFrame:
    text = decoded(path)
    try:
        lines = list(islice(text, SAMPLE_ROWS))
        separator = _separator(lines, expected)
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        first, found = find_header(rows, reading.header, expected)
        names = numbered(found) if isinstance(found, int) else found
        text.close()
        read: Any = partial(
            pd.read_csv,
            path,  # given a path and UTF-8, pandas reads on all cores
            encoding="utf-8" if text.encoding == "ascii" else text.encoding,
            sep=separator,
            skiprows=first,
            header=None,
            names=range(len(names)),
            index_col=False,
            dtype=dict.fromkeys(_as_spelt(names, rows[first:], reading), str) or None,
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=[""],
        )
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            # pandas only warns as it drops the cells of a first row that is too long.
            warnings.simplefilter("error", pd.errors.ParserWarning)
            frame: pd.DataFrame = read()
            if any(own == np.dtype(object) for own in frame.dtypes):  # its parts were read unlike
                frame = read(low_memory=False)
    except (UnicodeError, csv.Error, pd.errors.ParserError, pd.errors.ParserWarning) as error:
        raise InputError(f"the rows do not form a table: {str(error).strip()}") from None
    frame.columns, frame.index = (
        pd.Index(names, dtype=object),
        pd.RangeIndex(first + 1, first + 1 + len(frame)),
    )
    frame.attrs["header"] = not isinstance(found, int)
    return frame


def _as_spelt(names: list[str], sample: list[list[str]], reading: Reading) -> list[int]:
    """The columns whose spelling must not be lost by reading them as numbers."""
    wanted = set(map(folded, reading.text))
    if isinstance(reading, DatasetEntry):
        wanted |= {folded(reading.time)} if isinstance(reading.time, str) else set()
        target = folded(reading.target or next((own for own in reversed(names) if own), ""))
        places = [i for i, name in enumerate(names) if folded(name) == target]
        labels = {row[i] for row in sample for i in places if i < len(row)}
        wanted |= {target} if len(labels) <= SAMPLE_ROWS / 2 else set()
    return [i for i, name in enumerate(names) if folded(name) in wanted or reading.decimal == ","]


def _separator(lines: list[str], expected: Sequence[str]) -> str:
    filled = [line for line in lines if line.strip()]
    # The later lines, which are clear of any title.
    sample = "".join(filled[len(filled) // 2 :])[: 2**17]
    if not (marks := [mark for mark in SEPARATORS if mark in sample]):
        widths = {len(line.split()) for line in filled[len(filled) // 2 :]}
        is_name = bool(filled) and folded(filled[0]) in map(folded, expected)
        return " " if len(widths) == 1 and widths != {1} and not is_name else ";"
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    separator = sniffer.sniff(sample, SEPARATORS).delimiter if marks[1:] else marks[0]
    # Under a header of one name, a comma can only be a decimal mark.
    is_alone = len(expected) == 1 and folded(filled[0]) == folded(expected[0])
    return ";" if is_alone and separator == "," and not any(map(str.isalpha, sample)) else separator
