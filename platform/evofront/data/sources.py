"""Getting a data set: from a file, from scikit-learn, from EVOFRONT_DATA or from OpenML."""

import os
import warnings
from http.client import HTTPException
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn import datasets

from evofront.data.coding import to_table
from evofront.data.delimited import read_delimited
from evofront.data.table import Table
from evofront.errors import InputError
from evofront.spec.catalogue import BUNDLED, COMPRESSIONS, openml_id
from evofront.spec.experiment import DatasetEntry


def load_table(entry: DatasetEntry) -> Table:
    path = Path(entry.path) if entry.path else _in_data_folder(entry.name)
    try:
        if path is not None:
            frame = read_delimited(path, entry)
        elif entry.name in BUNDLED:
            frame = _frame(getattr(datasets, f"load_{entry.name}")(as_frame=True))
        else:
            frame = _download(entry.name)
        return to_table(frame, entry)
    except InputError as error:
        raise InputError(f"{path or entry.name}: {error}") from None


def _file_name(name: str) -> str:
    return f"{name.replace(':', '_')}.csv"


def _in_data_folder(name: str) -> Path | None:
    folder = os.environ.get("EVOFRONT_DATA")
    if not folder or name in BUNDLED:
        return None
    files = (Path(folder).expanduser() / (_file_name(name) + end) for end in ("", *COMPRESSIONS))
    return next((file for file in files if file.is_file()), None)


def _frame(bunch: Any) -> pd.DataFrame:
    if not isinstance(bunch.target, pd.Series):
        raise InputError("the set does not have a single default target column")
    frame: pd.DataFrame = pd.concat([bunch.data, bunch.target], axis=1)
    return frame.set_axis(frame.index + 1)


def _download(name: str) -> pd.DataFrame:
    """Fetch through scikit-learn, which keeps the download and answers from it afterwards."""
    folder = os.environ.get("EVOFRONT_DATA")
    place = (
        f"the folder {folder} (EVOFRONT_DATA)"
        if folder
        else "a folder and name it in EVOFRONT_DATA"
    )
    remedy = (
        f"Put {_file_name(name)} (or .csv.gz), with a header and the target as its last column, "
        f"in {place}"
    )
    number = openml_id(name)
    if number is None:
        raise InputError(f"this set is not on OpenML. {remedy}")
    try:
        with warnings.catch_warnings(action="ignore"):
            bunch = datasets.fetch_openml(data_id=number, as_frame=True, n_retries=1)
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(
            f"could not download OpenML data set {number} ({error}). {remedy}"
        ) from None
    return _frame(bunch)
