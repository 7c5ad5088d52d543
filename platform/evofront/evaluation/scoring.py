"""From a sweep's outputs to the goal's measures, and the bounds within which scores count."""

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from evofront.errors import InputError
from evofront.evaluation.folds import TableFold
from evofront.evaluation.metrics import METRICS, Truth
from evofront.evaluation.scorers import Scorer
from evofront.plugin import Array, Axes, Floats, Ints, Params, Scale, Workload
from evofront.spec.goal import Goal

RANKINGS = ("decision_function", "predict_proba")
METHODS = ("predict", *RANKINGS)


def least_growth(goal: Goal, weighted: bool) -> float:
    """The least ratio between a sweep's stops, so that scoring them costs no more than the fit."""
    if any(name in goal.scorers or name not in METRICS for name in goal.scores):
        return 1.15
    return 1 if list(goal.scores) == ["accuracy"] and not weighted else 1.05


def _blind(truth: Truth, methods: Sequence[str], name: str = "") -> dict[str, Array]:
    """What a model that ignores the features gives."""
    if not truth.classes:
        middle = np.median(truth.y) if name == "mae" else truth.mean(truth.y)
        return {"predict": np.full(len(truth.y), middle)}
    totals = truth.totals(truth.y[None])
    return _from_chances(totals / totals.sum(), np.zeros(len(truth.y), np.intp), methods)


def _perfect(truth: Truth, methods: Sequence[str]) -> dict[str, Array]:
    if not truth.classes:
        return {"predict": truth.y}
    return _from_chances(np.eye(len(truth.classes)), truth.y, methods)


def _from_chances(chances: Floats, rows: Ints, methods: Sequence[str]) -> dict[str, Array]:
    decision = chances[:, 1] - 0.5 if chances.shape[1] == 2 else chances
    outputs = dict(zip(METHODS, (chances.argmax(axis=1), decision, chances), strict=True))
    return {method: outputs[method][rows] for method in methods}


def _widened(method: str, output: Array, present: Ints | None, classes: int) -> Array:
    """Outputs in the table's own classes, where the fitted rows lacked some."""
    if present is None:
        return output
    if method == "predict":
        return np.asarray(present[np.minimum(output, len(present) - 1)])
    output = np.stack([-output, output], axis=2) if output.ndim == 2 else output
    wide = np.full((*output.shape[:2], classes), 0 if method == "predict_proba" else -1e30)
    wide = wide.astype(output.dtype)
    wide[..., present] = output[..., : len(present)]
    return wide[..., 1] if method == "decision_function" and classes == 2 else wide


class Scoring:
    """The goal's scores on one table."""

    def __init__(self, goal: Goal, classes: Sequence[Any]) -> None:
        self._goal, self._classes = goal, len(classes)
        self._scorers = {
            name: Scorer(name, goal, classes)
            for name in goal.scores
            if name in goal.scorers or name not in METRICS
        }
        self._probed: dict[tuple[str, tuple[str, ...]], list[str]] = {}

    def scale(self, name: str, truth: Truth, bound: float | None) -> Scale:
        """From a perfect model's cost to the bound, or to that of a model that ignores features."""
        sign = self._goal.sign(name)
        try:
            with warnings.catch_warnings(action="ignore"):
                methods = self._methods(name, METHODS, truth)
                ends = _perfect(truth, methods), _blind(truth, methods, name)
                models = {method: np.stack([own[method] for own in ends]) for method in methods}
                best, worst = sign * self._score(name, METHODS, models, truth)
        except InputError:
            raise
        except Exception as error:
            is_own = name in self._goal.scorers
            hint = ". Make it with make_scorer: it sees only the model's outputs" * is_own
            raise InputError(f'the score "{name}" does not work: {error}{hint}') from None
        best = round(float(best), 9) + 0.0 if math.isfinite(best) else -1.0
        worst = float(worst) if bound is None else sign * bound
        if bound is not None and worst <= best:
            raise InputError(
                f'the bound {bound:g} leaves no room: the best "{name}" is {sign * best:g}'
            )
        return Scale(name, best, worst if worst > best else best + 1)

    def _methods(self, name: str, has: Sequence[str], truth: Truth) -> list[str]:
        """The methods whose outputs a score needs, of those that the model has."""
        if name in self._scorers:
            if (key := (name, tuple(has))) not in self._probed:
                self._probed[key] = self._scorers[name](_blind(truth, has), truth)[1]
            return self._probed[key]
        wanted = ["predict_proba"] if name.endswith("log_loss") else ["predict"]
        if name == "roc_auc":
            wanted = list(RANKINGS if self._classes == 2 else reversed(RANKINGS))
        if not (usable := [method for method in wanted if method in has]):
            raise ValueError(f"{name} needs {' or '.join(wanted)}, which this model lacks")
        return usable[:1]

    def _score(
        self, name: str, has: Sequence[str], outputs: Mapping[str, Array], truth: Truth
    ) -> Floats:
        if name not in self._scorers:
            return METRICS[name](outputs[self._methods(name, has, truth)[0]], truth)
        models = (
            dict(zip(outputs, own, strict=True)) for own in zip(*outputs.values(), strict=True)
        )
        return np.array([self._scorers[name](model, truth)[0] for model in models])

    def measure(self, workload: Workload, params: Params, axes: Axes, fold: TableFold) -> Floats:
        """Fit once. Measures x stops: the scores, the counts, and what the workload reports."""
        goal, truth = self._goal, fold.truth
        counts = reported(goal, workload)
        stops = math.prod(len(values) for values in axes.values())
        values = np.empty((len(goal.scores) + len(counts), stops))
        is_accuracy = len(goal.scores) == 1 and goal.score == "accuracy" and not self._scorers
        has: Sequence[str] = METHODS[:1]
        if self._classes and not is_accuracy:
            model = workload.build(params)
            has = [method for method in METHODS if hasattr(model, method)]
        scores = list(goal.scores) if fold.is_scored else []
        needs = [self._methods(name, has, truth) for name in scores]  # it refuses before the fit
        sweep = workload.sweep(params, axes, fold)
        if sweep.hits and is_accuracy and truth.weights is None:
            values[0] = sweep.hits() / len(truth.y)
        else:
            methods = list(dict.fromkeys(method for own in needs for method in own)) or ["predict"]
            for at, found in sweep.outputs(methods):
                outputs = {
                    method: self._checked(method, np.asarray(own), np.ndim(at), fold)
                    for method, own in zip(methods, found, strict=True)
                }
                for row, name in enumerate(scores):
                    values[row, np.atleast_1d(at)] = self._score(name, has, outputs, truth)
        if not fold.is_scored:
            values[: len(goal.scores)] = np.nan
        for row, name in enumerate(counts, len(goal.scores)):
            values[row] = sweep.count(name)
            if not 0 <= values[row].min() <= values[row].max() < 2**53:
                raise ValueError(f"the model's {name} must be a number from 0 up")
        return values

    def _checked(self, method: str, output: Array, dimensions: int, fold: TableFold) -> Array:
        output = output if dimensions else output[None]
        if output.dtype.kind == "f" and not np.isfinite(output).all():
            raise ValueError(f"{method} gave values that are not finite")
        if method == "predict":
            output = output.reshape(len(output), len(fold.y_held))
            output = output.astype(np.intp, copy=False) if self._classes else output
        return _widened(method, output, fold.present, self._classes)


def reported(goal: Goal, workload: Workload) -> list[str]:
    """The counts that are recorded for a workload's models."""
    return list(dict.fromkeys([*goal.counts, *workload.reports]))
