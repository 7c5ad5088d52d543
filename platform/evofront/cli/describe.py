"""What `check` and `list` print."""

import inspect
import json
from typing import Any

import numpy as np

from evofront.cli.terminal import show
from evofront.errors import InputError, counted, listing, unknown
from evofront.runner import default_folder, prepare
from evofront.spec import registry
from evofront.spec.catalogue import BUNDLED, CATALOGUE
from evofront.spec.experiment import Budget, Experiment
from evofront.spec.reader import to_yaml


def _limits(budget: Budget) -> str:
    limits = [
        counted(budget.evaluations, "evaluation") if budget.evaluations else "",
        f"{budget.seconds:g} seconds" if budget.seconds else "",
    ]
    return " or ".join(filter(None, limits))


def print_check(experiment: Experiment) -> None:
    prepared = prepare(experiment)
    for entry in experiment.datasets:
        name, table = entry.name, prepared.tables[entry.name]
        shape = f"{counted(len(table.labels), 'row')}, {counted(len(table.columns), 'feature')}"
        counts = zip(table.classes, np.bincount(table.labels), strict=True)
        show(f"{name}: {shape}", "bold")
        classes = listing(f"{label} ({count:,})" for label, count in counts)
        show(f'  target "{table.target}", {len(table.classes)} classes: {classes}')
        for kind, columns in (("number", table.numbers), ("text", table.texts)):
            if columns:
                names = listing(table.columns[i] for i in columns)
                show(f"  {counted(len(columns), f'{kind} column')}: {names}")
        if missing := int(np.isnan(table.values).sum()):
            show(f"  {counted(missing, 'missing cell')}")
        for note in table.notes:
            show(f"  {note}")
        if entry.seeds or entry.budget:
            seeds = listing(entry.seeds or experiment.seeds, 20)
            show(f"  seeds {seeds}, up to {_limits(entry.budget or experiment.budget)}")
    validation = experiment.validation
    searches = counted(experiment.search_count, "search", "searches")
    show(f"{searches} of up to {_limits(experiment.budget)}", "bold")
    for workload in experiment.workloads:
        show(f"  workload {workload.label}: {listing(workload.space, 20) or 'no parameters'}")
    show(f"  optimizers: {listing((entry.label for entry in experiment.optimizers), 20)}")
    show(f"  seeds: {listing(experiment.seeds, 20)}")
    tested = f"{validation.test * 100:g}% of rows held out" if validation.test else "no test rows"
    show(f"  {validation.folds} folds, {tested}, sweep {'on' if experiment.sweep else 'off'}")
    show(f"  default run folder: {default_folder(experiment)}")


def _headline(plugin: Any) -> str:
    return (inspect.getdoc(plugin) or "").partition("\n")[0]


def _dataset(name: str) -> str:
    listed = CATALOGUE[name]
    source = f"OpenML {listed.openml}" if listed.openml else "EVOFRONT_DATA only"
    shape = f"{listed.rows:,} x {listed.features}, {listed.classes} classes"
    return f"{shape} ({'bundled' if name in BUNDLED else source})"


def print_catalogue() -> None:
    loaders: dict[registry.Kind, Any] = {
        "optimizer": registry.optimizer,
        "workload": registry.workload,
    }
    for kind, load in loaders.items():
        show(f"{kind}s", "bold")
        for name in registry.installed(kind):
            try:
                text = _headline(load(name))
            except InputError as error:
                text = str(error)
            show(f"  {name:<14} {text}")
    show("data sets", "bold")
    for name in CATALOGUE:
        show(f"  {name:<24} {_dataset(name)}")


def print_entry(name: str) -> None:
    """Print a plugin or data set as YAML, ready to paste into an experiment."""
    if name in registry.installed("optimizer"):
        optimizer = registry.optimizer(name)
        show(f"# {_headline(optimizer)}\nname: {name}")
        fields = optimizer.options_type.model_fields
        for option, value in optimizer.options_type.model_validate({}).model_dump().items():
            line = f"{option}: {json.dumps(value)}"
            show(f"{line:<24} # {fields[option].description or ''}")
    elif name in registry.installed("workload"):
        workload = registry.workload(name)
        show(f"# {_headline(workload)}")
        show(to_yaml({"name": name, "space": dict(workload.space)}).strip())
        others = [parameter for parameter in workload.defaults if parameter not in workload.space]
        show(f"# Other parameters: {', '.join(others)}")
    elif name in CATALOGUE:
        show(f"# {_dataset(name)}. Credit: {CATALOGUE[name].credit}\nname: {name}")
    else:
        names = [*registry.installed("optimizer"), *registry.installed("workload"), *CATALOGUE]
        raise InputError(unknown("name", name, names))
