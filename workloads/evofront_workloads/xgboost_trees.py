"""XGBoost, swept over `n_estimators`."""

from typing import Any

import numpy as np

from evofront.plugin import Axes, Fold, Params, Shape, Space, Sweep, Workload

MOST_KEPT_ROWS = 10_000
"""Beyond this many held rows, keeping every fold's matrices would cost several tables."""


class XGBoost(Workload):
    """Gradient-boosted trees (XGBoost's XGBClassifier)."""

    space = {
        "n_estimators": {"low": 1, "high": 128, "log": True},
        "max_depth": {"low": 1, "high": 8},
        "learning_rate": {"low": 0.02, "high": 1.0, "log": True},
        "min_child_weight": {"low": 0.5, "high": 32.0, "log": True},
        "colsample_bytree": {"low": 0.3, "high": 1.0},
        "subsample": {"low": 0.5, "high": 1.0},
    }
    defaults = {
        "n_estimators": 100,
        "max_depth": 6,
        "max_leaves": 0,
        "max_bin": 256,
        "grow_policy": "depthwise",
        "learning_rate": 0.3,
        "booster": "gbtree",
        "tree_method": "hist",
        "gamma": 0.0,
        "min_child_weight": 1.0,
        "max_delta_step": 0.0,
        "subsample": 1.0,
        "colsample_bytree": 1.0,
        "colsample_bylevel": 1.0,
        "colsample_bynode": 1.0,
        "reg_alpha": 0.0,
        "reg_lambda": 1.0,
        "scale_pos_weight": 1.0,
        "base_score": None,
        "num_parallel_tree": 1,
        "rate_drop": 0.0,
        "skip_drop": 0.0,
        "random_state": 0,
    }
    sizing = {"n_estimators": 1.003}
    takes_missing = True
    dtype = np.float32
    libraries = ("xgboost",)

    def estimator(self) -> Any:
        from xgboost import XGBClassifier

        return XGBClassifier(n_jobs=1)

    def size(self, model: Any) -> int:
        if model.booster == "gblinear":
            raise ValueError("the booster gblinear has no trees whose nodes could be counted")
        return sum(_nodes(model.get_booster()))

    def size_bound(self, space: Space, shape: Shape) -> float:
        depth = min(space.largest("max_depth", 6) or 62, 62)
        trees = space.largest("n_estimators", 100) * space.largest("num_parallel_tree", 1)
        return (
            trees
            * (shape.classes if shape.classes > 2 else 1)
            * (2 * min(2**depth, shape.rows) - 1)
        )

    def starts(self, shape: Shape) -> list[Params]:
        if shape.classes > 3:
            rows = [
                (2, 1, 1.0, 1.0, 1.0, 1.0),
                (2, 2, 0.8, 1.0, 1.0, 1.0),
                (16, 3, 0.7, 3.0, 0.4, 1.0),
                (16, 8, 0.5, 3.0, 0.7, 0.85),
                (8, 1, 0.6, 20.0, 1.0, 0.7),
                (8, 3, 0.6, 1.0, 1.0, 1.0),
            ]
        else:
            rows = [
                (16, 1, 1.0, 0.5, 1.0, 1.0),
                (8, 2, 0.8, 3.0, 1.0, 1.0),
                (4, 8, 0.8, 8.0, 1.0, 0.7),
                (16, 3, 0.6, 0.5, 0.5, 0.85),
                (32, 1, 0.7, 8.0, 0.7, 0.85),
            ]
        names = list(self.space)  # the rows follow the default space's order
        return [dict(zip(names, row, strict=True)) for row in rows]

    def sweeps(self, params: Params) -> tuple[str, ...]:
        # dart rescales its earlier trees, so its rounds are not prefixes.
        return ("n_estimators",) if params.get("booster") in (None, "gbtree") else ()

    def sweep(self, params: Params, axes: Axes, fold: Fold) -> Sweep:
        rounds = params.get("n_estimators", 100)
        if not self.sweeps(params) or type(rounds) is not int or rounds < 1:
            return super().sweep(params, axes, fold)
        import xgboost

        # What XGBClassifier.fit passes on, with the matrices built once a fold.
        native = {name: value for name, value in params.items() if value is not None}
        native.pop("n_estimators", None)
        classes = fold.keep("classes", lambda: int(fold.y.max()) + 1)
        native |= {"nthread": 1, "verbosity": 0}
        if classes > 2:
            native |= {"objective": "multi:softprob", "eval_metric": "merror", "num_class": classes}
        else:
            native |= {"objective": "binary:logistic", "eval_metric": "error"}
        is_small = len(fold.y_held) <= MOST_KEPT_ROWS
        held = fold.keep("held", lambda: _held_matrix(fold)) if is_small else _held_matrix(fold)
        rows = held.num_row()
        train = _training_matrix(params, fold)
        booster = xgboost.Booster(native, [train, held])

        stops = axes.get("n_estimators", np.array([rounds]))
        hits, done = [], 0
        for stop in stops.tolist():
            for round_ in range(done, stop):
                booster.update(train, round_)
            done = stop
            # The booster remembers the held rows' margins, and adds only its new trees.
            error = float(booster.eval(held).rpartition(":")[2]) if rows else 0
            hits.append(round(rows * (1 - error)))
        size = np.reshape(_nodes(booster), (rounds, -1)).sum(axis=1).cumsum()
        return Sweep(np.array(hits), size[stops - 1])


def _held_matrix(fold: Fold) -> Any:
    """The held rows that can be right: not those of a class that the fit never saw."""
    import xgboost

    known = np.flatnonzero(fold.y_held >= 0)
    return xgboost.DMatrix(fold.X_held[known], fold.y_held[known], nthread=1)


def _training_matrix(params: Params, fold: Fold) -> Any:
    import xgboost

    if params.get("tree_method") not in (None, "auto", "hist"):
        return xgboost.DMatrix(fold.X, fold.y, nthread=1)
    bins: Any = params.get("max_bin")

    def build(rows: slice = slice(None), cuts: Any = None) -> Any:
        return xgboost.QuantileDMatrix(
            fold.X[rows], fold.y[rows], max_bin=bins, ref=cuts, nthread=1
        )

    if bins in (None, 256) and len(fold.y_held) <= MOST_KEPT_ROWS:
        return fold.keep("train", build)
    # Finding the bins' edges is most of the work, and a matrix of one row can remember them.
    return build(cuts=fold.keep(("cuts", bins), lambda: build(slice(1), build())))


def _nodes(booster: Any) -> list[int]:
    return [tree.count("\n") for tree in booster.get_dump()]
