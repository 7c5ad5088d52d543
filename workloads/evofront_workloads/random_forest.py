"""Random forests, swept over `n_estimators` and `max_leaf_nodes` at once."""

from typing import Any

import numpy as np

from evofront.plugin import Axes, Fold, Ints, Params, Shape, Space, Sweep, Workload
from evofront_workloads.trees import TREE_DEFAULTS, can_cut, most_nodes, parents, tree_identity

CHUNK_ROWS = 4096


class RandomForest(Workload):
    """A random forest (scikit-learn's RandomForestClassifier)."""

    space = {
        "n_estimators": {"low": 1, "high": 128, "log": True},
        "max_leaf_nodes": {"low": 2, "high": 256, "log": True},
        "min_samples_leaf": {"low": 1, "high": 32, "log": True},
        "max_features": {"low": 0.1, "high": 1.0},
        "criterion": ["gini", "entropy"],
    }
    defaults = TREE_DEFAULTS | {
        "n_estimators": 100,
        "max_features": "sqrt",
        "bootstrap": True,
        "max_samples": None,
        "random_state": 0,
    }
    sizing = {"n_estimators": 1.25, "max_leaf_nodes": 1.3}
    smallest = {"max_leaf_nodes": 2}
    takes_missing = True
    dtype = np.float32

    def estimator(self) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier()

    def size(self, model: Any) -> int:
        return sum(tree.tree_.node_count for tree in model.estimators_)

    def size_bound(self, space: Space, shape: Shape) -> float:
        return space.largest("n_estimators", 100) * most_nodes(space, shape)

    def starts(self, shape: Shape) -> list[Params]:
        many = max(8, shape.rows // 8)
        leaves = many if shape.classes > 3 else max(16, shape.rows // 30)
        names = ("criterion", "n_estimators", "max_features", "min_samples_leaf", "max_leaf_nodes")
        rows = [
            ("gini", 1, 1.0, 4, many),
            ("gini", 6, 0.5, 2, leaves),
            ("entropy", 3, 0.8, 2, leaves),
            ("entropy", 12, 0.3, 2, many),
        ]
        return [dict(zip(names, row, strict=True)) for row in rows]

    def identity(self, params: Params, shape: Shape) -> Params:
        return tree_identity(params, shape)

    def sweeps(self, params: Params) -> tuple[str, ...]:
        return ("n_estimators", "max_leaf_nodes") if can_cut(params) else ("n_estimators",)

    def sweep(self, params: Params, axes: Axes, fold: Fold) -> Sweep:
        from evofront_workloads.lean_tree import LeanTree

        forest = type(self.estimator())(**params)
        forest.estimator = LeanTree()
        trees = [tree.tree_ for tree in forest.fit(fold.X, fold.y).estimators_]
        nodes = np.array([tree.node_count for tree in trees])
        counts = axes.get("n_estimators", np.array([len(trees)]))
        limits = (
            2 * axes["max_leaf_nodes"] - 1 if "max_leaf_nodes" in axes else nodes.max(keepdims=True)
        )
        # Limits that no tree reaches all give the same forest.
        limits, spread = np.unique(np.minimum(limits, nodes.max()), return_inverse=True)
        cuts = [_cut(tree, limits) for tree in trees]
        stop_at = {count: stop for stop, count in enumerate(counts.tolist())}
        hits = np.zeros((len(counts), len(limits)), dtype=np.int64)
        for start in range(0, len(fold.y_held), CHUNK_ROWS):
            X, y = fold.X_held[start : start + CHUNK_ROWS], fold.y_held[start : start + CHUNK_ROWS]
            total = np.zeros((len(X), len(limits), forest.n_classes_))
            for count, (tree, cut) in enumerate(zip(trees, cuts, strict=True), 1):
                total += tree.value[:, 0].take(cut.take(tree.apply(X), axis=0), axis=0)
                if count in stop_at:
                    # Summed and divided as the forest does, so that ties fall the same way.
                    votes = (total / count).argmax(axis=2)
                    hits[stop_at[count]] += (votes == y[:, None]).sum(axis=0)
        size = np.minimum.outer(nodes, limits).cumsum(axis=0)[counts - 1]
        return Sweep(hits[:, spread], size[:, spread])


def _cut(tree: Any, limits: Ints) -> Ints:
    """For each node and limit, the node that stands for it once the tree is cut at that id."""
    ids = np.arange(tree.node_count)
    cut = np.empty((len(limits), len(ids)), dtype=np.intp)
    up, parent = ids, parents(tree)
    for row in reversed(range(len(limits))):
        step = parent.copy()
        step[: limits[row]] = ids[: limits[row]]
        while up.max() >= limits[row]:
            up, step = step[up], step[step]
        cut[row] = up
    return np.ascontiguousarray(cut.T)
