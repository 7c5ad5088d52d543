"""Fitting in this process, one task at a time."""

from collections.abc import Sequence

from evofront.evaluation.evaluator import Evaluator, Task
from evofront.evaluation.fits import Fits


class LocalBackend:
    workers = 1
    description = "in process"
    is_remote = False

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._batch: Sequence[Task] = ()

    @property
    def idle(self) -> int:
        return 0 if self._batch else 1

    def has_room(self) -> bool:
        return not self._batch

    def submit(self, batch: Sequence[Task], seconds: float) -> None:
        self._batch = batch

    def collect(self, timeout: float) -> list[tuple[Task, Fits]]:
        batch, self._batch = self._batch, ()
        return [(task, self._evaluator.evaluate(task)) for task in batch]
