"""How far a run has come, and how much work is left."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from evofront.search.plan import Plan
from evofront.search.search import Search
from evofront.store.records import DEFAULT_MODEL, SearchKey, Standing

Kind = tuple[str, str]


@dataclass(frozen=True)
class Progress:
    share: float
    evaluations: int
    searches_done: int
    searches: int
    seconds_left: float | None
    backend: str
    workers: int
    current: SearchKey | None
    """The oldest unfinished search. None at the end of the run."""
    front: str
    """Its front so far, in a few words."""


def most_at_once(plan: Plan, reached: Standing | Search) -> int:
    """How many fits a search could still have running at one time."""
    left = (
        plan.budget.evaluations or plan.options.in_flight + reached.evaluations
    ) - reached.evaluations
    return min(plan.options.in_flight, left) * (
        1 if plan.budget.timeout else plan.subject.folds + 1
    )


def _kind(plan: Plan) -> Kind:
    default = " default" if plan.key.optimizer == DEFAULT_MODEL else ""
    return plan.key.dataset, plan.key.workload + default


def _cells(plan: Plan) -> int:
    return plan.subject.shape.rows * plan.subject.shape.columns


class Forecast:
    """Learns what an evaluation costs on each table and workload."""

    def __init__(self) -> None:
        self._seconds: dict[Kind, float] = defaultdict(float)
        self._counts: dict[Kind, int] = defaultdict(int)
        self._cells: dict[Kind, int] = {}

    def learn(self, plan: Plan, seconds: float, *, evaluations: int) -> None:
        self._seconds[_kind(plan)] += seconds
        self._counts[_kind(plan)] += evaluations
        self._cells[_kind(plan)] = _cells(plan)

    def cost(self, plan: Plan) -> float | None:
        """The mean seconds of an evaluation like this plan's, if any has been seen."""
        kind = _kind(plan)
        return self._seconds[kind] / self._counts[kind] if self._counts.get(kind) else None

    def work_left(self, unfinished: Iterable[tuple[Plan, Standing | Search]]) -> float | None:
        """Seconds of one core. What has not been seen is guessed from the size of its table."""
        per_cell = {
            kind: self._seconds[kind] / count / self._cells[kind] ** 0.5
            for kind, count in self._counts.items()
            if count
        }
        if not per_cell:
            return None
        by_workload = {workload: rate for (_, workload), rate in per_cell.items()}
        overall = sum(per_cell.values()) / len(per_cell)
        total = 0.0
        for plan, reached in unfinished:
            # The root, because on small tables a fit's fixed costs outweigh the rest.
            guess = by_workload.get(_kind(plan)[1], overall) * _cells(plan) ** 0.5
            limits = []
            if plan.budget.evaluations:
                most = min(plan.budget.evaluations, plan.subject.space.count)
                limits.append((most - reached.evaluations) * (self.cost(plan) or guess))
            if plan.budget.seconds:
                limits.append(plan.budget.seconds - reached.seconds)
            total += max(min(limits), 0)
        return total
