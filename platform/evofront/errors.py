"""The errors that reach users without a traceback, and the wording that they share."""

import difflib
import sys
import traceback
from collections.abc import Iterable
from pathlib import Path

BUILT_IN = ("evofront", "evofront_optimizers", "evofront_workloads")
_HOME = f"{Path(__file__).parent}/"


class EvofrontError(Exception):
    """A problem whose message says all that the user needs."""

    exit_code = 1


class InputError(EvofrontError, ValueError):
    """A mistake in an experiment, a table, a run folder or an argument."""

    exit_code = 2


class PluginError(InputError):
    """A plugin whose own code raised."""

    def __init__(self, kind: str, name: str, error: BaseException) -> None:
        cause = error if isinstance(error, EvofrontError) else f"{type(error).__name__}: {error}"
        source = error.__cause__ if isinstance(error, EvofrontError) else error
        frames = traceback.extract_tb(source.__traceback__) if source else []
        own = [
            frame
            for frame in frames
            if not frame.filename.startswith((_HOME, "<", sys.prefix, sys.base_prefix))
            and Path(frame.filename).parent.name not in BUILT_IN[1:]
        ]
        place = f" (line {own[-1].lineno}, in {own[-1].name})" if own else ""
        self.plugin = f'the {kind} "{name}"'
        super().__init__(f"{self.plugin} is broken: {cause}{place}")


class NoResultError(EvofrontError):
    """A run in which no candidate could be scored, or none met the constraints."""


def unknown(kind: str, found: object, valid: Iterable[str]) -> str:
    """Say that a name is unknown, and offer the nearest valid one or else list them."""
    names = {name.lower(): name for name in valid}
    begun = [name for name in names if len(str(found)) > 2 and name.startswith(str(found).lower())]
    if near := difflib.get_close_matches(
        str(found).lower(), begun or names, 1, 0 if begun else 0.6
    ):
        return f'unknown {kind} "{found}". Did you mean "{names[near[0]]}"?'
    return f'unknown {kind} "{found}". Choose from: {listing(names.values(), 25)}.'


def listing(items: Iterable[object], most: int = 8) -> str:
    """Join items with commas, cutting a long list short."""
    words = [str(item) for item in items]
    rest = f" and {len(words) - most} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
