"""A candidate's fits, one a part, and the verdict that they add up to.

The parts of an evaluation are its folds in order, and then the fit on all training rows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evofront.plugin import Axes, Bar, Floats, Ints, Outcome, Params, nondominated

NO_SCORES: Floats = np.empty(0)
NO_SIZES: Ints = np.empty(0, dtype=np.int64)


@dataclass(frozen=True, eq=False)
class Fit:
    """A fact about a candidate, whichever search asked for it."""

    accuracy: Floats
    """On the part's held rows, along the sweep. For the all-rows fit these are the test rows."""
    size: Ints
    seconds: float = 0.0
    error: str | None = None

    @classmethod
    def failure(cls, error: str) -> "Fit":
        return cls(NO_SCORES, NO_SIZES, error=error)


Fits = Mapping[int, Fit]


def _by_fold(fits: Sequence[Fit]) -> Floats:
    return np.ascontiguousarray(np.array([fit.accuracy for fit in fits]).T)


def _estimated_size(fits: Sequence[Fit]) -> Ints:
    # The all-rows model is seldom smaller than the folds' models, so the least is generous.
    least: Ints = np.minimum.reduce([fit.size for fit in fits])
    return least


def ends_at(fits: Sequence[Fit], folds: int, bar: Bar | None) -> bool:
    """Whether an evaluation is over after these first parts."""
    if len(fits) > folds or fits[-1].error is not None:
        return True
    return bar is not None and bar.rejects(_by_fold(fits), _estimated_size(fits))


def leading(known: Fits) -> list[Fit]:
    """The known fits from the first part on, up to the first gap."""
    fits: list[Fit] = []
    while len(fits) in known:
        fits.append(known[len(fits)])
    return fits


def deciding(known: Fits, folds: int, bar: Bar | None) -> list[Fit] | None:
    """The fits that settle an evaluation, or None if it needs more.

    Parts are looked at in order, so what else happens to be known changes nothing.
    """
    fits = leading(known)
    return next((fits[:n] for n in range(1, len(fits) + 1) if ends_at(fits[:n], folds, bar)), None)


def summarize(
    params: Params, axes: Axes, fits: Sequence[Fit], folds: int
) -> tuple[Outcome, Floats]:
    """The outcome, and apart from it the test accuracy of its points."""
    if fits[-1].error is not None:
        nothing = np.empty((0, folds))
        return Outcome(params, "failed", NO_SCORES, NO_SIZES, nothing, {}, None), NO_SCORES
    complete = len(fits) > folds
    by_fold = _by_fold(fits[:folds])
    accuracy = by_fold.sum(axis=1) / by_fold.shape[1]
    size = fits[-1].size if complete else _estimated_size(fits)
    best = nondominated(accuracy, size)
    places = np.unravel_index(best, [len(values) for values in axes.values()]) if axes else ()
    outcome = Outcome(
        params,
        "ok" if complete else "abandoned",
        accuracy[best],
        size[best],
        by_fold[best],
        {name: axes[name][place] for name, place in zip(axes, places, strict=True)},
        (float(accuracy[-1]), int(size[-1])) if complete else None,
    )
    return outcome, fits[-1].accuracy[best] if complete else NO_SCORES
