"""AdaBoost over decision trees, swept over `n_estimators`."""

from typing import Any, ClassVar

import numpy as np

from evofront.plugin import Axes, Fold, Params, Shape, Space, Sweep, Workload
from evofront_workloads.trees import TREE_DEFAULTS, most_nodes


class AdaBoost(Workload):
    """Boosted trees (scikit-learn's AdaBoostClassifier)."""

    space = {
        "n_estimators": {"low": 1, "high": 128, "log": True},
        "estimator__max_depth": {"low": 1, "high": 6},
        "learning_rate": {"low": 0.01, "high": 2.0, "log": True},
    }
    fixed: ClassVar[Params] = {"estimator__max_depth": 1, "random_state": 0}
    defaults: ClassVar[Params] = {
        **{f"estimator__{name}": value for name, value in TREE_DEFAULTS.items()},
        "estimator__splitter": "best",
        "n_estimators": 50,
        "learning_rate": 1.0,
        **fixed,
    }
    sizing = {"n_estimators": 1.003}
    dtype = np.float32

    def estimator(self) -> Any:
        from sklearn.ensemble import AdaBoostClassifier
        from sklearn.tree import DecisionTreeClassifier

        return AdaBoostClassifier(DecisionTreeClassifier(max_depth=1))

    def size(self, model: Any) -> int:
        return sum(tree.tree_.node_count for tree in model.estimators_)

    def size_bound(self, space: Space, shape: Shape) -> float:
        return space.largest("n_estimators", 50) * most_nodes(space, shape, "estimator__", 1)

    def starts(self, shape: Shape) -> list[Params]:
        rows = [(1, 2, 1.0), (1, 3, 1.0)]
        if shape.classes > 3:
            rows += [(4, 1, 1.0), (1, 4, 1.0), (1, 5, 1.0), (16, 6, 0.4), (6, 3, 0.4), (8, 4, 0.5)]
        else:
            rows += [(32, 1, 0.9), (1, 4, 1.0), (16, 2, 0.3), (24, 2, 1.0), (16, 3, 0.7)]
        names = ("n_estimators", "estimator__max_depth", "learning_rate")
        return [dict(zip(names, row, strict=True)) for row in rows]

    def sweeps(self, params: Params) -> tuple[str, ...]:
        return ("n_estimators",)

    def sweep(self, params: Params, axes: Axes, fold: Fold) -> Sweep:
        from evofront_workloads.lean_tree import LeanTree

        model = type(self.estimator())(LeanTree(max_depth=1)).set_params(**params)
        model.estimator.checked()
        model.fit(fold.X, fold.y)
        trees, weights = [tree.tree_ for tree in model.estimators_], model.estimator_weights_
        classes = np.arange(model.n_classes_)
        against = -1 / max(len(classes) - 1, 1)
        votes = np.zeros((len(fold.X_held), len(classes)))
        hits = np.empty(len(trees), dtype=np.int64)
        # SAMME's vote, in the library's order of operations, without its checks at each stage.
        for stage, tree in enumerate(trees):
            chosen = tree.value[:, 0].argmax(axis=1)[:, None] == classes
            ballots = np.where(chosen, weights[stage], against * weights[stage])
            votes += ballots.take(tree.apply(fold.X_held), axis=0)
            predicted = (votes / weights[: stage + 1].sum()).argmax(axis=1)
            hits[stage] = np.count_nonzero(predicted == fold.y_held)
        # A fit that stopped early is the same model for every larger `n_estimators`.
        stages = np.minimum(axes.get("n_estimators", [len(trees)]), len(trees)) - 1
        return Sweep(hits[stages], np.cumsum([tree.node_count for tree in trees])[stages])
