"""Random forests, swept over `n_estimators` and `max_leaf_nodes` at once."""

from typing import Any

from evofront_workloads.forests import RandomizedForest


class RandomForest(RandomizedForest):
    """A random forest (scikit-learn's RandomForestClassifier)."""

    def estimator(self) -> Any:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        return RandomForestRegressor() if self.regression else RandomForestClassifier()
