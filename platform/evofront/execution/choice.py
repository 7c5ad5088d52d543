"""Choosing the back end, and moving to Ray once the remaining work pays for its start."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass

from evofront.data.table import Table
from evofront.errors import counted
from evofront.evaluation.evaluator import Evaluator
from evofront.execution import private_ray
from evofront.execution.backend import Backend
from evofront.execution.local import LocalBackend
from evofront.spec.experiment import Validation

RAY_SECONDS = 10.0
"""Starting and stopping Ray and its actors takes about 6 s. The rest allows for a poor forecast."""


def usable_cores() -> int:
    from joblib import cpu_count  # it knows of CPU affinity and container quotas

    return int(cpu_count())


@dataclass
class BackendChoice:
    kind: str
    workers: int | None
    tables: Mapping[str, Table]
    validation: Validation
    stack: ExitStack
    """Closes what is started here."""
    note: Callable[[str], None]

    def first(self) -> Backend:
        if self.kind == "ray":
            return self._ray()
        self._evaluator = Evaluator(self.tables, self.validation)
        self.stack.callback(self._evaluator.close)
        return LocalBackend(self._evaluator)

    def after(self, work_left: float) -> Backend | None:
        """A better back end for this many seconds of one core's work, if there is one."""
        if self.kind != "auto" or work_left < RAY_SECONDS:
            return None
        saved = work_left * (1 - 1 / (self.workers or usable_cores()))
        if saved < RAY_SECONDS:
            return None
        self._evaluator.close()
        return self._ray()

    def _ray(self) -> Backend:
        self.kind = "ray"
        workers = self.workers or usable_cores()
        home = None if private_ray.is_running() else os.environ.get("HOME")
        self.note(f"starting {counted(workers, 'Ray worker')}")
        weight = sum(table.values.nbytes + table.labels.nbytes for table in self.tables.values())
        self.stack.enter_context(private_ray.private_ray(workers, weight))
        from evofront.execution.actors import RayBackend

        backend = RayBackend(self.tables, self.validation, workers, home)
        self.stack.callback(backend.close)
        return backend
