"""Printing results as a table, CSV or JSON."""

import csv
import json
import re
import sys
from itertools import groupby
from typing import Any

import pandas as pd

from evofront.cli.summary import percent
from evofront.cli.terminal import plain
from evofront.store.records import SEARCH

Record = dict[str, Any]


def print_records(frame: pd.DataFrame, format_: str) -> None:
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    records = [dict(zip(frame.columns, row, strict=True)) for row in cells]
    if format_ == "json":
        print("[" + ",\n ".join(map(json.dumps, records)) + "]")
    elif format_ == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(frame.columns)
        writer.writerows(map(_csv_cell, row) for row in cells)
    else:
        for key, rows in groupby(records, lambda record: [record[name] for name in SEARCH]):
            print(plain("{}, {}, {}, seed {}".format(*key)))
            shown = [_table_row(record) for record in rows]
            lines = [list(shown[0]), *(list(row.values()) for row in shown)]
            print(aligned(lines, ragged=True), end="\n\n")


def _csv_cell(value: Any) -> Any:
    if isinstance(value, dict):
        return json.dumps(value)
    # A spreadsheet would run such a cell as a formula.
    return f"'{value}" if isinstance(value, str) and re.match(r"[=+\-@\t\r]", value) else value


def _word(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else plain(value)


def _table_row(record: Record) -> dict[str, str]:
    row = {"evaluation": str(record["evaluation"])}
    row["size"] = "-" if record["size"] is None else f"{record['size']:,}"
    for key, heading in (("accuracy", "cv accuracy"), ("test_accuracy", "test accuracy")):
        if key in record:
            row[heading] = "-" if record[key] is None else percent(record[key])
    if "status" in record:
        row["status"] = record["status"]
    row["params"] = " ".join(f"{name}={_word(value)}" for name, value in record["params"].items())
    if record.get("error"):
        row["params"] += "  " + plain(" ".join(record["error"].split()))
    return row


def aligned(lines: list[list[str]], *, ragged: bool = False) -> str:
    """A line a row, however wide: it suits `grep` and `less -S`, and is quick on any number."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    if ragged:
        widths[-1] = 0
    return "\n".join("  ".join(map(str.rjust, line, widths)) for line in lines)
