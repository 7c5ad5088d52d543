"""A front whose points remember the params that give them."""

from dataclasses import dataclass

import numpy as np

from evofront.plugin import Floats, Ints, Outcome, Params, nondominated


@dataclass(frozen=True, eq=False)
class Member:
    params: Params
    swept: Params
    """Those of the params that a sweep gave."""


class Archive:
    def __init__(self) -> None:
        self.members: list[Member] = []
        self.accuracy: Floats = np.empty(0)
        self.size: Ints = np.empty(0, dtype=np.int64)
        self.folds: Floats = np.empty((0, 0))

    def add(self, outcome: Outcome) -> list[Member]:
        """Merge a curve into the front, and return the members that it gave, by rising size."""
        if outcome.status != "ok":
            return []
        before = len(self.members)
        accuracy = np.concatenate([self.accuracy, outcome.accuracy])
        size = np.concatenate([self.size, outcome.size])
        best = nondominated(accuracy, size)
        joined = {}
        for i in best[best >= before].tolist():
            swept = outcome.swept_at(i - before)
            joined[i] = Member(outcome.params | swept, swept)
        if joined:
            folds = np.concatenate([self.folds, outcome.folds]) if before else outcome.folds
            self.members = [joined.get(i) or self.members[i] for i in best.tolist()]
            self.accuracy, self.size, self.folds = accuracy[best], size[best], folds[best]
        return list(joined.values())
