"""The rule by which a search may abandon a candidate before all its fits are paid for."""

from dataclasses import dataclass

import numpy as np

from evofront.plugin.space import Floats, Ints


@dataclass(frozen=True)
class Bar:
    """A front as it stood at the ask, and how far under it a curve may lie and still go on.

    The comparison is on the same folds, so that a hard fold counts against neither side.
    """

    size: Floats | Ints
    """The front's sizes, rising."""
    folds: Floats
    """Its points' accuracy on each fold: points x folds."""
    slack: tuple[float, ...]
    """The shortfall in accuracy that is forgiven after one fold, two folds, and so on."""
    telling: int = 1
    """After this many folds, a point that scores just as its rival does counts as the same model.

    Most curves begin with the front's own smallest models, which must not keep them alive.
    """

    def rejects(self, accuracy: Floats, size: Floats | Ints) -> bool:
        """Whether all of a curve falls short, given its first folds (points x folds)."""
        seen = accuracy.shape[1]
        rival = np.searchsorted(self.size, size, side="right") - 1
        if rival.min() < 0:
            return False
        lead = accuracy.sum(axis=1) - self.folds[:, :seen].sum(axis=1)[rival]
        if seen >= self.telling:
            differs = (accuracy != self.folds[rival, :seen]).any(axis=1)
            lead = lead[differs | (size < self.size[rival])]
        return bool((lead / seen + self.slack[seen - 1] <= 1e-12).all())
