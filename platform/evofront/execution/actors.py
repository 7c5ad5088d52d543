"""Fitting in long-lived Ray actors, which keep their folds between tasks."""

import os
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import ray
from ray.exceptions import OutOfMemoryError, RayActorError, RayTaskError

from evofront.data.table import Table
from evofront.errors import EvofrontError, counted
from evofront.evaluation.evaluator import Evaluator, Task
from evofront.evaluation.fits import Fit, Fits
from evofront.spec.experiment import Validation

SHORT_SECONDS = 0.25
"""An actor is handed its next batch early only behind one that should end this soon."""
MOST_CRASHES = 2
"""How often a task may crash a worker, while alone on it, before it counts as failed."""
MOST_FAILED_STARTS = 3


class Worker:
    def __init__(self, tables: Mapping[str, Any], validation: Validation, home: str | None) -> None:
        if home:
            os.environ["HOME"] = home  # a private Ray has a stand-in
        self._evaluator = Evaluator(_Shared(tables), validation)

    def start(self) -> None:
        """Answers once the worker is up."""

    def evaluate(self, batch: Sequence[Task]) -> list[dict[int, Fit]]:
        return [self._evaluator.evaluate(task) for task in batch]


class _Shared(dict[str, Table]):
    """Tables that are mapped from the object store when first used."""

    def __init__(self, references: Mapping[str, Any]) -> None:
        self._references = references

    def __missing__(self, name: str) -> Table:
        self[name] = ray.get(self._references[name])
        return self[name]


@dataclass(eq=False)
class _Actor:
    handle: Any
    calls: deque[tuple[Any, Sequence[Task], float]] = field(default_factory=deque)
    """Each call's reference, batch and expected seconds, oldest first."""


class RayBackend:
    is_remote = True

    def __init__(
        self, tables: Mapping[str, Table], validation: Validation, workers: int, home: str | None
    ) -> None:
        self.workers = workers
        self.description = counted(workers, "Ray worker")
        references = {name: ray.put(table) for name, table in tables.items()}
        self._arguments = references, validation, home
        self._type: Any = ray.remote(num_cpus=1)(Worker)
        self._actors = [self._start() for _ in range(workers)]
        self._retries: deque[Task] = deque()
        self._crashes: dict[Task, int] = {}
        self._failed_starts = 0

    def _start(self) -> _Actor:
        # It gets no work until it has answered, so none waits on an actor that cannot be placed.
        handle = self._type.remote(*self._arguments)
        return _Actor(handle, deque([(handle.start.remote(), (), float("inf"))]))

    def close(self) -> None:
        for actor in self._actors:
            ray.kill(actor.handle)

    @property
    def idle(self) -> int:
        return sum(not actor.calls for actor in self._actors)

    def _free(self) -> _Actor | None:
        def load(actor: _Actor) -> float:
            return actor.calls[0][2] if len(actor.calls) == 1 else len(actor.calls) * SHORT_SECONDS

        actor = min(self._actors, key=load)
        return actor if load(actor) < SHORT_SECONDS else None

    def has_room(self) -> bool:
        return not self._retries and self._free() is not None

    def submit(self, batch: Sequence[Task], seconds: float) -> None:
        actor = self._free()
        assert actor is not None
        actor.calls.append((actor.handle.evaluate.remote(batch), batch, seconds))

    def collect(self, timeout: float) -> list[tuple[Task, Fits]]:
        while self._retries and self.idle:
            self.submit([self._retries.popleft()], float("inf"))
        oldest = {actor.calls[0][0]: actor for actor in self._actors if actor.calls}
        ended: list[tuple[Task, Fits]] = []
        for reference in ray.wait(list(oldest), timeout=timeout)[0]:
            actor = oldest[reference]
            try:
                ended += zip(actor.calls[0][1], ray.get(reference) or (), strict=True)
                actor.calls.popleft()
            except (RayActorError, OutOfMemoryError) as error:
                ended += self._replace(actor, error)
            except RayTaskError as error:
                raise EvofrontError(f"a worker could not evaluate: {error.cause!r}") from error
        return ended

    def _replace(self, actor: _Actor, error: Exception) -> list[tuple[Task, Fits]]:
        """Start another actor, and try each lost task again alone, so that none blames another."""
        ray.kill(actor.handle)
        self._actors[self._actors.index(actor)] = self._start()
        lost = [task for _, batch, _ in actor.calls for task in batch]
        if not lost:
            self._failed_starts += 1
            if self._failed_starts >= MOST_FAILED_STARTS * self.workers:
                raise EvofrontError(f"Ray's workers do not start. Try --backend local. ({error})")
        elif len(lost) == 1:
            task = lost[0]
            self._crashes[task] = self._crashes.get(task, 0) + 1
            if self._crashes[task] > MOST_CRASHES:
                cause = "the fit crashed its worker, or ran out of memory"
                return [(task, {task.parts[0]: Fit.failure(cause)})]
        self._retries += lost
        return []
