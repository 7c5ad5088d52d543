"""The column to predict: classes, or a measurement."""

import numpy as np
import pandas as pd

from evofront.data.columns import Column, require_finite
from evofront.errors import InputError, listing
from evofront.plugin import Array, Value

FEW_CLASSES = 20
MOST_NUMBERED_CLASSES = 100
MOST_CLASSES = 1000


def has_many_values(column: Column) -> bool:
    return column.nunique() > min(FEW_CLASSES, max(column.count() / 2, 5))


def is_measurement(numbers: Column) -> bool:
    """Many numbers are classes only if they count up, and each has its share of the rows."""
    counts = numbers.value_counts()
    values = counts.index.to_numpy()
    return has_many_values(numbers) and bool(
        len(counts) > MOST_NUMBERED_CLASSES
        or (values % 1).any()
        or np.ptp(values) >= len(counts)
        or counts.min() < max(counts.max() / 10, 3)
    )


def code_measurement(numbers: Column) -> Array:
    if not pd.api.types.is_numeric_dtype(numbers):
        raise InputError(
            f'the target "{numbers.name}" holds text, such as "{numbers.iloc[0]}", and regression '
            "needs numbers"
        )
    require_finite(numbers)
    if numbers.nunique() < 2:
        raise InputError(
            f'the target "{numbers.name}" never varies, so there is nothing to predict'
        )
    return numbers.to_numpy(float)


def code_classes(labels: Column) -> tuple[Array, list[Value]]:
    codes, distinct = pd.factorize(labels, sort=True)
    classes = distinct.tolist()
    subject = f'the target "{labels.name}"'
    if len(classes) < 2:
        found = f"only one class, {listing(classes)}" if classes else "no labels"
        raise InputError(f"{subject} has {found}. A search needs at least two classes")
    fractions = False
    if pd.api.types.is_float_dtype(labels):
        require_finite(labels)
        fractions = any(label % 1 for label in classes)
        classes = classes if fractions else [int(label) for label in classes]
    most = FEW_CLASSES if fractions else max(FEW_CLASSES, len(labels) / 2)
    if len(classes) > min(MOST_CLASSES, most):
        is_text = not pd.api.types.is_numeric_dtype(labels)
        fix = "Name another `target`" if is_text else "Say `task: regression`"
        raise InputError(
            f"{subject} has {len(classes):,} different values in {len(labels):,} rows, which is "
            f"too many for classes. {fix}"
        )
    return codes.astype(np.int32), classes
