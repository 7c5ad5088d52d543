"""From an experiment and its tables to the list of searches."""

import json
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evofront.data.splits import split
from evofront.data.table import Table
from evofront.errors import InputError
from evofront.plugin import Candidate, Optimizer, Options, Outcome, Reference, Shape, Space
from evofront.search.subject import Subject
from evofront.spec import registry
from evofront.spec.experiment import Budget, DatasetEntry, Experiment
from evofront.store.records import DEFAULT_MODEL, SearchKey


class _AskDefault(Optimizer[Options]):
    def ask(self) -> Candidate:
        return Candidate({})

    def tell(self, outcome: Outcome) -> None:
        pass


@dataclass(frozen=True, eq=False)
class Plan:
    """One search, before it starts."""

    key: SearchKey
    subject: Subject
    budget: Budget
    optimizer_type: type[Optimizer[Any]]
    options: Options

    def optimizer(self) -> Optimizer[Any]:
        # A stream for each optimizer and seed, so that adding one changes no other.
        stream = [self.key.seed, zlib.crc32(json.dumps(self.key.optimizer).encode())]
        return self.optimizer_type(
            self.subject.problem(), self.options, np.random.default_rng(stream)
        )


def _subjects(
    experiment: Experiment, dataset: DatasetEntry, table: Table, fingerprint: str
) -> Iterator[Subject]:
    workloads = [(w, registry.workload(w.name), w.to_space()) for w in experiment.workloads]
    name = dataset.name
    for seed in dataset.seeds or experiment.seeds:
        try:
            train = split(table.labels, experiment.validation, seed).train
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        counts = np.bincount(table.labels[train])
        shape = Shape(len(train), len(table.columns), len(table.classes), bool(table.texts))
        floor = experiment.bound("accuracy")
        error_bound = max(
            1 - (counts.max() / len(train) if floor is None else floor), 1 / len(train)
        )
        for entry, workload, space in workloads:
            size_bound = experiment.bound("size") or max(workload.size_bound(space, shape), 1) + 1
            yield Subject(
                name,
                fingerprint,
                entry,
                workload,
                space,
                experiment.sweep,
                experiment.validation,
                seed,
                shape,
                Reference(float(error_bound), float(size_bound)),
            )


def plan_searches(
    experiment: Experiment, tables: Mapping[str, Table], fingerprints: Mapping[str, str]
) -> list[Plan]:
    """The searches in running order: those that share folds together, default models last."""
    optimizers = [
        (entry.label, registry.optimizer(entry.name), entry.to_options())
        for entry in experiment.optimizers
    ]
    searches, defaults = [], []
    for dataset in experiment.datasets:
        name, budget = dataset.name, dataset.budget or experiment.budget
        for subject in _subjects(experiment, dataset, tables[name], fingerprints[name]):
            key = SearchKey(name, subject.entry.label, DEFAULT_MODEL, subject.seed)
            searches += [
                Plan(key._replace(optimizer=label), subject, budget, kind, options)
                for label, kind, options in optimizers
            ]
            if experiment.default_model:
                plain = replace(subject, space=Space({}), sweep=False)
                defaults.append(Plan(key, plain, Budget(evaluations=1), _AskDefault, Options()))
    return searches + defaults
