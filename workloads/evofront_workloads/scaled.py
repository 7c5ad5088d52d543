"""Models that need their features on one scale, which is fitted inside each fold."""

from abc import abstractmethod
from typing import Any

from evofront.plugin import Array, Floats, Params, Value, Workload

SCALERS: dict[Value, str | None] = {
    "standard": "StandardScaler",
    "minmax": "MinMaxScaler",
    "robust": "RobustScaler",
    "none": None,
    None: None,
    False: None,
    True: "StandardScaler",
}


class Scaled(Workload):
    """`scaling` names the scaler, and every other parameter is the library estimator's own.

    A model is a pipeline of the two.
    """

    fixed: Params = {"scaling": "standard"}

    @abstractmethod
    def stored(self, estimator: Any) -> int:
        """How many numbers the fitted estimator keeps in order to predict."""

    def size(self, model: Any) -> int:
        return self.stored(model[-1])

    def build(self, params: Params) -> Any:
        from sklearn import preprocessing
        from sklearn.pipeline import Pipeline

        own = dict(params)
        if (scaling := own.pop("scaling", "standard")) not in SCALERS:
            raise ValueError(f"scaling must be standard, minmax, robust or none, found {scaling!r}")
        name = SCALERS[scaling]
        scaler = getattr(preprocessing, name)() if name else "passthrough"
        return Pipeline([("scale", scaler), ("model", super().build(own))])

    def fit(self, model: Any, X: Any, y: Array, weights: Floats | None) -> Any:
        return model.fit(X, y, **{} if weights is None else {"model__sample_weight": weights})
