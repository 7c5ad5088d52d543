"""The SQLite store: its schema, and the opening of it for the one writer or for any reader."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from evofront.errors import EvofrontError, InputError

FORMAT = 1

SCHEMA = f"""
BEGIN;
CREATE TABLE searches (
    id INTEGER PRIMARY KEY,
    dataset TEXT NOT NULL, workload TEXT NOT NULL, optimizer TEXT NOT NULL, seed INTEGER NOT NULL,
    error_bound REAL NOT NULL, size_bound REAL NOT NULL,
    exhausted INTEGER NOT NULL DEFAULT 0,
    UNIQUE (dataset, workload, optimizer, seed)
);
CREATE TABLE fits (key BLOB PRIMARY KEY, parts TEXT NOT NULL, curves BLOB NOT NULL);
CREATE TABLE trials (
    search INTEGER NOT NULL REFERENCES searches, evaluation INTEGER NOT NULL,
    fit BLOB NOT NULL, params TEXT NOT NULL, status TEXT NOT NULL, error TEXT,
    accuracy REAL, size INTEGER, seconds REAL NOT NULL, notes TEXT,
    PRIMARY KEY (search, evaluation)
) WITHOUT ROWID;
CREATE TABLE points (
    search INTEGER NOT NULL REFERENCES searches, evaluation INTEGER NOT NULL,
    settings TEXT NOT NULL, accuracy REAL NOT NULL, size INTEGER NOT NULL, test_accuracy REAL,
    folds TEXT NOT NULL,
    PRIMARY KEY (search, evaluation, size)
) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@contextmanager
def connect(path: Path, *, write: bool) -> Iterator[sqlite3.Connection]:
    """Open the store. Work that is not committed by the end is dropped."""
    mode = "rwc" if write else "ro"
    if not write and not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists():
        mode += "&immutable=1"  # a reader of a WAL database must otherwise create files beside it
    try:
        address = f"{path.absolute().as_uri()}?mode={mode}"
        with closing(sqlite3.connect(address, uri=True, timeout=30)) as connection:
            (found,) = connection.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise InputError(
                    f"{path} has format {found}, and this evofront reads up to {FORMAT}. "
                    "Upgrade evofront"
                )
            if write:
                connection.execute("PRAGMA journal_mode = WAL")
                connection.execute("PRAGMA synchronous = NORMAL")
                if not found:
                    connection.executescript(SCHEMA)
            else:
                connection.execute("BEGIN")  # one snapshot for all that is read
            yield connection
    except sqlite3.Error as error:
        raise EvofrontError(f"{path}: the store cannot be used: {error}") from None
