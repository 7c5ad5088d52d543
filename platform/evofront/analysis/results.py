"""A run's results as DataFrames."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from evofront.data.preprocessing import preprocessor
from evofront.data.table import Table
from evofront.errors import InputError, counted, unknown
from evofront.plugin import Reference, nondominated
from evofront.store.database import connect
from evofront.store.folder import RunFolder
from evofront.store.records import DEFAULT_MODEL

SEARCH = ["dataset", "workload", "optimizer", "seed"]
FRONT = [*SEARCH, "params", "accuracy", "size", "test_accuracy", "evaluation", "seconds"]
TRIALS = [*SEARCH, "params", "accuracy", "size", "evaluation", "seconds", "status", "error"]

_SEARCHES = """
SELECT searches.*, IFNULL(MAX(evaluation), 0) AS evaluations, IFNULL(MAX(seconds), 0.0) AS seconds,
       COUNT(error) AS failed, MIN(error) AS error
FROM searches LEFT JOIN trials ON search = id GROUP BY id
"""
_POINTS = """
SELECT search, params, settings, points.accuracy, points.size, test_accuracy, evaluation, seconds
FROM points JOIN trials USING (search, evaluation) ORDER BY search, evaluation, points.size
"""
_TRIALS = """
SELECT search, params, accuracy, size, evaluation, seconds, status, error FROM trials
ORDER BY search, evaluation
"""


def load(folder: str | os.PathLike[str]) -> "Results":
    """Open a run folder, whether its run is finished, interrupted or still going."""
    return Results(RunFolder(folder))


def best_of(points: pd.DataFrame) -> pd.DataFrame:
    """The front of some points, chosen on cross-validation alone."""
    return points.iloc[nondominated(points["accuracy"].to_numpy(), points["size"].to_numpy())]


class Results:
    """A run as it stood when it was opened."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._manifest = folder.manifest()
        self.path = folder.path
        self.experiment = self._manifest.experiment
        """The experiment, with every default filled in."""
        self.versions = self._manifest.versions
        self.tables = self._manifest.tables
        """For each data set: fingerprint, rows, features, target and classes."""
        self._store = folder.store.absolute()
        with self._reading() as connection:
            self._searches = self._in_order(pd.read_sql(_SEARCHES, connection, index_col="id"))
            self._points = pd.read_sql(_POINTS, connection)

    def __repr__(self) -> str:
        searches = self._searches[self._searches["optimizer"] != DEFAULT_MODEL]
        return (
            f"<Results of {self.path}: {counted(len(searches), 'search', 'searches')}, "
            f"{counted(int(searches['evaluations'].sum()), 'evaluation')}>"
        )

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        with connect(self._store, write=False) as connection:
            try:
                yield connection
            except pd.errors.DatabaseError as error:
                raise (error.__cause__ or error) from None

    def _in_order(self, searches: pd.DataFrame) -> pd.DataFrame:
        """In the experiment's order, however the run grew."""
        labels = {
            "dataset": list(self.tables),
            "workload": list(self._manifest.entries("workloads")),
            "optimizer": list(self._manifest.entries("optimizers")),
            "seed": self.experiment["seeds"],
        }
        return searches.sort_values(
            SEARCH, key=lambda own: own.map({x: i for i, x in enumerate(labels[str(own.name)])})
        )

    def _named(self, rows: pd.DataFrame, *, default_models: bool = False) -> pd.DataFrame:
        """Put each row's search in front of it, and parse its params."""
        searches = self._searches[(self._searches["optimizer"] == DEFAULT_MODEL) == default_models]
        named = searches[SEARCH].merge(rows, left_index=True, right_on="search")
        params = json.loads(f"[{','.join(named['params'].tolist())}]")
        if "settings" in named:
            swept = json.loads(f"[{','.join(named['settings'].tolist())}]")
            params = [own | settings for own, settings in zip(params, swept, strict=True)]
            named["test_accuracy"] = named["test_accuracy"].astype(float)
        named["params"] = pd.Series(params, index=named.index, dtype=object)
        return named.reset_index(drop=True)

    @cached_property
    def _front_points(self) -> pd.DataFrame:
        points = self._points
        accuracy, size = points["accuracy"].to_numpy(), points["size"].to_numpy()
        groups = points.groupby("search").indices.values()
        best = [rows[nondominated(accuracy[rows], size[rows])] for rows in map(np.asarray, groups)]
        return points.iloc[np.concatenate(best)] if best else points

    @cached_property
    def front(self) -> pd.DataFrame:
        """A row for each point of each search's front, by rising size."""
        return self._named(self._front_points)[FRONT]

    @cached_property
    def history(self) -> pd.DataFrame:
        """Every point that was ever on a search's front, in the order found."""
        return self._named(self._points)[FRONT]

    @cached_property
    def default_models(self) -> pd.DataFrame:
        """The library's default model for each data set, workload and seed."""
        columns = ["dataset", "workload", "seed", "params", "accuracy", "size", "test_accuracy"]
        return self._named(self._points, default_models=True)[columns]

    @cached_property
    def trials(self) -> pd.DataFrame:
        """A row for each evaluation, with the scores at its own params."""
        with self._reading() as connection:
            rows = pd.read_sql(_TRIALS, connection)
        rows = rows[rows["evaluation"] <= rows["search"].map(self._searches["evaluations"])]
        return self._named(rows).astype({"accuracy": float, "size": "Int64"})[TRIALS]

    @cached_property
    def searches(self) -> pd.DataFrame:
        """A row for each search: how far it came, and the quality of its front."""
        searches = self._searches[self._searches["optimizer"] != DEFAULT_MODEL]
        budget = self.experiment["budget"]
        spent = (searches["evaluations"] >= (budget["evaluations"] or np.inf)) | (
            searches["seconds"] >= (budget["seconds"] or np.inf)
        )
        state = np.select(
            [spent, searches["exhausted"] == 1], ["finished", "exhausted"], "unfinished"
        )
        points = self._front_points
        rows_of, size = points.groupby("search").indices, points["size"].to_numpy(int)
        areas = {}
        for column, score in (("hypervolume", "accuracy"), ("held_out_area", "test_accuracy")):
            scores = points[score].to_numpy(float)
            areas[column] = [
                Reference(*bounds).area(scores[rows := rows_of.get(id_, [])], size[rows])
                for id_, *bounds in searches[["error_bound", "size_bound"]].itertuples()
            ]
        columns = [*SEARCH, "state", "evaluations", "failed", "error", "seconds", *areas]
        searches = searches.assign(state=state, **areas)
        return searches[[*columns, "error_bound", "size_bound"]].reset_index(drop=True)

    def table(self, dataset: str) -> tuple[pd.DataFrame, np.ndarray]:
        """The run's copy of a data set: its features, and its labels coded in sorted order."""
        table = self._table(dataset)
        frame = pd.DataFrame(table.values, columns=table.columns)
        for name, values in table.categories.items():
            frame[name] = frame[name].map(dict(enumerate(values)))
        return frame, table.labels

    def preprocessor(self, dataset: str, workload: str) -> Any:
        """The unfitted scikit-learn transformer that stood before this workload's models."""
        steps = self._manifest.preprocessing
        if workload not in steps["impute_for"]:
            raise InputError(unknown("workload", workload, steps["impute_for"]))
        table = self._table(dataset)
        numbers = [table.columns[i] for i in table.numbers]
        return preprocessor(numbers, list(table.categories), impute=steps["impute_for"][workload])

    def _table(self, dataset: str) -> Table:
        if dataset not in self.tables:
            raise InputError(unknown("data set", dataset, self.tables))
        return Table.load(self._folder.table_file(self._manifest, dataset))
