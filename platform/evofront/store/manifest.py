"""What a run was made from, and whether another experiment may continue it."""

import platform
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from evofront.data.preprocessing import IMPUTE, ONE_HOT
from evofront.data.splits import count_test_rows
from evofront.data.table import Table
from evofront.spec import registry
from evofront.spec.experiment import Experiment

LIBRARIES = ("evofront", "numpy", "scipy", "scikit-learn")


@dataclass(frozen=True)
class Manifest:
    """Plain data, so that a run opens whatever plugins and libraries are installed."""

    experiment: dict[str, Any]
    versions: dict[str, str]
    tables: dict[str, dict[str, Any]]
    preprocessing: dict[str, Any]

    @classmethod
    def of(cls, experiment: Experiment, tables: Mapping[str, Table]) -> "Manifest":
        workloads = {entry.label: registry.workload(entry.name) for entry in experiment.workloads}
        libraries = {
            *LIBRARIES,
            *(name for workload in workloads.values() for name in workload.libraries),
            *(name for o in experiment.optimizers for name in registry.optimizer(o.name).libraries),
        }
        versions = {
            "python": f"{sys.version_info.major}.{sys.version_info.minor}",
            "architecture": platform.machine(),
            **{name: version(name) for name in sorted(libraries)},
        }
        described = {
            name: {
                "fingerprint": table.fingerprint(),
                "rows": len(table.labels),
                "test_rows": count_test_rows(table.labels, experiment.validation),
                "features": len(table.columns),
                "target": table.target,
                "classes": table.classes,
            }
            for name, table in tables.items()
        }
        preprocessing = {
            "OneHotEncoder": ONE_HOT,
            "SimpleImputer": IMPUTE,
            "impute_for": {label: not own.takes_missing for label, own in workloads.items()},
        }
        return cls(experiment.resolved(), versions, described, preprocessing)

    def conflicts(self, new: "Manifest") -> Iterator[str]:
        """Each way in which results under `new` would not belong with those under this."""
        yield from _changes("", self.versions, new.versions, shared_only=True)
        for name in sorted(self.tables.keys() & new.tables.keys()):
            if self.tables[name]["fingerprint"] != new.tables[name]["fingerprint"]:
                yield f'the data of "{name}" has changed'
        for key in ("validation", "sweep"):
            yield from _changes(key, self.experiment[key], new.experiment[key])
        for key in ("objectives", "workloads", "optimizers"):
            yield from _changes(key, self.entries(key), new.entries(key), shared_only=True)

    def entries(self, key: str) -> dict[str, Any]:
        """One of the experiment's lists, by what results call each entry."""
        return {entry.get("label", entry["name"]): entry for entry in self.experiment[key]}

    def setting(self, dataset: str, key: str) -> Any:
        """A data set's own `seeds` or `budget`, or else the experiment's."""
        entries = (own for own in self.experiment["datasets"] if own["name"] == dataset)
        return next((own.get(key) for own in entries), None) or self.experiment[key]


def _changes(path: str, was: Any, now: Any, *, shared_only: bool = False) -> Iterator[str]:
    if isinstance(was, dict) and isinstance(now, dict):
        for key in sorted(was.keys() & now.keys() if shared_only else was.keys() | now.keys()):
            yield from _changes(f"{path}.{key}".lstrip("."), was.get(key), now.get(key))
    elif repr(was) != repr(now):
        before, after = ("not set" if value is None else value for value in (was, now))
        yield f"{path} was {before}, and is now {after}"
