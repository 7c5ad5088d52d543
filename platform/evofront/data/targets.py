"""The column to predict: classes, or a measurement."""

import numpy as np
import pandas as pd

from evofront.data.columns import Column
from evofront.errors import InputError, listing
from evofront.plugin import Array, Value

FEW_CLASSES = 20
MOST_NUMBERED_CLASSES = 100
MOST_CLASSES = 1000


def has_many_values(column: Column) -> bool:
    return column.distinct > min(FEW_CLASSES, max(len(column.values) / 2, 5))


def is_measurement(numbers: Column) -> bool:
    """Many numbers are classes only if they count up, and each has its share of the rows."""
    if not has_many_values(numbers) or numbers.distinct > MOST_NUMBERED_CLASSES:
        return has_many_values(numbers)
    values, counts = np.unique(numbers.values[numbers.filled], return_counts=True)
    is_uneven = counts.min() < max(counts.max() / 10, 3)
    return bool(is_uneven or (values % 1).any() or np.ptp(values) >= len(values))


def code_measurement(numbers: Column) -> Array:
    subject = f'the target "{numbers.name}"'
    if numbers.words:
        raise InputError(
            f'{subject} holds text, such as "{numbers.words[0]}", and regression needs numbers'
        )
    numbers.require_finite()
    if numbers.distinct < 2:
        raise InputError(f"{subject} never varies, so there is nothing to predict")
    return numbers.values


def code_classes(labels: Column) -> tuple[Array, list[Value]]:
    classes: list[Value]
    fractions = False
    if labels.words is None:
        labels.require_finite()
        codes, numbers = pd.factorize(labels.values, sort=True)
        numbers = numbers + 0.0  # no class is -0
        fractions = bool((numbers % 1).any())
        classes = list(
            map(bool if labels.kind == "truth" else float if fractions else int, numbers)
        )
    else:
        labels = labels.in_order()
        codes, classes = labels.values, list(labels.words or ())
    subject, rows = f'the target "{labels.name}"', len(codes)
    if len(classes) < 2:
        found = f"only one class, {listing(classes)}" if classes else "no labels"
        raise InputError(f"{subject} has {found}. A search needs at least two classes")
    if len(classes) > min(MOST_CLASSES, FEW_CLASSES if fractions else max(FEW_CLASSES, rows / 2)):
        fix = "Name another `target`" if labels.words else "Say `task: regression`"
        raise InputError(
            f"{subject} has {len(classes):,} different values in {rows:,} rows, which is too many "
            f"for classes. {fix}"
        )
    return codes.astype(np.int32), classes
