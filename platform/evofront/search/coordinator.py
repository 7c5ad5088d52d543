"""Running many searches on one back end, with the store's only writer."""

from collections import deque
from collections.abc import Iterable, Sequence
from time import perf_counter
from typing import Protocol

from evofront.errors import counted
from evofront.execution.backend import Backend
from evofront.execution.choice import BackendChoice
from evofront.search.forecast import Forecast, Progress
from evofront.search.jobs import Jobs
from evofront.search.plan import Plan
from evofront.search.search import Search
from evofront.store.records import DEFAULT_MODEL, Standing
from evofront.store.writer import Store

REVIEW_SECONDS = 0.2


class Observer(Protocol):
    def note(self, message: str) -> None: ...

    def update(self, progress: Progress) -> None: ...


def _is_over(plan: Plan, standing: Standing) -> bool:
    return standing.exhausted or plan.budget.spent(standing.evaluations, standing.seconds) >= 1


class Coordinator:
    def __init__(self, plans: Sequence[Plan], store: Store, observer: Observer) -> None:
        self._store, self._observer = store, observer
        store.set_searches((plan.key, plan.subject.reference) for plan in plans)
        store.commit()
        standings = store.standings()
        self._waiting = deque(
            (plan, standings[plan.key]) for plan in plans if not _is_over(plan, standings[plan.key])
        )
        self._active: dict[Search, None] = {}
        self._forecast = Forecast()
        self._jobs = Jobs(store, self._forecast)
        searches = [plan for plan in plans if plan.key.optimizer != DEFAULT_MODEL]
        self._searches = len(searches)
        self._evaluations = sum(standings[plan.key].evaluations for plan in searches)
        if self._evaluations:
            doing = "resuming after" if self._waiting else "nothing is left to do after"
            observer.note(f"{doing} {counted(self._evaluations, 'recorded evaluation')}")

    def run(self, choice: BackendChoice) -> None:
        if not self._waiting:
            return
        backend, review_at = choice.first(), 0.0
        self._warn_if_starved(backend)
        while self._waiting or self._active:
            # A search starts only when the workers would otherwise wait, so few are open at once.
            while self._waiting and backend.has_room() and not self._jobs:
                search = Search(*self._waiting.popleft(), self._store)
                self._active[search] = None
                self._advance([search])
            self._jobs.send(backend)
            if self._waiting and backend.has_room():
                continue
            if self._waiting or self._active:
                for task, fits in backend.collect(REVIEW_SECONDS):
                    self._advance(self._jobs.receive(task, fits))
            if (began := perf_counter()) > review_at and (self._waiting or self._active):
                backend = self._review(choice, backend)
                review_at = perf_counter() + max(
                    REVIEW_SECONDS, min(50 * (perf_counter() - began), 2)
                )
        self._review(choice, backend)

    def _advance(self, searches: Iterable[Search]) -> None:
        search = None
        for search in dict.fromkeys(searches):
            before = search.recorded
            for asked in search.advance():
                self._jobs.add(asked)
            if search.plan.key.optimizer != DEFAULT_MODEL:
                self._evaluations += search.recorded - before
            if search.finished:
                del self._active[search]
        began = perf_counter()
        self._store.commit()
        if search:
            search.seconds += perf_counter() - began

    def _review(self, choice: BackendChoice, backend: Backend) -> Backend:
        """Report progress, and move to more workers if the work that is left pays for them."""
        unfinished: list[tuple[Plan, Standing | Search]] = [(s.plan, s) for s in self._active]
        unfinished += self._waiting
        work = self._forecast.work_left(unfinished)
        if work is not None and (better := choice.after(work)):
            backend = better
            self._warn_if_starved(backend)
        left = [
            1 - min(plan.budget.spent(reached.evaluations, reached.seconds), 1)
            for plan, reached in unfinished
            if plan.key.optimizer != DEFAULT_MODEL
        ]
        oldest = next(iter(self._active), None)
        self._observer.update(
            Progress(
                1 - sum(left) / self._searches,
                self._evaluations,
                self._searches - len(left),
                self._searches,
                None if work is None else work / backend.workers,
                backend.description,
                unfinished[0][0].key if unfinished else None,
                list(zip(oldest.accuracy, oldest.size, strict=True)) if oldest else [],
            )
        )
        return backend

    def _warn_if_starved(self, backend: Backend) -> None:
        plans = [search.plan for search in self._active] + [plan for plan, _ in self._waiting]
        fits = sum(
            plan.options.in_flight * (plan.subject.validation.folds + 1)
            for plan in plans
            if plan.key.optimizer != DEFAULT_MODEL
        )
        if 0 < fits < backend.workers:
            self._observer.note(
                f"at most {fits} of {backend.workers} workers can be busy. To use them all, raise "
                "the optimizers' `in_flight` (and a genetic algorithm's `population`) or add seeds"
            )
