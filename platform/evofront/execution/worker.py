"""What runs inside a Ray actor. It keeps its folds between tasks."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import ray

from evofront import versions
from evofront.evaluation.evaluator import Task
from evofront.evaluation.fits import Fit
from evofront.execution.parcel import Parcel


class Worker:
    def start(
        self,
        parcel: Parcel,
        tables: Mapping[str, Any],
        home: str | None,
        libraries: list[str] | None,
    ) -> tuple[str, dict[str, str] | None]:
        """Answers with its node, and with what is installed there if `libraries` asks."""
        if home:
            os.environ["HOME"] = home  # a private Ray has a stand-in
        self._evaluator = parcel.evaluator(lambda name: ray.get(tables[name]))
        found = None if libraries is None else versions.on_this_node(libraries)
        return ray.get_runtime_context().get_node_id(), found

    def prepare(self, dataset: str, seed: int, workload: str) -> None:
        self._evaluator.prepare(dataset, seed, workload)

    def evaluate(self, batch: Sequence[Task], _after: object) -> list[dict[int, Fit]]:
        """`_after` may be an earlier answer, which Ray delivers before it sends this call."""
        return [self._evaluator.evaluate(task) for task in batch]
