"""The fits that searches are waiting for: shared between them, batched or spread out."""

from collections import deque
from dataclasses import dataclass, field, replace
from time import perf_counter

from evofront.evaluation.evaluator import Task
from evofront.evaluation.fits import Fit, Fits
from evofront.execution.backend import Backend
from evofront.search.forecast import Forecast
from evofront.search.search import Asked, Search
from evofront.store.writer import Store

BATCH_SECONDS = 0.1
"""Small evaluations travel together, up to about this much work."""
SPREAD_SECONDS = 0.03
"""A candidate that costs more than this is worth spreading over idle workers."""


@dataclass(eq=False)
class _Job:
    waiting: list[Asked]
    known: dict[int, Fit]
    tasks: int = 0


@dataclass
class Jobs:
    store: Store
    forecast: Forecast
    _jobs: dict[bytes, _Job] = field(default_factory=dict)
    _queue: deque[Task] = field(default_factory=deque)
    _owner: dict[Task, _Job] = field(default_factory=dict)

    def __len__(self) -> int:
        """How many tasks have not been sent yet."""
        return len(self._queue)

    def add(self, asked: Asked) -> None:
        if asked.key in self._jobs:
            self._jobs[asked.key].waiting.append(asked)
            return
        known = asked.known
        job = self._jobs[asked.key] = _Job([asked], dict(known))
        subject = asked.search.plan.subject
        parts = tuple(part for part in range(asked.search.folds + 1) if part not in known)
        bar = asked.candidate.bar
        task = Task(
            subject.dataset,
            subject.split_seed,
            subject.entry.name,
            asked.params,
            asked.axes,
            parts,
            known if bar else {},
            bar,
        )
        self._queue.append(self._own(task, job))

    def _own(self, task: Task, job: _Job) -> Task:
        self._owner[task] = job
        job.tasks += 1
        return task

    def _cost(self, task: Task) -> float:
        search = self._owner[task].waiting[0].search
        whole = self.forecast.cost(search.plan)
        return BATCH_SECONDS * 10 if whole is None else whole * len(task.parts) / (search.folds + 1)

    def send(self, backend: Backend) -> None:
        while self._queue and backend.has_room():
            if all(asked.search.finished for asked in self._owner[self._queue[0]].waiting):
                self._finish(self._queue.popleft())  # a budget in seconds has run out
                continue
            if backend.workers > 1:
                self._spread(backend)
            batch = [self._queue.popleft()]
            seconds = self._cost(batch[0])
            # Half an even share, so that the batches shrink as the queue runs out.
            most = len(self._queue) // (2 * backend.workers) if backend.is_remote else 0
            while len(batch) < most and seconds + self._cost(self._queue[0]) <= BATCH_SECONDS:
                seconds += self._cost(self._queue[0])
                batch.append(self._queue.popleft())
            backend.submit(batch, seconds)

    def _spread(self, backend: Backend) -> None:
        """Give the next candidate's parts to several workers, if some would otherwise be idle.

        Parts beyond a bar may then be fitted in vain, but the verdict is the same.
        """
        task = self._queue[0]
        needed = backend.idle if task.bar else backend.workers
        if len(task.parts) > 1 and len(self._queue) < needed and self._cost(task) > SPREAD_SECONDS:
            job = self._owner.pop(self._queue.popleft())
            job.tasks -= 1
            for part in reversed(task.parts):
                self._queue.appendleft(
                    self._own(replace(task, parts=(part,), known={}, bar=None), job)
                )

    def receive(self, task: Task, fresh: Fits) -> list[Search]:
        """Record a task's fits, and return the searches that can now go on."""
        began = perf_counter()
        job = self._owner[task]
        first = job.waiting[0]
        job.known |= fresh
        self.store.put_fits(first.key, job.known)
        seconds = sum(fit.seconds for fit in fresh.values())
        self.forecast.learn(first.search.plan, seconds, evaluations=job.tasks == 1)
        settled = self._finish(task)
        first.search.seconds += perf_counter() - began
        return settled

    def _finish(self, task: Task) -> list[Search]:
        job = self._owner.pop(task)
        job.tasks -= 1
        if job.tasks:
            return []
        del self._jobs[job.waiting[0].key]
        settled = []
        for asked in job.waiting:
            if asked.search.finished:
                continue
            if asked.offer(job.known):
                settled.append(asked.search)
            else:
                self.add(asked)
        return settled
