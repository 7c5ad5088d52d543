"""Extremely randomized trees, swept over `n_estimators` and `max_leaf_nodes` at once."""

from typing import Any

from evofront_workloads.forests import FOREST_DEFAULTS, RandomizedForest


class ExtraTrees(RandomizedForest):
    """Extremely randomized trees (scikit-learn's ExtraTreesClassifier)."""

    defaults = FOREST_DEFAULTS | {"bootstrap": False}
    splitter = "random"

    def estimator(self) -> Any:
        from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

        return ExtraTreesRegressor() if self.regression else ExtraTreesClassifier()
