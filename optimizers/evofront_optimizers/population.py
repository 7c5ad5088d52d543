"""The generations that the genetic algorithms share: tournaments, broods and survival."""

from abc import abstractmethod
from collections import deque
from collections.abc import Sequence
from typing import Any, Generic, Literal, Protocol, TypeVar

import numpy as np
from pydantic import Field, model_validator

from evofront.plugin import Candidate, Notes, Optimizer, Options, Outcome, Problem
from evofront_optimizers.genome import Bits, Genome
from evofront_optimizers.ranking import pareto_order, scalar_order

POPULATION = 20


class PopulationOptions(Options):
    in_flight: int = Field(
        POPULATION,
        ge=1,
        le=100_000,
        description="by default one generation; twice `children` lets two overlap",
    )
    population: int = Field(POPULATION, ge=2, le=100_000, description="members that survive")
    children: int = Field(
        POPULATION, ge=1, le=100_000, description="born each generation; by default `population`"
    )
    tournament: int = Field(3, ge=1, le=1000, description="members that contest each parenthood")
    ranking: Literal["pareto", "scalar"] = Field(
        "pareto", description="pareto (NSGA-II) or scalar (the score in percent plus 1 / size)"
    )

    @model_validator(mode="before")
    @classmethod
    def _follow_population(cls, given: dict[str, Any]) -> dict[str, Any]:
        def count(key: str, default: int) -> int:
            found = given.get(key)
            return found if isinstance(found, int) and 1 <= found <= 100_000 else default

        children = count("children", count("population", POPULATION))
        return {"children": children, "in_flight": children, **given}


class HasBits(Protocol):
    @property
    def bits(self) -> Bits: ...


MemberT = TypeVar("MemberT", bound=HasBits)
OptionsT = TypeVar("OptionsT", bound=PopulationOptions)


class PopulationOptimizer(Optimizer[OptionsT], Generic[OptionsT, MemberT]):
    libraries = ("deap",)

    def __init__(self, problem: Problem, options: OptionsT, rng: np.random.Generator) -> None:
        super().__init__(problem, options, rng)
        self.genome = Genome(problem.space, problem.default)
        self.members: list[MemberT] = []
        """The survivors, best first."""
        self._survivors: list[tuple[MemberT, Outcome]] = []
        """The same with their outcomes, oldest first."""
        self._brood: list[tuple[MemberT, Outcome]] = []
        self._untold: deque[MemberT] = deque()
        self._generation = 0
        drawn = rng.random((options.population - 1, self.genome.length)) < 0.5
        self._unasked = deque(map(self.found, [self.genome.encode(problem.default), *drawn]))

    @classmethod
    def load(cls) -> None:
        import deap.tools  # noqa: F401

    @abstractmethod
    def found(self, bits: Bits) -> MemberT:
        """A member of the first population."""

    @abstractmethod
    def mate(self, first: MemberT, second: MemberT) -> Sequence[MemberT]:
        """The children of two parents."""

    def close_generation(self) -> Notes:
        """Take note of the new `members`, and say what is worth recording about them."""
        return {}

    def ask(self) -> Candidate | None:
        if not self._unasked:
            unranked, wanted = len(self._untold) + len(self._brood), self.options.children
            if not self.members or (unranked and unranked + wanted > self.options.in_flight):
                return None
            brood: list[MemberT] = []
            while len(brood) < wanted:
                brood += self.mate(self._parent(), self._parent())
            self._unasked.extend(brood[:wanted])
        self._untold.append(self._unasked.popleft())
        return Candidate(self.genome.decode(self._untold[-1].bits))

    def tell(self, outcome: Outcome) -> Notes | None:
        self._brood.append((self._untold.popleft(), outcome))
        if len(self._brood) < (self.options.children if self.members else self.options.population):
            return None
        rivals, self._brood = self._survivors + self._brood, []
        rank = pareto_order if self.options.ranking == "pareto" else scalar_order
        order = rank([outcome for _, outcome in rivals], self.problem.reference)
        best = order[: self.options.population]
        self.members = [rivals[i][0] for i in best]
        self._survivors = [rivals[i] for i in sorted(best)]
        self._generation += 1
        ones = np.mean([member.bits for member in self.members], axis=0)
        # The chance that two members differ at a bit, scaled so that random strings give 1.
        diversity = float(4 * ones @ (1 - ones)) / max(self.genome.length, 1)
        return {"generation": self._generation, "diversity": diversity, **self.close_generation()}

    def _parent(self) -> MemberT:
        contestants = self.rng.integers(len(self.members), size=self.options.tournament)
        return self.members[int(contestants.min())]
