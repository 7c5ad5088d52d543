"""A table as the search sees it: numbers, coded text and coded labels."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np

from evofront.plugin import Floats, Ints, Value


@dataclass(frozen=True, eq=False)
class Table:
    values: Floats
    """Rows x columns. Text is held as its index in `categories`, and a missing value as NaN."""
    labels: Ints
    """Each row's index in `classes`."""
    columns: list[str]
    categories: dict[str, list[str]]
    """The sorted values of each text column."""
    target: str
    classes: list[Value]
    """Sorted."""
    notes: list[str] = field(default_factory=list)
    """What the reading left out or assumed."""

    @cached_property
    def numbers(self) -> list[int]:
        return [i for i, name in enumerate(self.columns) if name not in self.categories]

    @cached_property
    def texts(self) -> list[int]:
        return [i for i, name in enumerate(self.columns) if name in self.categories]

    @cached_property
    def lacks_numbers(self) -> bool:
        return bool(np.isnan(self.values.min(axis=0)[self.numbers]).any())

    def description(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("columns", "categories", "target", "classes")}

    def fingerprint(self) -> str:
        """A digest of the content, whatever file or spelling it came from."""
        digest = hashlib.sha256(json.dumps(self.description()).encode())
        digest.update(np.ascontiguousarray(self.values, "<f8").data)
        digest.update(np.ascontiguousarray(self.labels, "<i8").data)
        return digest.hexdigest()

    def save(self, file: IO[bytes]) -> None:
        description = np.frombuffer(json.dumps(self.description()).encode(), np.uint8)
        np.savez(file, values=self.values, labels=self.labels, description=description)

    @classmethod
    def load(cls, path: Path) -> "Table":
        with np.load(path, allow_pickle=False) as saved:
            description = json.loads(saved["description"].tobytes())
            return cls(saved["values"], saved["labels"], **description)
