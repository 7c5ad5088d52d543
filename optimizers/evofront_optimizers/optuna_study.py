"""Driving an Optuna sampler through ask and tell."""

import warnings
from abc import abstractmethod
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from evofront.plugin import Candidate, Choice, Domain, Optimizer, Options, Outcome, Problem, Value

OptionsT = TypeVar("OptionsT", bound=Options)

# Worse than any real point, and finite, since the samplers do arithmetic on it. A trial marked as
# failed would be ignored, and its neighbourhood tried again.
WORST = (-1.0, 1e12)


@contextmanager
def _quiet() -> Iterator[None]:
    import optuna

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        optuna.logging.set_verbosity(verbosity)


def _suggest(trial: Any, name: str, domain: Domain) -> Value:
    if isinstance(domain, Choice):
        # By index, because Optuna takes 1, 1.0 and True for the same choice.
        index: int = trial.suggest_categorical(name, range(len(domain.values)))
        return domain.values[index]
    low, high, log = domain.low, domain.high, domain.log
    if domain.integer:
        return int(trial.suggest_int(name, low, high, log=log, step=domain.step or 1))
    number = trial.suggest_float(name, low, high, log=log, step=domain.step)
    return domain.nearest(float(number))


class OptunaStudy(Optimizer[OptionsT]):
    """Tells one point a candidate, the one asked for: Optuna's cost grows with the trials told."""

    libraries = ("optuna",)

    def __init__(self, problem: Problem, options: OptionsT, rng: np.random.Generator) -> None:
        import optuna

        super().__init__(problem, options, rng)
        given = options.model_dump(exclude={"in_flight"}, exclude_none=True)
        with _quiet():
            sampler = self.sampler_type()(seed=int(rng.integers(2**32)), **given)
            self.study = optuna.create_study(directions=["maximize", "minimize"], sampler=sampler)
        self._untold: deque[optuna.Trial] = deque()

    @classmethod
    def load(cls) -> None:
        cls.sampler_type()

    @staticmethod
    @abstractmethod
    def sampler_type() -> Any:
        """The sampler's class. Options that are not null go to its constructor."""

    def ask(self) -> Candidate:
        with _quiet():
            trial = self.study.ask()
            self._untold.append(trial)
            return Candidate(self.problem.space.build(lambda *each: _suggest(trial, *each)))

    def tell(self, outcome: Outcome) -> None:
        with _quiet():
            self.study.tell(self._untold.popleft(), outcome.own or WORST)
