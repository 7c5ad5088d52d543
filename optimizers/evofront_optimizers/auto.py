"""evofront's own optimizer: good starts, then small changes to the members of the front."""

import math
from collections import deque
from collections.abc import Hashable

import numpy as np
from pydantic import Field

from evofront.plugin import (
    Bar,
    Candidate,
    Optimizer,
    Options,
    Outcome,
    Params,
    Problem,
)
from evofront_optimizers.archive import Archive, Member
from evofront_optimizers.variation import Mutator, scaled

REACH = (1.3, 3.0)
"""A swept child is fitted at this many times its parent's size, and the sweep fills in the rest."""
EXTENSION = 3.0
IMMIGRANT_RATE = 0.05
CROSSOVER_RATE = 0.15
RESIZE_RATE = 0.35
THRIFT = 0.3
PATIENCE = 0.5
TELLING_ROWS = 10
MOST_TRIES = 30


class AutoOptions(Options):
    in_flight: int = Field(
        default=6, ge=1, le=100_000, description="candidates asked and not yet told, at most"
    )
    starts: bool = Field(default=True, description="open with the workload's own configurations")
    abandon: bool = Field(
        default=True, description="drop a candidate whose first folds are far under the front"
    )


class Auto(Optimizer[AutoOptions]):
    """The default: good starts, then small changes to the members of the front."""

    options_type = AutoOptions

    def __init__(self, problem: Problem, options: AutoOptions, rng: np.random.Generator) -> None:
        super().__init__(problem, options, rng)
        self._front = Archive()
        self._mutator = Mutator(problem.space, problem.sizing, rng)
        self._planned = deque((options.starts and problem.starts) or [problem.default])
        self._seen: set[Hashable] = set()
        self._untold: deque[list[str]] = deque()
        """For each candidate in flight, the parameters that were changed to make it."""
        self._told = 0

    def ask(self) -> Candidate | None:
        # Early on, each outcome changes the front so much that it is worth waiting for.
        if len(self._untold) > self._told // 4:
            return None
        for attempt in range(MOST_TRIES):
            changed: list[str] = []
            if self._planned:
                params = self._planned.popleft()
            elif self._front.members and attempt < MOST_TRIES // 2:
                params, changed = self._child()
            else:
                params = self.problem.space.sample(self.rng)
            if (identity := self.problem.identity(params)) not in self._seen:
                break
        self._seen.add(identity)
        self._untold.append(changed)
        return Candidate(params, self._bar())

    def tell(self, outcome: Outcome) -> None:
        self._told += 1
        joined = self._front.add(outcome)
        self._mutator.learn(self._untold.popleft(), bool(joined))
        if joined and joined[-1] is self._front.members[-1] and self.problem.swept:
            self._extend(joined[-1], outcome.params)

    def _extend(self, best: Member, fitted: Params) -> None:
        """A curve that was still rising where it ended is fitted again, further."""
        space = self.problem.space
        further = {
            name: scaled(space.domains[name], fitted[name], EXTENSION)
            for name, value in best.swept.items()
            if type(end := fitted[name]) is int and type(value) is int and value >= 0.8 * end
        }
        if further and not self._planned:
            self._planned.append(fitted | further)

    def _parent(self) -> Member:
        """A member, by the stretch of log size that it holds. Small ones cost less to vary."""
        size = self._front.size
        weight = self.problem.reference.widths(size) + 1e-3
        if self.problem.swept:
            weight *= np.maximum(size, 1) ** -THRIFT
        total = weight.cumsum()
        return self._front.members[int(total.searchsorted(self.rng.random() * total[-1]))]

    def _child(self) -> tuple[Params, list[str]]:
        space, rng, parent = self.problem.space, self.rng, self._parent()
        sizing = [name for name in self.problem.sizing if name in parent.params]
        params, draw = dict(parent.params), rng.random()
        changed: list[str] = []
        if draw < IMMIGRANT_RATE + CROSSOVER_RATE:
            other = space.sample(rng) if draw < IMMIGRANT_RATE else self._parent().params
            params = other | {name: params[name] for name in sizing}
        elif parent.swept or not sizing or draw < 1 - RESIZE_RATE:
            params, changed = self._mutator.mutate(params)
        for name in sizing:
            if name in parent.swept:
                factor = math.exp(rng.uniform(*np.log(REACH)))
            elif changed and rng.random() < 0.5:
                continue
            else:
                factor = math.exp(rng.normal(0, 0.5))
            params[name] = scaled(space.domains[name], params[name], factor)
        return self._mutator.repair(params), changed

    def _bar(self) -> Bar | None:
        front = self._front
        if not (self.options.abandon and front.members):
            return None
        folds = front.folds.shape[1]
        # Two models differ on about as many rows as the better one gets wrong.
        rows = self.problem.rows / folds
        differing = max(1 - front.accuracy[-1], 0.01) * rows
        noise = PATIENCE * math.sqrt(differing) / rows
        slack = tuple(noise * math.sqrt(folds - seen) / seen for seen in range(1, folds + 1))
        return Bar(front.size, front.folds, slack, math.ceil(TELLING_ROWS / differing))
