"""One search: ask, wait for the fits, record, tell."""

import hashlib
import json
from collections import deque
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from evofront.errors import EvofrontError, InputError
from evofront.evaluation.fits import NO_SCORES, NO_SIZES, Fit, Fits, deciding, leading, summarize
from evofront.plugin import Axes, Candidate, Floats, Notes, Outcome, Params, nondominated
from evofront.search.plan import Plan
from evofront.store.records import Point, Standing, Trial
from evofront.store.writer import Store

MOST_REPEATS = 200
"""This many repeats in a row mean that the optimizer has nothing new to ask."""


@dataclass(eq=False, slots=True)
class Asked:
    """A candidate between its ask and its tell."""

    search: "Search"
    candidate: Candidate
    params: Params
    text: str
    name: bytes
    """Tells this candidate from the search's others."""
    key: bytes
    """Names its fits, which other candidates may share."""
    axes: Axes
    repeat: bool
    known: Fits = field(default_factory=dict)
    fits: list[Fit] | None = None
    """Those of the known fits that settle it, once there are enough."""

    def offer(self, known: Fits) -> bool:
        """Settle the evaluation if these fits are enough."""
        self.known = known
        self.fits = deciding(known, self.search.folds, self.candidate.bar)
        return self.fits is not None


class Search:
    """Asks whenever its window has room and tells in the order asked.

    The sequence therefore never depends on when results arrive, and a search resumes by starting
    again from its seed: the store already holds the fits for all that it recorded.
    """

    def __init__(self, plan: Plan, standing: Standing, store: Store) -> None:
        self.plan, self._standing, self._store = plan, standing, store
        self.folds = plan.subject.validation.folds
        self.evaluations = 0
        self.accuracy, self.size = NO_SCORES, NO_SIZES
        self._window: deque[Asked] = deque()
        self._parts_used: dict[bytes, int] = {}
        self._parts_paid: dict[bytes, int] = {}
        self._repeats = 0
        self._recorded_seconds = 0.0
        self._held_notes: Notes | None = None  # from a repeat, which has no trial to carry them
        self.exhausted = False
        self.finished = False
        plan.optimizer_type.load()
        self._lap = perf_counter()
        self._optimizer = plan.optimizer()
        self.seconds = perf_counter() - self._lap

    @property
    def recorded(self) -> int:
        return max(self.evaluations, self._standing.evaluations)

    def advance(self) -> list[Asked]:
        """Go as far as the known fits allow, and return the new candidates that need more."""
        self._lap = perf_counter()
        wanting = []
        while not self._is_over():
            while asked := self._ask():
                self._window.append(asked)
                if not asked.repeat and not asked.offer(self._store.fits(asked.key)):
                    wanting.append(asked)
            if not self._window:
                self.exhausted = True
                self._store.mark_exhausted(self._standing.id)
            elif self._window[0].repeat or self._window[0].fits:
                self._tell(self._window.popleft())
            else:
                self._clock()
                return wanting
        self.finished = True
        return []

    def _is_over(self) -> bool:
        if self.evaluations < self._standing.evaluations and not self.exhausted:
            return False
        return (
            self.exhausted or self.plan.budget.spent(self.evaluations, self._recorded_seconds) >= 1
        )

    def _clock(self) -> None:
        before, self._lap = self._lap, perf_counter()
        self.seconds += self._lap - before

    def _ask(self) -> Asked | None:
        subject = self.plan.subject
        most = min(self.plan.budget.evaluations or np.inf, subject.space.count)
        if (
            len(self._window) >= self.plan.options.in_flight
            or len(self._parts_used) >= most
            or self._repeats >= MOST_REPEATS
            or (candidate := self._optimizer.ask()) is None
        ):
            return None
        if candidate.params not in subject.space:
            raise EvofrontError(
                f'the optimizer "{self.plan.key.optimizer}" asked for {candidate.params}, '
                "which is outside the space"
            )
        params = subject.complete(candidate.params)
        text = json.dumps(params)
        name = hashlib.blake2b(text.encode(), digest_size=16).digest()
        repeat = name in self._parts_used
        self._repeats = self._repeats + 1 if repeat else 0
        self._parts_used.setdefault(name, 0)
        return Asked(
            self, candidate, params, text, name, subject.key(params), subject.axes(params), repeat
        )

    def _tell(self, asked: Asked) -> None:
        # A repeat gets the verdict that it had before, whatever has been fitted since.
        fits = asked.fits or leading(self._store.fits(asked.key))[: self._parts_used[asked.name]]
        outcome, tested = summarize(asked.candidate.params, asked.axes, fits, self.folds)
        notes = self._optimizer.tell(outcome)
        if asked.repeat:
            self._held_notes = notes or self._held_notes
            return
        notes, self._held_notes = notes or self._held_notes, None
        self.evaluations += 1
        self._parts_used[asked.name] = len(fits)
        paid = self._parts_paid.get(asked.key, 0)
        self._parts_paid[asked.key] = max(paid, len(fits))
        joined = self._join_front(outcome) if outcome.own else []
        self._clock()
        if self.evaluations <= self._standing.evaluations:
            self.seconds = self._replayed_seconds(asked)
        else:
            self.seconds += sum(fit.seconds for fit in fits[paid:])
            accuracy, size = outcome.own or (None, None)
            trial = Trial(
                self.evaluations,
                asked.key,
                asked.text,
                outcome.status,
                fits[-1].error,
                accuracy,
                size,
                self.seconds,
                notes,
            )
            points = [self._point(outcome, tested, i) for i in joined]
            self._store.add_trial(self._standing.id, trial, points)
        self._recorded_seconds = self.seconds

    def _replayed_seconds(self, asked: Asked) -> float:
        text, seconds = self._store.recorded(self._standing.id, self.evaluations)
        if text != asked.text:
            raise InputError(
                f"this run cannot be continued: at evaluation {self.evaluations}, "
                f'"{self.plan.key.optimizer}" once asked for {text} and now asks for '
                f"{asked.text}. Has the optimizer changed?"
            )
        return seconds

    def _join_front(self, outcome: Outcome) -> list[int]:
        """Add a curve to the front, and return those of its points that got in."""
        before = len(self.size)
        accuracy = np.concatenate([self.accuracy, outcome.accuracy])
        size = np.concatenate([self.size, outcome.size])
        best = nondominated(accuracy, size)
        self.accuracy, self.size = accuracy[best], size[best]
        return [i - before for i in best.tolist() if i >= before]

    def _point(self, outcome: Outcome, tested: Floats, i: int) -> Point:
        return Point(
            self.evaluations,
            outcome.swept_at(i),
            float(outcome.accuracy[i]),
            int(outcome.size[i]),
            float(tested[i]),
            outcome.folds[i].tolist(),
        )
