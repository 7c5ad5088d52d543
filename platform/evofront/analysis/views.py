"""A run's store, read into DataFrames."""

import json
import sqlite3
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from evofront.data.preprocessing import preprocessor
from evofront.data.table import Table
from evofront.errors import InputError, unknown
from evofront.plugin import Reference, Space, nondominated
from evofront.spec.domains import read_space
from evofront.store.database import connect
from evofront.store.folder import RunFolder
from evofront.store.records import DEFAULT_MODEL, SEARCH

FRONT = [*SEARCH, "params", "accuracy", "size", "test_accuracy", "evaluation", "seconds"]
TRIALS = [*SEARCH, "params", "accuracy", "size", "evaluation", "seconds", "status", "error"]

_SEARCHES = """
SELECT searches.*, IFNULL(MAX(evaluation), 0) AS evaluations, IFNULL(MAX(seconds), 0.0) AS seconds,
       COUNT(error) AS failed, MIN(error) AS error
FROM searches LEFT JOIN trials ON search = id GROUP BY id
"""
_POINTS = """
SELECT search, params, settings, points.accuracy, points.size, test_accuracy, evaluation, seconds,
       folds
FROM points JOIN trials USING (search, evaluation) ORDER BY search, evaluation, points.size
"""
_TRIALS = """
SELECT search, params, accuracy, size, evaluation, seconds, status, error, notes FROM trials
ORDER BY search, evaluation
"""


def _read(connection: sqlite3.Connection, query: str) -> pd.DataFrame:
    rows = connection.execute(query)
    return pd.DataFrame(rows.fetchall(), columns=[column[0] for column in rows.description])


def _parsed(texts: "pd.Series[str]") -> list[Any]:
    return list(json.loads(f"[{','.join(texts.tolist())}]"))


def best_of(points: pd.DataFrame) -> pd.DataFrame:
    """The front of some points, chosen on cross-validation alone."""
    return points.iloc[nondominated(points["accuracy"].to_numpy(), points["size"].to_numpy())]


class Views:
    """A run as it stood when it was opened."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._manifest = folder.manifest()
        self.path = folder.path
        self.experiment = self._manifest.experiment
        """The experiment, with every default filled in."""
        self.versions = self._manifest.versions
        self.tables = self._manifest.tables
        """For each data set: fingerprint, rows, test_rows, features, target and classes."""
        self.workloads = self._manifest.entries("workloads")
        with connect(folder.store, write=False) as connection:
            self._searches = self._in_order(_read(connection, _SEARCHES).set_index("id"))
            self._points, self._trials = _read(connection, _POINTS), _read(connection, _TRIALS)

    def labels(self, kind: str) -> list[Any]:
        """The run's data sets, workloads, optimizers or seeds, in the experiment's order."""
        if kind == "seed":
            return list(dict.fromkeys(seed for name in self.tables for seed in self.seeds(name)))
        return list(self._manifest.entries(f"{kind}s"))

    def seeds(self, dataset: str) -> list[int]:
        return list(self._manifest.setting(dataset, "seeds"))

    def budget(self, dataset: str) -> dict[str, Any]:
        return {"evaluations": None, "seconds": None, **self._manifest.setting(dataset, "budget")}

    def space(self, workload: str) -> Space:
        return read_space(self.workloads[workload]["space"])

    def _in_order(self, searches: pd.DataFrame) -> pd.DataFrame:
        """In the experiment's order, however the run grew."""
        places = {kind: {own: i for i, own in enumerate(self.labels(kind))} for kind in SEARCH}
        return searches.sort_values(SEARCH, key=lambda own: own.map(places[str(own.name)]))

    def _named(self, rows: pd.DataFrame, *, default_models: bool = False) -> pd.DataFrame:
        """Put each row's search in front of it, and parse its params."""
        searches = self._searches[(self._searches["optimizer"] == DEFAULT_MODEL) == default_models]
        named = searches[SEARCH].merge(rows, left_index=True, right_on="search")
        if "params" in named:
            params = _parsed(named["params"])
            if "settings" in named:
                swept = _parsed(named["settings"])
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
        return self.front_with_folds[FRONT]

    @cached_property
    def front_with_folds(self) -> pd.DataFrame:
        """The same, with each point's accuracy on each fold."""
        front = self._named(self._front_points)
        return front[FRONT].assign(folds=pd.Series(_parsed(front["folds"]), dtype=object))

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
        return self._named(self._trials).astype({"accuracy": float, "size": "Int64"})[TRIALS]

    @cached_property
    def generations(self) -> pd.DataFrame:
        """What the optimizers noted: for the genetic algorithms, a row a generation."""
        rows = self._named(self._trials[["search", "evaluation", "notes"]].dropna())
        return pd.concat(
            [rows[[*SEARCH, "evaluation"]], pd.DataFrame(_parsed(rows["notes"]))], axis=1
        )

    @cached_property
    def searches(self) -> pd.DataFrame:
        """A row for each search: how far it came, and the quality of its front."""
        searches = self._searches[self._searches["optimizer"] != DEFAULT_MODEL]
        limits = pd.DataFrame({name: self.budget(name) for name in self.tables}, dtype=float).T
        reached = searches[["evaluations", "seconds"]].to_numpy()
        spent = (reached >= limits.loc[searches["dataset"]].to_numpy()).any(axis=1)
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
