"""Reading a file of any supported kind into a frame of cells, indexed by line number."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from evofront.data.delimited import MOST_BYTES, decoded, read_delimited
from evofront.data.header import SAMPLE_ROWS, find_header, numbered
from evofront.errors import InputError, unknown
from evofront.spec.catalogue import COMPRESSIONS
from evofront.spec.datasets import Reading

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_file(path: Path, reading: Reading, expected: Sequence[str]) -> pd.DataFrame:
    """`expected` has names that the header should hold. `attrs["header"]` says if there was one."""
    if not path.is_file():
        raise InputError("there is no such file")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"the table is over the limit of {MOST_BYTES // 2**30} GiB")
    kind = (path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()
    try:
        if kind in (".parquet", ".pq"):
            return from_frame(pd.read_parquet(path))
        if kind in WORKBOOKS:
            return _read_sheet(path, reading, expected)
        if kind == ".arff":
            return _read_arff(path)
    except InputError:
        raise
    except Exception as error:  # each library has its own
        raise InputError(f"the file cannot be read as {kind[1:]}: {error}") from None
    return read_delimited(path, reading, expected)


def from_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame that some library has made. An index with a name is a column like any other."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    names = [str(name).strip() for name in frame.columns]
    return frame.set_axis(names, axis=1).set_axis(range(1, len(frame) + 1)).infer_objects()


def _read_sheet(path: Path, reading: Reading, expected: Sequence[str]) -> pd.DataFrame:
    with pd.ExcelFile(path, engine="calamine") as book:
        sheets = list(map(str, book.sheet_names))
        if reading.sheet is not None and reading.sheet not in sheets:
            raise InputError(unknown("sheet", reading.sheet, sheets))
        cells = pd.read_excel(
            book,
            reading.sheet or 0,
            header=None,
            dtype=object,
            keep_default_na=False,
            na_values=[""],
        )
    sample = cells[:SAMPLE_ROWS].fillna("").astype(str).to_numpy().tolist()
    first, names = find_header(sample, reading.header, expected)
    frame = cells[first:].set_axis(numbered(names) if isinstance(names, int) else names, axis=1)
    frame = frame.set_axis(frame.index + 1).infer_objects()
    frame.attrs["header"] = not isinstance(names, int)
    return frame


def _read_arff(path: Path) -> pd.DataFrame:
    # scikit-learn's copy of liac-arff. SciPy's reader takes neither strings nor accents.
    from sklearn.externals import _arff

    dated = r"(?im)^(@attribute\s+(?:'[^']*'|\"[^\"]*\"|\S+)\s+)date\b.*"
    content: dict[str, Any] = _arff.loads(re.sub(dated, r"\1string", decoded(path).read()))
    names, kinds = zip(*content["attributes"], strict=True)
    frame = from_frame(pd.DataFrame(content["data"], columns=names))
    pairs = zip(frame.columns, kinds, strict=True)
    return frame.astype({name: "category" for name, kind in pairs if isinstance(kind, list)})
