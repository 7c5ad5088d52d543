"""What a workload is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, TypeVar

import numpy as np

from evofront.plugin.space import Floats, Ints, Params, Space

T = TypeVar("T")

Axes = Mapping[str, Ints]
"""For each swept parameter its rising values, the last being the candidate's own."""


@dataclass(frozen=True)
class Shape:
    """The training rows of a table, before preprocessing."""

    rows: int
    features: int
    classes: int
    encoded: bool
    """Whether text columns make the number of features differ from fold to fold."""


class Fold(Protocol):
    """Preprocessed rows to fit on and rows to score on. Treat the arrays as read-only."""

    @property
    def X(self) -> Floats: ...

    @property
    def y(self) -> Ints:
        """Labels from 0 to K - 1, each of them present."""

    @property
    def X_held(self) -> Floats: ...

    @property
    def y_held(self) -> Ints:
        """Labels in the same coding, and -1 for a class that `y` lacks."""

    def keep(self, key: Hashable, build: Callable[[], T]) -> T:
        """Build something from this fold once, for all the candidates that use it."""


@dataclass(frozen=True)
class Sweep:
    """What one fit yields, with an entry for each combination of the axes, in their order."""

    hits: Ints
    """Held rows that are predicted correctly."""
    size: Ints


class Workload(ABC):
    """A model family: its space, its library estimator and the measure of its size.

    `estimator`, `size` and `size_bound` are all that is needed. Import heavy libraries inside
    methods, since the class is loaded to check experiment files.
    """

    space: ClassVar[Mapping[str, Any]]
    """The default space, written as in an experiment file."""
    defaults: ClassVar[Params]
    """Each parameter that a space may name, with the library's default."""
    fixed: ClassVar[Params] = {"random_state": 0}
    """Part of every candidate's params, unless its space says otherwise."""
    sizing: ClassVar[Mapping[str, float]] = {}
    """The parameters that chiefly set the size, and the ratio between a sweep's stops on each."""
    smallest: ClassVar[Mapping[str, int]] = {}
    """The least value that the library accepts for each of them, where that is not 1."""
    takes_missing: ClassVar[bool] = False
    """If not, missing numbers are given the training rows' median."""
    dtype: ClassVar[type[np.floating[Any]]] = np.float64
    """The precision in which the library reads features."""
    libraries: ClassVar[tuple[str, ...]] = ()
    """Distributions, beside scikit-learn, whose version can change the results."""

    @abstractmethod
    def estimator(self) -> Any:
        """A new, unfitted library estimator, ready for `set_params`."""

    @abstractmethod
    def size(self, model: Any) -> int:
        """The size of a fitted estimator."""

    @abstractmethod
    def size_bound(self, space: Space, shape: Shape) -> float:
        """A size that no model in the space exceeds."""

    def starts(self, shape: Shape) -> list[Params]:
        """Changes to the defaults that tend to reach the front, in the order to try them."""
        return []

    def identity(self, params: Params, shape: Shape) -> Params:
        """A form of `params` that is equal for all that must give the same model."""
        return params

    def sweeps(self, params: Params) -> tuple[str, ...]:
        """Those of `sizing` whose smaller values a fit with `params` contains, exactly."""
        return ()

    def sweep(self, params: Params, axes: Axes, fold: Fold) -> Sweep:
        """Fit once, and score the held rows along `axes`. With no axes, that is one point."""
        model = self.estimator().set_params(**params).fit(fold.X, fold.y)
        hits = np.count_nonzero(model.predict(fold.X_held) == fold.y_held)
        return Sweep(np.array([hits]), np.array([self.size(model)]))
