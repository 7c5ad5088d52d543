"""Fitting a point's model again, with the plain libraries."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from evofront.data.splits import split
from evofront.errors import InputError
from evofront.spec import registry
from evofront.spec.experiment import Validation

if TYPE_CHECKING:
    from evofront.analysis.results import Results


@dataclass(frozen=True, eq=False)
class Refit:
    pipeline: Any
    """The preprocessing and the estimator, fitted on the training rows. It predicts class codes."""
    classes: list[Any]
    """The label of each code."""
    X_test: pd.DataFrame
    y_test: np.ndarray

    @property
    def features(self) -> list[str]:
        """The estimator's inputs, in the table's own column names."""
        return [name.partition("__")[2] for name in self.pipeline[0].get_feature_names_out()]


def refit(results: "Results", point: Any) -> Refit:
    from sklearn.pipeline import make_pipeline

    if not hasattr(point, "keys"):  # a recommendation, or a row from `itertuples`
        point = point._asdict() if hasattr(point, "_asdict") else vars(point)
    dataset, label = point["dataset"], point["workload"]
    X, y = results.table(dataset)
    rows = split(y, Validation(**results.experiment["validation"]), point["seed"])
    workload = registry.workload(results.workloads[label]["name"])
    model = workload.estimator().set_params(**point["params"])
    pipeline = make_pipeline(results.preprocessor(dataset, label), model)
    with warnings.catch_warnings(action="ignore"):
        pipeline.fit(X.iloc[rows.train], y[rows.train])
    if (size := workload.size(model)) != point["size"]:
        raise InputError(
            f"the refitted model has size {size}, and the recorded one {point['size']}. Install "
            f"the library versions that {results.path / 'run.json'} lists"
        )
    return Refit(pipeline, results.tables[dataset]["classes"], X.iloc[rows.test], y[rows.test])
