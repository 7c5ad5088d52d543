"""What the store keeps about a search."""

from dataclasses import dataclass
from typing import NamedTuple

from evofront.plugin import Notes, Params


class SearchKey(NamedTuple):
    dataset: str
    workload: str
    optimizer: str
    seed: int


SEARCH = list(SearchKey._fields)

DEFAULT_MODEL = ""
"""Stands for the optimizer in the one-candidate search that scores the library's default."""


@dataclass(frozen=True)
class Standing:
    """How far a search has come."""

    id: int
    evaluations: int = 0
    seconds: float = 0.0
    seconds_before_last: float = 0.0
    exhausted: bool = False
    """Whether it ended before its budget, having nothing new to ask."""


class Trial(NamedTuple):
    evaluation: int
    fit: bytes
    """The key of the candidate's fits."""
    params: str
    """As JSON."""
    status: str
    error: str | None
    accuracy: float | None
    size: int | None
    seconds: float
    notes: Notes | None


class Point(NamedTuple):
    """A point that joined the search's front, whether or not it has been beaten since."""

    evaluation: int
    settings: Params
    """Where the point differs from its trial's params: the swept values."""
    accuracy: float
    size: int
    test_accuracy: float
    folds: list[float]
