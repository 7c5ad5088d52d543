"""Preprocessed folds, each built once and kept within a memory limit."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from evofront.data.preprocessing import transform
from evofront.data.table import Table
from evofront.plugin import Floats, Ints, Workload

T = TypeVar("T")

KEPT_BYTES = 2**22
"""A fold's arrays are kept only up to this size. Beyond it, cutting them out of the table again
costs little beside a fit, and keeping all folds would cost five tables."""
KEPT_ENCODED_BYTES = 2**25


class TableFold:
    """The plugin interface's `Fold`, cut from a table when first used."""

    def __init__(self, table: Table, fitted: Ints, held: Ints, workload: Workload) -> None:
        self._table, self._fitted, self._held = table, fitted, held
        self._dtype = workload.dtype
        self._impute = table.lacks_numbers and not workload.takes_missing
        self._is_plain = not (table.texts or self._impute)
        self._kept: dict[Hashable, Any] = {}
        present = np.bincount(table.labels[fitted], minlength=len(table.classes)) > 0
        codes = np.where(present, np.cumsum(present) - 1, -1).astype(np.int32)
        self.y: Ints = codes[table.labels[fitted]]
        self.y_held: Ints = codes[table.labels[held]]
        self.nbytes = 0

    @cached_property
    def _arrays(self) -> tuple[Floats, Floats]:
        table = self._table
        # With no test rows, one training row stands in: the libraries refuse to predict none.
        held = self._held if len(self._held) else self._fitted[:1]
        X, X_held = table.values.take(self._fitted, axis=0), table.values.take(held, axis=0)
        if not self._is_plain:
            X, X_held = transform(table, X, X_held, impute=self._impute, dtype=self._dtype)
        X, X_held = np.asarray(X, self._dtype), np.ascontiguousarray(X_held, self._dtype)
        self.nbytes = X.nbytes + X_held.nbytes
        return X, X_held

    @property
    def _keeps_arrays(self) -> bool:
        return self.nbytes <= (KEPT_BYTES if self._is_plain else KEPT_ENCODED_BYTES)

    @property
    def X(self) -> Floats:
        return self._arrays[0]

    @property
    def X_held(self) -> Floats:
        return self._arrays[1]

    def keep(self, key: Hashable, build: Callable[[], T]) -> T:
        if key not in self._kept:
            self._kept[key] = build()
        kept: T = self._kept[key]
        return kept

    def release(self) -> None:
        """Drop the arrays that are not worth their memory between fits."""
        if not self._keeps_arrays:
            self.__dict__.pop("_arrays", None)
