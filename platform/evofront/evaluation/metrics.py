"""The common scores, for many of a sweep's models at once.

scikit-learn's own take a millisecond a model, which would cost a sweep more than its fit. Each
takes an array whose first axis has the models, and a property test holds it to the library's.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evofront.plugin import Array, Floats, Value


@dataclass(frozen=True, eq=False)
class Truth:
    """Held rows."""

    y: Array
    """Indices into `classes`, or numbers."""
    weights: Floats | None
    classes: list[Value]

    def mean(self, values: Array) -> Floats:
        weighted = values if self.weights is None else values * self.weights
        total = len(self.y) if self.weights is None else self.weights.sum()
        means: Floats = weighted.sum(axis=-1) / total
        return means

    def totals(self, labels: Array, only: Array | None = None) -> Floats:
        """Models x classes: the weight of the rows that have each label."""
        models, classes = len(labels), len(self.classes)
        weights = np.broadcast_to(1.0 if self.weights is None else self.weights, labels.shape)
        places = labels + classes * np.arange(models)[:, None]
        weights = weights if only is None else weights * only
        totals = np.bincount(places.ravel(), weights.ravel(), models * classes)
        return totals.astype(float, copy=False).reshape(models, -1)


def accuracy(predicted: Array, truth: Truth) -> Floats:
    return truth.mean(predicted == truth.y)


def balanced_accuracy(predicted: Array, truth: Truth) -> Floats:
    (actual,) = truth.totals(truth.y[None])
    recalls = truth.totals(predicted, predicted == truth.y)[:, actual > 0] / actual[actual > 0]
    return np.asarray(recalls.mean(axis=1))


def f1_macro(predicted: Array, truth: Truth) -> Floats:
    both = truth.totals(predicted) + truth.totals(truth.y[None])
    scores = 2 * truth.totals(predicted, predicted == truth.y) / np.where(both, both, 1)
    unweighted = Truth(truth.y, None, truth.classes)
    occur = (
        both if truth.weights is None else sum(map(unweighted.totals, (predicted, truth.y[None])))
    )
    return np.asarray(scores.sum(axis=1) / np.count_nonzero(occur, axis=1))


def log_loss(chances: Array, truth: Truth) -> Floats:
    from scipy.special import xlogy

    least = np.finfo(chances.dtype).eps
    own = np.ascontiguousarray(chances[:, np.arange(len(truth.y)), truth.y]).clip(least, 1 - least)
    return truth.mean(-xlogy(np.ones(1, own.dtype), own))


def roc_auc(ranks: Array, truth: Truth) -> Floats:
    """With more than two classes, the mean of each against the rest, of those in the rows."""
    weights = np.ones(len(truth.y)) if truth.weights is None else truth.weights
    areas = []
    for label in range(1 if len(truth.classes) == 2 else 0, len(truth.classes)):
        inside, outside = weights * (truth.y == label), weights * (truth.y != label)
        if inside.any() and outside.any():
            own = ranks if ranks.ndim == 2 else ranks[..., label]
            areas.append([_area(model, inside, outside) for model in own])
    return np.mean(areas, axis=0) if areas else np.full(len(ranks), np.nan)


def _area(ranks: Array, inside: Floats, outside: Floats) -> float:
    """The chance that a row inside the class outranks one outside it, with ties as a half."""
    level = np.unique(ranks, return_inverse=True)[1]
    above, below = np.bincount(level, inside), np.bincount(level, outside)
    return float(above @ (below.cumsum() - below / 2) / (above.sum() * below.sum()))


def rmse(predicted: Array, truth: Truth) -> Floats:
    return np.sqrt(truth.mean((predicted - truth.y) ** 2))


def mae(predicted: Array, truth: Truth) -> Floats:
    return truth.mean(np.abs(predicted - truth.y))


def r2(predicted: Array, truth: Truth) -> Floats:
    missed = truth.mean((predicted - truth.y) ** 2)
    spread = truth.mean((truth.y - truth.mean(truth.y)) ** 2)
    if len(truth.y) < 2:
        return np.full(len(predicted), np.nan)
    return 1 - missed / spread if spread else (missed == 0).astype(float)


Metric = Callable[[Array, Truth], Floats]


def _negated(metric: Metric) -> Metric:
    return lambda output, truth: -metric(output, truth)


METRICS: dict[str, Metric] = {
    own.__name__: own
    for own in (accuracy, balanced_accuracy, f1_macro, log_loss, roc_auc, rmse, mae, r2)
} | {
    "neg_log_loss": _negated(log_loss),
    "neg_root_mean_squared_error": _negated(rmse),
    "neg_mean_absolute_error": _negated(mae),
}
