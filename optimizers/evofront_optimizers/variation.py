"""Small random changes to params, spent on the parameters where changes have paid."""

from collections.abc import Sequence

import numpy as np

from evofront.plugin import Choice, Domain, Params, Space, Value

STEPS = (0.1, 0.3)
"""A number moves by about one of these shares of its range."""
JUMP_RATE = 0.15


def scaled(domain: Domain, value: Value, factor: float) -> Value:
    """The allowed value nearest to `factor` times a count."""
    if type(value) is not int:
        return value
    moved = round(value * factor)
    return domain.nearest(moved if moved != value else value + (1 if factor > 1 else -1))


class Mutator:
    def __init__(self, space: Space, sizing: Sequence[str], rng: np.random.Generator) -> None:
        self._space, self._rng = space, rng
        varied = [name for name, domain in space.domains.items() if domain.count > 1]
        # The caller scales the sizes, unless one is a choice or there is nothing else to change.
        names = [
            name for name in varied if name not in sizing or isinstance(space.domains[name], Choice)
        ]
        self._tries = dict.fromkeys(names or varied, 4.0)
        self._gains = dict.fromkeys(self._tries, 1.0)

    def mutate(self, params: Params) -> tuple[Params, list[str]]:
        """Change one parameter, or sometimes more, and say which."""
        names = [name for name in self._tries if name in params]
        rates = np.array([self._gains[name] / self._tries[name] for name in names])
        # A race of exponential clocks draws without replacement, in proportion to the rates.
        order = np.argsort(self._rng.exponential(size=len(names)) / rates)
        changed = [names[i] for i in order[: self._rng.geometric(0.55)]]
        moved = {name: self._moved(self._space.domains[name], params[name]) for name in changed}
        return params | moved, changed

    def learn(self, changed: Sequence[str], gained: bool) -> None:
        for name in changed:
            self._tries[name] += 1 / len(changed)
            self._gains[name] += gained / len(changed)

    def repair(self, params: Params) -> Params:
        """Drop the parameters that no longer apply, and draw those that now do."""
        return self._space.build(
            lambda name, domain: params[name] if name in params else domain.at(self._rng.random())
        )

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
