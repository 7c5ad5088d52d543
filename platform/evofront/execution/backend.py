"""What the search loop needs from a place where fits run."""

from collections.abc import Sequence
from typing import Protocol

from evofront.evaluation.evaluator import Task
from evofront.evaluation.fits import Fits


class Backend(Protocol):
    workers: int
    description: str
    is_remote: bool
    """Whether sending costs enough to make batches worthwhile."""

    @property
    def idle(self) -> int: ...

    def has_room(self) -> bool: ...

    def submit(self, batch: Sequence[Task], seconds: float) -> None:
        """Take tasks that are expected to last `seconds` in all."""

    def collect(self, timeout: float) -> list[tuple[Task, Fits]]:
        """The tasks that have ended, with their fits."""
