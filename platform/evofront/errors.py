"""The errors that reach users without a traceback, and the wording that they share."""

import difflib
from collections.abc import Iterable


class EvofrontError(Exception):
    """A problem whose message says all that the user needs."""

    exit_code = 1


class InputError(EvofrontError, ValueError):
    """A mistake in an experiment, a table, a run folder or an argument."""

    exit_code = 2


class NoResultError(EvofrontError):
    """A run in which no candidate could be scored."""


def unknown(kind: str, found: object, valid: Iterable[str]) -> str:
    """Say that a name is unknown, and offer the nearest valid one or else list them."""
    names = {name.lower(): name for name in valid}
    if near := difflib.get_close_matches(str(found).lower(), names, n=1):
        return f'unknown {kind} "{found}". Did you mean "{names[near[0]]}"?'
    return f'unknown {kind} "{found}". Choose from: {listing(names.values(), 25)}.'


def listing(items: Iterable[object], most: int = 8) -> str:
    """Join items with commas, cutting a long list short."""
    words = [str(item) for item in items]
    rest = f" and {len(words) - most} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
