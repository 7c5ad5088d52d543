"""Dominance, and the plane in which fronts are measured."""

import math
from dataclasses import dataclass

import numpy as np

from evofront.plugin.space import Floats, Ints


def nondominated(accuracy: Floats, size: Floats | Ints) -> Ints:
    """Indices of the points that no other beats, by rising size. Of equals, the first wins."""
    # Means of different folds can be equal in truth and differ in the last bit.
    score = accuracy.round(12)
    order = np.lexsort((-score, size))
    score = score[order]
    keep = np.ones(len(order), dtype=bool)
    keep[1:] = score[1:] > np.maximum.accumulate(score)[:-1]
    return order[keep]


@dataclass(frozen=True)
class Reference:
    """The worst error and size that still count. Both are fixed before the search starts."""

    error: float
    size: float

    def height(self, accuracy: Floats) -> Floats:
        """The share of the reference error that each accuracy removes."""
        return np.maximum(1 - (1 - accuracy) / self.error, 0)

    def widths(self, size: Floats | Ints) -> Floats:
        """The stretch of log size that each step of a front holds, as a share of the whole."""
        edges = np.ones(len(size) + 1)
        edges[:-1] = np.minimum(np.log(np.maximum(size, 1)) / math.log(self.size), 1)
        return edges[1:] - edges[:-1]

    def area(self, accuracy: Floats, size: Floats | Ints) -> float:
        """The area under a staircase of rising sizes.

        With a front's cross-validated scores this is its hypervolume; with the same points'
        test scores, its held-out area.
        """
        return float(self.height(accuracy) @ self.widths(size))
