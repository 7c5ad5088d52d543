"""Running an experiment from end to end."""

import os
import re
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from evofront.errors import InputError, NoResultError, counted, listing, unknown
from evofront.spec import registry
from evofront.spec.experiment import Experiment
from evofront.spec.reader import Source, read_experiment

if TYPE_CHECKING:
    from evofront.analysis.results import Results
    from evofront.data.table import Table
    from evofront.search.coordinator import Observer
    from evofront.search.plan import Plan
    from evofront.store.manifest import Manifest

BACKENDS = ("auto", "local", "ray")


class _Silent:
    def note(self, message: str) -> None:
        pass

    def update(self, progress: object) -> None:
        pass


@dataclass(frozen=True)
class Prepared:
    """An experiment whose tables are read and can be split as it says."""

    tables: "dict[str, Table]"
    manifest: "Manifest"
    plans: "list[Plan]"


def prepare(experiment: Experiment) -> Prepared:
    # Imported only now, so that a mistake in the experiment is reported without waiting for them.
    from evofront.data.sources import load_table
    from evofront.search.plan import plan_searches
    from evofront.store.manifest import Manifest

    tables = {entry.name: load_table(entry) for entry in experiment.datasets}
    manifest = Manifest.of(experiment, tables)
    fingerprints = {name: table["fingerprint"] for name, table in manifest.tables.items()}
    return Prepared(tables, manifest, plan_searches(experiment, tables, fingerprints))


def default_folder(experiment: Experiment) -> Path:
    return Path("runs", re.sub(r"[^\w-]+", "_", experiment.name)[:100])


def run(
    experiment: Source | Experiment,
    out: str | os.PathLike[str] | None = None,
    *,
    backend: Literal["auto", "local", "ray"] = "auto",
    workers: int | None = None,
    observer: "Observer | None" = None,
) -> "Results":
    """Run an experiment, given as a YAML file's path or as a dict, or resume it.

    `out` is the run folder, by default `runs/NAME`. `backend` and `workers` change the speed and
    never the results. `observer` is told of progress through `note(message)` and
    `update(progress)`. Raises `InputError` for bad input, and `NoResultError` if every candidate
    failed.
    """
    if backend not in BACKENDS:
        raise InputError(unknown("backend", backend, BACKENDS))
    if workers is not None and (not isinstance(workers, int) or workers < 1):
        raise InputError(f"workers must be a whole number from 1 up, found {workers!r}")
    if not isinstance(experiment, Experiment):
        experiment = read_experiment(experiment)
    observer = observer or _Silent()
    prepared = prepare(experiment)
    for name in prepared.tables:
        for note in prepared.tables[name].notes:
            observer.note(f"{name}: {note}")

    from evofront.analysis.results import load
    from evofront.execution.choice import BackendChoice
    from evofront.search.coordinator import Coordinator
    from evofront.store.folder import RunFolder

    folder, tables = RunFolder(default_folder(experiment) if out is None else out), prepared.tables
    with folder.writing(prepared.manifest, tables) as store, ExitStack() as stack:
        for name in tables:
            tables[name] = _narrowed(tables[name], experiment)
        choice = BackendChoice(
            backend, workers, tables, experiment.validation, stack, observer.note
        )
        Coordinator(prepared.plans, store, observer).run(choice)
    results = load(folder.path)
    if results.front.empty:
        causes = results.trials["error"].value_counts()
        raise NoResultError(
            f"all {counted(int(causes.sum()), 'candidate')} failed: {listing(causes.index, 1)}"
        )
    return results


def _narrowed(table: "Table", experiment: Experiment) -> "Table":
    """The table in single precision, if no model or median could tell."""
    workloads = [registry.workload(entry.name) for entry in experiment.workloads]
    if any(
        w.dtype != np.float32 or (table.lacks_numbers and not w.takes_missing) for w in workloads
    ):
        return table
    return replace(table, values=table.values.astype(np.float32))
