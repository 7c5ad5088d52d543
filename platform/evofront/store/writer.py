"""Recording a run, and reading back what a resumed search replays."""

import json
import sqlite3
import zlib
from collections.abc import Iterable

import numpy as np

from evofront.evaluation.fits import Fit, Fits
from evofront.plugin import Reference
from evofront.store.records import Point, SearchKey, Standing, Trial

_STANDINGS = """
SELECT dataset, workload, optimizer, seed, id, IFNULL(last.evaluation, 0), IFNULL(last.seconds, 0),
       IFNULL(before.seconds, 0), exhausted
FROM searches
LEFT JOIN trials AS last ON last.search = id
    AND last.evaluation = (SELECT MAX(evaluation) FROM trials WHERE search = id)
LEFT JOIN trials AS before ON before.search = id AND before.evaluation = last.evaluation - 1
"""


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def commit(self) -> None:
        self._connection.commit()

    def standings(self) -> dict[SearchKey, Standing]:
        rows = self._connection.execute(_STANDINGS)
        return {SearchKey(*row[:4]): Standing(*row[4:]) for row in rows}

    def set_searches(self, searches: Iterable[tuple[SearchKey, Reference]]) -> None:
        """Add those that are new, and forget any other that never recorded a trial."""
        self._connection.execute(
            "DELETE FROM searches WHERE NOT EXISTS (SELECT * FROM trials WHERE search = id)"
        )
        self._connection.executemany(
            "INSERT OR IGNORE INTO searches (dataset, workload, optimizer, seed, error_bound,"
            " size_bound) VALUES (?, ?, ?, ?, ?, ?)",
            ((*key, reference.error, reference.size) for key, reference in searches),
        )

    def mark_exhausted(self, search: int) -> None:
        self._connection.execute("UPDATE searches SET exhausted = 1 WHERE id = ?", (search,))

    def fits(self, key: bytes) -> dict[int, Fit]:
        row = self._connection.execute(
            "SELECT parts, curves FROM fits WHERE key = ?", (key,)
        ).fetchone()
        if row is None:
            return {}
        accuracy, size = np.frombuffer(zlib.decompress(row[1]), "<f8").reshape(2, -1)
        size, fits, start = size.astype(np.int64), {}, 0
        for part, length, seconds, error in json.loads(row[0]):
            span = slice(start, start := start + length)
            fits[part] = Fit(accuracy[span], size[span], seconds, error)
        return fits

    def put_fits(self, key: bytes, fits: Fits) -> None:
        parts = [[part, len(fit.size), fit.seconds, fit.error] for part, fit in fits.items()]
        arrays = [fit.accuracy for fit in fits.values()] + [fit.size for fit in fits.values()]
        curves = zlib.compress(np.concatenate(arrays, dtype="<f8").data, 1)
        self._connection.execute(
            "INSERT OR REPLACE INTO fits VALUES (?, ?, ?)", (key, json.dumps(parts), curves)
        )

    def add_trial(self, search: int, trial: Trial, points: Iterable[Point]) -> None:
        notes = trial.notes and json.dumps(trial.notes)
        # The points go first: an interruption in between then leaves no trial without them.
        self._connection.executemany(
            "INSERT OR REPLACE INTO points VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                (
                    search,
                    point.evaluation,
                    json.dumps(point.settings),
                    *point[2:5],
                    json.dumps(point.folds),
                )
                for point in points
            ),
        )
        self._connection.execute(
            "INSERT INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (search, *trial[:-1], notes or None),
        )

    def recorded(self, search: int, evaluation: int) -> tuple[str, float]:
        """A trial's params, as JSON, and the search's seconds by then."""
        found: tuple[str, float] = self._connection.execute(
            "SELECT params, seconds FROM trials WHERE search = ? AND evaluation = ?",
            (search, evaluation),
        ).fetchone()
        return found
