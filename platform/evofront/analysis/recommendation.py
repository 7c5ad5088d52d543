"""Which model to take: the smallest within one standard error of the best."""

import math
from dataclasses import dataclass
from statistics import NormalDist, stdev
from typing import Any

import pandas as pd

from evofront.analysis.views import best_of
from evofront.errors import NoResultError
from evofront.plugin import Params


def wilson_interval(share: float, rows: int) -> tuple[float, float]:
    """The 95% interval of a share. It holds up on few rows, and near 0 and 1."""
    spread = NormalDist().inv_cdf(0.975) ** 2 / rows
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = ((share + spread / 2 + side * half) / (1 + spread) for side in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


@dataclass(frozen=True)
class Recommendation:
    dataset: str
    workload: str
    optimizer: str
    seed: int
    params: Params
    accuracy: float
    size: int
    test_accuracy: float
    test_interval: tuple[float, float] | None
    best_accuracy: float
    best_size: int
    standard_error: float
    """Of the best point's accuracy, over its folds."""
    default_model: dict[str, Any] | None
    """The same workload's: accuracy, size and test_accuracy."""

    @property
    def sentences(self) -> list[str]:
        scores = f"{self.accuracy:.2%} cross-validated"
        if self.test_interval:
            low, high = self.test_interval
            interval = f"95% interval {low:.1%} to {high:.1%}"
            scores += f", {self.test_accuracy:.2%} on test rows ({interval})"
        best = f"{self.best_accuracy:.2%} ± {self.standard_error:.2%}, at size {self.best_size:,}"
        sentences = [
            f"{self.workload} of size {self.size:,}: {scores}.",
            f"It is the smallest model within one standard error of the best ({best}).",
        ]
        if default := self.default_model:
            score, where = ("test_accuracy", "on test rows")
            if not self.test_interval:
                score, where = ("accuracy", "cross-validated")
            gain = 100 * (getattr(self, score) - default[score])
            share = 100 * self.size / default["size"]
            sentences.append(
                f"Against the default {self.workload} (size {default['size']:,}): "
                f"{gain:+.2f} points {where}, at {share:,.{0 if share >= 10 else 1}f}% of the size."
            )
        return sentences

    def __str__(self) -> str:
        return " ".join(self.sentences)

    def _repr_html_(self) -> str:
        from evofront.analysis.html import render

        return render("recommendation.html", choice=self)


def recommend(points: pd.DataFrame, default_models: pd.DataFrame, test_rows: int) -> Recommendation:
    """Choose among one data set's and seed's points, by cross-validation alone."""
    if points.empty:
        raise NoResultError("there is no model to recommend: no search has found a point yet")
    front = best_of(points).to_dict("records")
    best = front[-1]
    error = stdev(best["folds"]) / math.sqrt(len(best["folds"]))
    chosen = next(own for own in front if own["accuracy"] >= best["accuracy"] - error - 1e-12)
    defaults = default_models[default_models["workload"] == chosen["workload"]]
    scores = ["accuracy", "size", "test_accuracy"]
    default: Any = next(iter(defaults[scores].to_dict("records")), None)
    return Recommendation(
        **{
            key: chosen[key]
            for key in ("dataset", "workload", "optimizer", "seed", "params", *scores)
        },
        test_interval=wilson_interval(chosen["test_accuracy"], test_rows) if test_rows else None,
        best_accuracy=best["accuracy"],
        best_size=best["size"],
        standard_error=error,
        default_model=default,
    )
