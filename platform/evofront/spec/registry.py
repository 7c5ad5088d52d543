"""Finding plugins through their entry points."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from evofront.errors import InputError, unknown
from evofront.plugin import Optimizer, Workload

Kind = Literal["optimizer", "workload"]


@cache
def installed(kind: Kind) -> dict[str, EntryPoint]:
    return {point.name: point for point in sorted(entry_points(group=f"evofront.{kind}s"))}


def _load(kind: Kind, name: str) -> Any:
    if name not in installed(kind):
        raise InputError(unknown(kind, name, installed(kind)))
    try:
        return installed(kind)[name].load()
    except Exception as error:
        raise InputError(f'the {kind} "{name}" cannot be loaded: {error!r}') from error


def optimizer(name: str) -> type[Optimizer[Any]]:
    found: type[Optimizer[Any]] = _load("optimizer", name)
    return found


def workload(name: str) -> Workload:
    found: Workload = _load("workload", name)()
    return found
