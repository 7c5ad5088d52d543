"""The fits that searches are waiting for: shared between them, batched, spread out or retried."""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from time import perf_counter

from evofront.evaluation.evaluator import Task
from evofront.evaluation.fits import Fit, Fits, leading
from evofront.execution.backend import Backend, Loss
from evofront.search.forecast import Forecast
from evofront.search.search import Asked, Search
from evofront.store.writer import Store

BATCH_SECONDS = 0.1
"""Small evaluations travel together, up to about this much work."""
SPREAD_SECONDS = 0.03
"""A candidate that costs more than this is worth spreading over idle workers."""
UNKNOWN_SECONDS = 0.25
"""The least that a candidate is taken to cost before any like it has been seen."""
MOST_CRASHES = 2
"""How often one fit may crash a worker, while alone on it, before it counts as failed."""


@dataclass(eq=False)
class _Job:
    """The fits of one candidate."""

    waiting: list[Asked]
    known: dict[int, Fit]
    tasks: int = 0
    seconds: float = 0.0
    is_suspect: bool = False
    """Once a worker has died on it, it runs alone and a fit at a time, to show who is to blame."""
    alone: Task | None = None
    crashes: int = 0

    @property
    def timeout(self) -> float | None:
        return self.waiting[0].search.plan.budget.timeout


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
        else:
            job = self._jobs[asked.key] = _Job([asked], dict(asked.known))
            self._queue.append(self._next_task(job))

    def _next_task(self, job: _Job) -> Task:
        asked = job.waiting[0]
        subject, bar = asked.search.plan.subject, asked.candidate.bar
        parts = tuple(part for part in range(subject.folds + 1) if part not in job.known)
        task = Task(
            subject.dataset,
            subject.split_seed,
            subject.label,
            asked.params,
            asked.axes,
            parts[:1] if job.is_suspect else parts,
            dict(job.known) if bar else {},
            bar,
            job.timeout and job.timeout - job.seconds,
        )
        job.alone = task if job.is_suspect else None
        return self._own(task, job)

    def _own(self, task: Task, job: _Job) -> Task:
        self._owner[task] = job
        job.tasks += 1
        return task

    def _cost(self, task: Task) -> float:
        """Infinite for one that no other may join or follow."""
        job = self._owner[task]
        if job.is_suspect:
            return math.inf
        plan = job.waiting[0].search.plan
        if (whole := self.forecast.cost(plan)) is None:
            return max(UNKNOWN_SECONDS, plan.subject.shape.rows * plan.subject.shape.columns / 2e5)
        return whole * len(task.parts) / (plan.subject.folds + 1)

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
            while (
                len(batch) < most
                and batch[0].seconds is self._queue[0].seconds is None
                and seconds + (cost := self._cost(self._queue[0])) <= BATCH_SECONDS
            ):
                seconds += cost
                batch.append(self._queue.popleft())
            backend.submit(batch, seconds)

    def _spread(self, backend: Backend) -> None:
        """Give the next candidate's parts to several workers, if some would otherwise be idle.

        Parts beyond a bar may then be fitted in vain, but the verdict is the same.
        """
        task = self._queue[0]
        if len(task.parts) == 1 or task.seconds is not None or len(self._queue) >= backend.workers:
            return
        if (not task.bar or len(self._queue) < backend.idle) and self._cost(task) > SPREAD_SECONDS:
            job = self._owner.pop(self._queue.popleft())
            job.tasks -= 1
            for part in reversed(task.parts):
                self._queue.appendleft(
                    self._own(replace(task, parts=(part,), known={}, bar=None), job)
                )

    def receive(self, task: Task, result: Fits | Loss) -> list[Search]:
        """Record how a task ended, and return the searches that can now go on."""
        began, job = perf_counter(), self._owner[task]
        first = job.waiting[0]
        if isinstance(result, Loss):
            fresh = self._blame(job, task, result)
        else:
            fresh, job.crashes = result, 0
        if fresh:
            seconds = sum(fit.seconds for fit in fresh.values())
            job.known |= fresh
            job.seconds += seconds
            self.store.put_fits(first.key, job.known)
            self.forecast.learn(first.search.plan, seconds, evaluations=job.tasks == 1)
        settled = self._finish(task)
        first.search.seconds += perf_counter() - began
        return settled

    def _blame(self, job: _Job, task: Task, loss: Loss) -> Fits:
        if loss is Loss.TIMEOUT:
            return {task.parts[0]: Fit.timeout(job.timeout or 0, task.seconds or 0)}
        if loss is Loss.CRASH:
            job.is_suspect = True
            job.crashes += task is job.alone
            if job.crashes >= MOST_CRASHES:
                return {
                    task.parts[0]: Fit.failure("the fit crashed its worker, or ran out of memory")
                }
        return {}

    def _finish(self, task: Task) -> list[Search]:
        job = self._owner.pop(task)
        job.tasks -= 1
        if job.tasks:
            return []
        key, timeout = job.waiting[0].key, job.timeout
        wanted = [asked for asked in job.waiting if not asked.search.finished]
        job.waiting = [asked for asked in wanted if not asked.offer(job.known)]
        if job.waiting and timeout is not None and job.seconds >= timeout:
            job.known[len(leading(job.known))] = Fit.timeout(timeout, 0)
            self.store.put_fits(key, job.known)
            job.waiting = [asked for asked in job.waiting if not asked.offer(job.known)]
        if job.waiting:
            self._queue.appendleft(self._next_task(job))
        else:
            del self._jobs[key]
        return [asked.search for asked in wanted if asked.fits]
