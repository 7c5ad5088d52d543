"""Fitting a point's model again, with the plain libraries."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from evofront.analysis.recommendation import Recommendation, Record
from evofront.data.preprocessing import preprocessor
from evofront.data.splits import Splits, split
from evofront.data.table import Table
from evofront.errors import InputError
from evofront.plugin import Array, Workload
from evofront.plugin.code import adopt
from evofront.spec import registry
from evofront.spec.goal import Goal
from evofront.spec.settings import Validation

if TYPE_CHECKING:
    from evofront.analysis.results import Results


@dataclass(frozen=True, eq=False)
class Refit:
    pipeline: Any
    """The preprocessing and the model, fitted on the training rows. It gives the user's labels."""
    estimator: Any
    """The library's own estimator inside it."""
    point: Record
    goal: Goal
    table: Table
    splits: Splits
    workload: Workload
    entry: Record
    """How the experiment named the data set."""

    @property
    def classes(self) -> list[Any]:
        """Those that the training rows have, in the model's order."""
        return [] if self.table.regression else self.pipeline.classes_.tolist()

    @cached_property
    def X_test(self) -> pd.DataFrame:
        return self.table.frame(self.splits.test)

    @property
    def y_test(self) -> Array:
        return self.table.targets(self.splits.test)

    @property
    def features(self) -> list[str]:
        """The estimator's inputs, in the table's own column names."""
        return [name.partition("__")[2] for name in self.pipeline[0].get_feature_names_out()]


def as_record(point: Any) -> Record:
    if isinstance(point, Recommendation):
        return point.point
    return dict(point._asdict() if hasattr(point, "_asdict") else point)


def runs_named_code(results: "Results", label: str) -> bool:
    """Whether fitting this workload runs code that the run folder names or holds."""
    entry = results.manifest.identities["workloads"][label]
    return any(":" in own for own in entry.values() if isinstance(own, str) and own != label)


def workload_of(results: "Results", label: str) -> Workload:
    entry = results.manifest.identities["workloads"][label]
    if runs_named_code(results, label):
        adopt(results.folder.sources())
    options = {k: v for k, v in entry.items() if k not in ("name", "label", "space", "code")}
    return registry.workload(entry["name"], results.experiment["task"] == "regression", **options)


def splits_of(results: "Results", table: Table, seed: int) -> Splits:
    return split(table, Validation(**results.experiment["validation"]), int(seed))


def takes_own_labels(workload: Workload, table: Table) -> bool:
    """scikit-learn takes labels with fractions for a regression target."""
    fractions = any(isinstance(label, float) for label in table.classes)
    return table.regression or (workload.takes_labels and not fractions)


def _labelled(model: Any, classes: Array) -> Any:
    """A model that was fitted on codes, as a vote of one: scikit-learn's own way to map them."""
    from sklearn.ensemble import VotingClassifier
    from sklearn.preprocessing import LabelEncoder

    voting = "soft" if hasattr(model, "predict_proba") else "hard"
    vote = VotingClassifier([("model", model)], voting=voting)
    vote.estimators_, vote.le_, vote.classes_ = [model], LabelEncoder().fit(classes), classes
    return vote


def steps_of(model: Any) -> list[tuple[str, Any]]:
    return list(getattr(model, "steps", [("model", model)]))


def refit(results: "Results", given: Any) -> Refit:
    from sklearn.pipeline import Pipeline
    from threadpoolctl import threadpool_limits

    point = as_record(given)
    table, workload = results.coded_table(point["dataset"]), workload_of(results, point["workload"])
    splits = splits_of(results, table, point["seed"])
    steps = preprocessor(table, impute=not workload.takes_missing)
    y, is_direct = table.targets(splits.train), takes_own_labels(workload, table)
    classes, y = (y, y) if is_direct else np.unique(y, return_inverse=True)
    weights = None if table.weights is None else table.weights[splits.train]
    model = workload.build(point["params"])
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        model = workload.fit(model, steps.fit_transform(table.frame(splits.train)), y, weights)
    if (size := workload.size(model)) != point["size"]:
        raise InputError(
            f"the refitted model has size {size}, and the recorded one {point['size']}. Install "
            f"the library versions that {results.path / 'run.json'} lists. If they are, the model "
            "draws at random and needs a fixed seed"
        )
    model = workload.portable(model)
    pipeline = Pipeline(
        [("prepare", steps), *steps_of(model if is_direct else _labelled(model, classes))]
    )
    entry = results.manifest.entries("datasets")[point["dataset"]]
    return Refit(
        pipeline, steps_of(model)[-1][1], point, results.goal, table, splits, workload, entry
    )
