"""Which workload knows a user's estimator, and what the user has set on it."""

import sys
from collections.abc import Mapping
from typing import Any

from evofront.errors import InputError
from evofront.plugin import Workload
from evofront.spec import registry

_WITHOUT_EFFECT = ("n_jobs", "verbose", "verbosity")


def family_of(estimator: Any, regression: bool) -> Workload | None:
    for name in sorted(registry.installed("workload"), key=lambda name: name != "cart"):
        try:
            kind = registry.plugin_type("workload", name)
            if kind.options_type.model_fields or not set(kind.libraries) <= sys.modules.keys():
                continue
            workload = registry.workload(name, regression)
            if type(workload.estimator()) is type(estimator):
                return workload
        except InputError:
            continue  # it is broken, or for the other task
    return None


def is_plain(value: Any) -> bool:
    return isinstance(value, bool | int | float | str | None)


def settings(estimator: Any, family: Workload) -> dict[str, Any]:
    """Where the estimator differs from the family's own."""
    plain, found = family.estimator().get_params(), {}
    for name, value in estimator.get_params().items():
        is_same = type(value) is type(plain.get(name)) and (
            hasattr(value, "get_params") or repr(value) == repr(plain.get(name))
        )
        if not (is_same or name in _WITHOUT_EFFECT):
            found[name] = value
    return found


def default_space(family: Workload, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """The family's space, without what the user has set. A size that is set is the largest."""
    space = {}
    for name, domain in family.space.items():
        needs = domain.get("when", {}) if isinstance(domain, dict) else {}
        if name not in chosen:
            if settled := needs.keys() & chosen.keys():
                if not all(
                    chosen[own] == needs[own] or chosen[own] in needs[own] for own in settled
                ):
                    continue
                domain = {**domain, "when": {}}
            space[name] = domain
        elif name in family.sizing and type(most := chosen[name]) is int and most >= domain["low"]:
            space[name] = {**domain, "high": most}
    return space
