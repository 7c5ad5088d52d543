"""Making a child from the front, by the moves and parameters whose changes have paid."""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from evofront.plugin import Archive, Choice, Domain, Floats, Member, Params, Problem, Value

MOVES = {"mutate": 0.55, "redraw": 0.35, "cross": 0.1}
RESIZINGS = {"keep": 0.1, "step": 0.25, "grow": 0.25, "shrink": 0.1, "any size": 0.3}
SWEPT_RESIZINGS = {"reach": 0.88, "grow": 0.12}
"""How often each is chosen, before its record counts."""
REACH = (1.3, 3.0)
"""A swept child is fitted at this many times its parent's size, and the sweep fills in the rest."""
THRIFT = 0.3
"""Among swept parents, the power of size by which the large and costly are passed over."""
STEPS = (0.1, 0.3)
"""A number moves by about one of these shares of its range."""
JUMP_RATE = 0.15
ONE_MORE_RATE = 0.45
"""The chance that a mutation goes on to another parameter."""

Causes = Mapping[str, float]
"""The choices that made a child, each with its share of the credit."""


def scaled(domain: Domain, value: Value, factor: float) -> Value:
    """The allowed value nearest to `factor` times a count."""
    if type(value) is not int:
        return value
    moved = round(value * factor)
    return domain.nearest(moved if moved != value else value + (1 if factor > 1 else -1))


class Variation:
    def __init__(self, problem: Problem, front: Archive, rng: np.random.Generator) -> None:
        self._problem, self._space, self._front, self._rng = problem, problem.space, front, rng
        varied = {name: own for name, own in self._space.domains.items() if own.count > 1}
        # Sizes are scaled and not mutated, unless one is a choice or nothing else varies.
        self._mutable = [
            name
            for name, domain in varied.items()
            if name not in problem.sizing or isinstance(domain, Choice)
        ] or list(varied)
        self._tries: dict[str, float] = defaultdict(lambda: 4.0)
        self._gains: dict[str, float] = defaultdict(lambda: 1.0)
        self._weighed = front.costs
        self._total: Floats = np.empty(0)

    def child(self) -> tuple[Params, Causes]:
        """New params, and what made them."""
        rng, parent = self._rng, self._parent()
        params = dict(parent.params)
        sizes = {name: params[name] for name in self._problem.sizing if name in params}
        move = self._by_record(MOVES)[0]
        resizing = self._by_record(SWEPT_RESIZINGS if parent.swept else RESIZINGS)[0]
        changed = []
        if move == "redraw":
            params = self._space.sample(rng)
        elif move == "cross":
            params |= {k: v for k, v in self._parent().params.items() if rng.random() < 0.5}
        elif move == "mutate":
            names = self._by_record({name: 1 for name in self._mutable if name in params})
            changed = names[: rng.geometric(1 - ONE_MORE_RATE)]
        for name, value in sizes.items():
            params[name] = self._sized(self._space.domains[name], value, resizing)
        for name in changed:
            params[name] = self._moved(self._space.domains[name], params[name])
        # A changed choice may call for other parameters.
        params = self._space.build(
            lambda name, domain: params[name] if name in params else domain.at(rng.random())
        )
        return params, {move: 1, resizing: 1} | {name: 1 / len(changed) for name in changed}

    def learn(self, causes: Causes, worth: float) -> None:
        for cause, share in causes.items():
            self._tries[cause] += share
            self._gains[cause] += share * worth

    def _by_record(self, priors: Mapping[str, float]) -> list[str]:
        """In random order, with those that have paid likelier to come first."""
        waits = self._rng.exponential(size=len(priors)).tolist()
        arrivals = {
            cause: wait * self._tries[cause] / (prior * self._gains[cause])
            for (cause, prior), wait in zip(priors.items(), waits, strict=True)
        }
        return sorted(arrivals, key=arrivals.__getitem__)

    def _parent(self) -> Member:
        """A member, by the stretch of log size that it holds."""
        front = self._front
        if front.costs is not self._weighed:
            weight = self._problem.reference.widths(front.costs) + 1e-3
            if self._problem.swept:
                weight *= np.maximum(front.size, 1) ** -THRIFT
            self._weighed, self._total = front.costs, weight.cumsum()
        return front.members[int(self._total.searchsorted(self._rng.random() * self._total[-1]))]

    def _sized(self, domain: Domain, value: Value, resizing: str) -> Value:
        rng, place = self._rng, domain.position(value)
        if resizing == "reach":
            return scaled(domain, value, REACH[0] * (REACH[1] / REACH[0]) ** rng.random())
        if resizing == "step":
            return scaled(domain, value, math.exp(rng.normal(0, 0.6)))
        spans = {"grow": (place, 1), "shrink": (0, place), "any size": (0, 1)}
        return domain.at(rng.uniform(*spans[resizing])) if resizing in spans else value

    def _moved(self, domain: Domain, value: Value) -> Value:
        rng, place = self._rng, domain.position(value)
        if isinstance(domain, Choice):
            return domain.at((place + rng.integers(1, len(domain.values)) / len(domain.values)) % 1)
        if rng.random() < JUMP_RATE:
            return domain.at(rng.random())
        step = abs(rng.normal(0, STEPS[rng.integers(len(STEPS))])) + 0.5 / domain.count
        side = 1 if rng.random() < 0.5 else -1
        moved = domain.at(place + side * step)
        return moved if moved != value else domain.at(place - side * step)
