"""The evaluator: the one piece of code that fits models, wherever it runs."""

import re
import time
import warnings
from collections import OrderedDict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import sklearn
from threadpoolctl import threadpool_limits

from evofront.data.splits import Splits, split
from evofront.data.table import Table
from evofront.evaluation.fits import Fit, Fits, ends_at, leading
from evofront.evaluation.folds import TableFold
from evofront.plugin import Axes, Bar, Params, Workload
from evofront.spec import registry
from evofront.spec.experiment import Validation

FOLD_BYTES = 2**30
"""The folds of earlier tables and seeds are dropped once all kept folds weigh this much."""
MOST_KEPT = 8


@dataclass(frozen=True, eq=False)
class Task:
    dataset: str
    seed: int
    workload: str
    params: Params
    axes: Axes
    parts: tuple[int, ...]
    """The parts to fit, in order."""
    known: Fits
    """Earlier fits, which the bar needs to see."""
    bar: Bar | None


def _cause(error: Exception) -> str:
    """The message without the time of day and the addresses, which would differ between runs."""
    message = re.sub(r"^\[[\d:]+\] \S+: |\nStack trace:.*", "", str(error), flags=re.DOTALL)
    return f"{type(error).__name__}: {message.strip()[:1000]}"


class Evaluator:
    def __init__(self, tables: Mapping[str, Table], validation: Validation) -> None:
        self._tables = tables
        self._validation = validation
        self._workloads: dict[str, Workload] = {}
        self._folds: OrderedDict[Hashable, dict[int, TableFold]] = OrderedDict()
        self._splits = lru_cache(MOST_KEPT)(self._split)
        self._limits: list[threadpool_limits] = []

    def load(self, name: str) -> Workload:
        """Import a workload's library, and hold it to one thread."""
        if name not in self._workloads:
            self._workloads[name] = registry.workload(name)
            self._workloads[name].estimator()
            self._limits.append(threadpool_limits(1))
        return self._workloads[name]

    def close(self) -> None:
        self._folds.clear()
        while self._limits:
            self._limits.pop().restore_original_limits()

    def evaluate(self, task: Task) -> dict[int, Fit]:
        """Fit the task's parts, until one fails or the candidate falls under its bar."""
        workload = self.load(task.workload)
        fresh: dict[int, Fit] = {}
        self._splits(task.dataset, task.seed)  # shared by all searches, so on no one's clock
        lap = time.perf_counter()
        with warnings.catch_warnings(action="ignore"):
            for part in task.parts:
                # The first fit has checked the params for those that follow.
                with sklearn.config_context(skip_parameter_validation=bool(fresh)):
                    fit = self._fit(workload, task, part)
                # From lap to lap, so that the parts' seconds leave nothing out.
                before, lap = lap, time.perf_counter()
                fresh[part] = replace(fit, seconds=lap - before)
                so_far = leading({**task.known, **fresh})[: part + 1] if task.bar else [fit]
                if ends_at(so_far, self._validation.folds, task.bar):
                    break
        return fresh

    def _fit(self, workload: Workload, task: Task, part: int) -> Fit:
        fold = self._fold(workload, task, part)
        try:
            sweep = workload.sweep(task.params, task.axes, fold)
        except Exception as error:
            return Fit.failure(_cause(error))
        finally:
            fold.release()
        rows = len(fold.y_held)
        accuracy = sweep.hits.ravel() / rows if rows else np.full(sweep.hits.size, np.nan)
        return Fit(accuracy, sweep.size.ravel().astype(np.int64))

    def _split(self, dataset: str, seed: int) -> Splits:
        return split(self._tables[dataset].labels, self._validation, seed)

    def _fold(self, workload: Workload, task: Task, part: int) -> TableFold:
        table = self._tables[task.dataset]
        imputes = table.lacks_numbers and not workload.takes_missing
        key = (task.dataset, task.seed, imputes, np.dtype(workload.dtype).name)
        folds = self._folds.setdefault(key, {})
        self._folds.move_to_end(key)
        if part not in folds:
            while len(self._folds) > 1 and self._is_full():
                self._folds.popitem(last=False)
            rows = self._splits(task.dataset, task.seed).rows(part)
            folds[part] = TableFold(table, *rows, workload)
        return folds[part]

    def _is_full(self) -> bool:
        weight = sum(fold.nbytes for folds in self._folds.values() for fold in folds.values())
        return weight > FOLD_BYTES or len(self._folds) > MOST_KEPT
