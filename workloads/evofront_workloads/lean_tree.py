"""scikit-learn's tree without the bookkeeping that an ensemble repeats for every member.

On a small table, cloning a tree and checking its input take ten times as long as growing it. Only
public hooks are overridden: the growing, bagging and boosting are all still the library's.
"""

from typing import Any, Self

import numpy as np
from sklearn.tree import DecisionTreeClassifier

_PLAIN = DecisionTreeClassifier()
_NAMES = tuple(_PLAIN.get_params())
_TAGS = _PLAIN.__sklearn_tags__()


class LeanTree(DecisionTreeClassifier):  # type: ignore[misc]
    """For float32 features and labels from 0 to K - 1, which is what a fold holds."""

    def __sklearn_clone__(self) -> Self:
        # A shallow copy will do, since an ensemble clones only its unfitted template.
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__.copy()
        return twin

    def __sklearn_tags__(self) -> Any:
        return _TAGS

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _NAMES}

    def fit(self, X: Any, y: Any, sample_weight: Any = None, check_input: bool = False) -> Any:
        return super().fit(X, y, sample_weight, check_input)

    def predict(self, X: Any) -> Any:
        return np.argmax(self.tree_.value[:, 0], axis=1).take(self.tree_.apply(X))
