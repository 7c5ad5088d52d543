"""The preprocessing that stands before every model."""

from collections.abc import Sequence
from typing import Any

ONE_HOT = {
    "handle_unknown": "infrequent_if_exist",
    "min_frequency": 3,
    "max_categories": 64,
    "sparse_output": False,
}
IMPUTE = {"strategy": "median", "keep_empty_features": True}


def preprocessor(
    numbers: Sequence[int | str], texts: Sequence[int | str], *, impute: bool, dtype: Any = float
) -> Any:
    """An unfitted transformer: the number columns in order, then the text columns one-hot."""
    from sklearn.compose import ColumnTransformer
    from sklearn.impute import SimpleImputer
    from sklearn.preprocessing import OneHotEncoder

    return ColumnTransformer(
        [
            ("numbers", SimpleImputer(**IMPUTE) if impute else "passthrough", list(numbers)),
            ("texts", OneHotEncoder(**ONE_HOT, dtype=dtype), list(texts)),
        ]
    )
