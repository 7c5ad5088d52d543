"""A user's estimator or pipeline, with their own X and y, as a workload."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar, cast

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, check_array

from evofront.errors import InputError
from evofront.estimator.families import default_space, family_of, is_plain, settings
from evofront.evaluation.folds import KEPT_BYTES, TableFold
from evofront.plugin import (
    Array,
    Axes,
    Choice,
    Floats,
    Fold,
    Ints,
    Outputs,
    Params,
    Shape,
    Space,
    Sweep,
    Workload,
)

T = TypeVar("T")


@dataclass(frozen=True)
class _Prepared:
    """A fold after the pipeline's earlier steps."""

    X: Any
    X_held: Any
    y: Array
    y_held: Array
    weights: Floats | None
    kept: dict[Hashable, Any]

    @property
    def origin(self) -> Ints:
        return np.arange(self.X.shape[1])

    def keep(self, key: Hashable, build: Callable[[], T]) -> T:
        if key not in self.kept:
            self.kept[key] = build()
        return cast(T, self.kept[key])


class Wrapped(Workload):
    """Its params are those of the user's estimator. A fold only says which rows to take."""

    takes_missing = True

    def __init__(
        self,
        estimator: Any,
        space: Mapping[str, Any] | None,
        size: Callable[[Any], int] | None,
        X: Any,
        y: Array,
        *,
        regression: bool,
    ) -> None:
        super().__init__(regression=regression)
        self._whole, self._size, self._X, self._y = clone(estimator), size, X, y
        is_pipeline = isinstance(estimator, Pipeline)
        self.prefix = f"{estimator.steps[-1][0]}__" if is_pipeline else ""
        self._has_steps = is_pipeline and len(estimator) > 1
        final = self._whole[-1] if is_pipeline else self._whole
        family = family_of(final, regression)
        self.completion: dict[str, Any] = {}
        """What the user's estimator lacks for the params to apply: an ensemble's tree."""
        if family and "estimator" in final.get_params() and final.estimator is None:
            self.completion = {f"{self.prefix}estimator": family.estimator().estimator}
            self._whole.set_params(**self.completion)
        self._chosen = settings(final, family) if family else {}
        if space is None:
            if family is None:
                raise InputError(f"{type(final).__name__} has no default space. Give `space`")
            space = default_space(family, self._chosen)
            space = {name: own for name, own in space.items() if name in final.get_params()}
        self._objects: dict[Any, Any] = {}
        self.space = {self._named(name): self._written(own) for name, own in space.items()}
        # A family whose models are pipelines of its own lends only its space.
        self.family = family if family and type(family.build({})) is type(final) else None
        found = self._whole.get_params()
        seeds = [
            name for name, own in found.items() if own is None and name.endswith("random_state")
        ]
        self.fixed = {name: 0 for name in seeds if self._own({name: 0}).keys() <= {"random_state"}}
        self.defaults = {name: own if is_plain(own) else None for name, own in found.items()}
        self._is_swept = False
        if self.family:
            own, known = self._own(self.space), self.family.defaults
            others = {k: v for k, v in self._chosen.items() if k != "class_weight"}
            self._is_swept = (
                size is None
                and not self._objects
                and {*own, *self._chosen} <= known.keys()
                and all(map(is_plain, others.values()))
            )
            self.defaults |= self._prefixed(
                known | {k: v for k, v in others.items() if is_plain(v)}
            )
            self.sizing, self.counts = self._prefixed(self.family.sizing), self.family.counts
            self.smallest = self._prefixed(self.family.smallest)

    def _named(self, name: str) -> str:
        known = self._whole.get_params()
        return name if name in known or self.prefix + name not in known else self.prefix + name

    def _written(self, domain: Any) -> Any:
        """A domain as an experiment holds it, with a token for each value that is an object."""
        if hasattr(domain, "rvs"):
            raise InputError(
                'write a range as {"low": 1, "high": 9, "log": True}, not as a distribution'
            )
        if isinstance(domain, Mapping):
            when = {self._named(name): own for name, own in domain.get("when", {}).items()}
            return {**domain, "when": when}
        values = domain.tolist() if isinstance(domain, np.ndarray) else domain
        written = []
        for value in values if isinstance(values, list | tuple | range) else [values]:
            if not (is_plain(value) or isinstance(value, np.generic)):
                self._objects[token := f"<object {len(self._objects)}>"] = value
                value = token
            written.append(value)
        return written

    def _prefixed(self, named: Mapping[str, T]) -> dict[str, T]:
        return {self.prefix + name: own for name, own in named.items()}

    def _own(self, named: Mapping[str, T]) -> dict[str, T]:
        """Those of the last step, by its own names."""
        found = named.items()
        return {k.removeprefix(self.prefix): v for k, v in found if k.startswith(self.prefix)}

    def real(self, params: Params) -> dict[str, Any]:
        """As `set_params` on the user's estimator takes them."""
        found = {name: self._objects.get(own, own) for name, own in params.items()}
        return {
            k: v if is_plain(v) else clone(v, safe=False)
            for k, v in (self.completion | found).items()
        }

    def estimator(self) -> Any:
        return clone(self._whole)

    def build(self, params: Params) -> Any:
        return self.estimator().set_params(**self.real(params))

    def size(self, model: Any) -> int:
        return int((self._size or (self.family.size if self.family else super().size))(model))

    def _shape(self, shape: Shape) -> Shape:
        features = np.shape(self._X)[-1] if hasattr(self._X, "shape") else 1
        return replace(
            shape, features=features, columns=features, encoded=self._has_steps or features == 1
        )

    def bound(self, count: str, space: Space, shape: Shape) -> float:
        if not self.family or self._size:
            return super().bound(count, space, shape)
        fixed = {name: Choice((own,)) for name, own in self._chosen.items() if is_plain(own)}
        own = Space(fixed | self._own(space.domains), self._own(space.conditions))
        return self.family.bound(count, own, self._shape(shape))

    def starts(self, shape: Shape) -> list[Params]:
        return list(map(self._prefixed, self.family.starts(shape))) if self.family else []

    def identity(self, params: Params, shape: Shape) -> Params:
        if not (self.family and self._is_swept):
            return params
        chosen = {name: own for name, own in self._chosen.items() if is_plain(own)}
        same = self.family.identity(
            dict(sorted((chosen | self._own(params)).items())), self._shape(shape)
        )
        return {k: v for k, v in params.items() if not k.startswith(self.prefix)} | self._prefixed(
            same
        )

    def sweeps(self, params: Params) -> tuple[str, ...]:
        if not (self.family and self._is_swept):
            return ()
        return tuple(
            self.prefix + own for own in self.family.sweeps(self._chosen | self._own(params))
        )

    def _arrays(self, params: Params, fold: TableFold) -> tuple[Any, Any]:
        X, X_held = _safe_indexing(self._X, fold.fitted), _safe_indexing(self._X, fold.held)
        if self._has_steps:
            steps = self.build(params)[:-1]
            X, X_held = steps.fit_transform(X, self._y[fold.fitted]), steps.transform(X_held)
        if not (self.family and self._is_swept):
            return X, X_held
        finite = "allow-nan" if self.family.takes_missing else True
        keys = {"accept_sparse": "csr", "dtype": self.family.dtype, "ensure_all_finite": finite}
        return check_array(X, **keys), check_array(X_held, order="C", **keys)

    def _prepared(self, params: Params, fold: TableFold) -> _Prepared:
        """Kept, unless the earlier steps are searched, or the rows are many and cheap to take."""
        varies = any(not name.startswith(self.prefix) for name in self.space)
        is_large = getattr(self._X, "size", 0) * 4 > KEPT_BYTES and not self._has_steps
        if varies or is_large:
            arrays = self._arrays(params, fold)
        else:
            arrays = fold.keep("arrays", lambda: self._arrays(params, fold))
        kept: dict[Hashable, Any] = {} if varies else fold.keep("kept", dict)
        return _Prepared(*arrays, fold.y, fold.y_held, fold.weights, kept)

    def sweep(self, params: Params, axes: Axes, fold: Fold) -> Sweep:
        rows = cast(TableFold, fold)
        prepared, y = self._prepared(params, rows), self._y[rows.fitted]
        if self.family and self._is_swept:
            own = self._chosen | self._own(params)
            if isinstance(weights := own.get("class_weight"), dict):
                own["class_weight"] = {i: weights.get(c, 1) for i, c in enumerate(np.unique(y))}
            return self.family.sweep(own, self._own(axes), prepared)
        model = self.build(params)
        model = self.fit(model[-1] if self.prefix else model, prepared.X, y, fold.weights)

        def outputs(methods: Sequence[str]) -> Outputs:
            found = {method: getattr(model, method)(prepared.X_held) for method in methods}
            if "predict" in found and not self.regression:
                found["predict"] = np.unique(y).searchsorted(np.ravel(found["predict"]))
            return [(0, list(found.values()))]

        def count(name: str) -> Ints:
            if name == "size" or not self.family:
                return np.array([self.size(model)])
            return np.array([self.family.count(name, model, prepared.origin)])

        return Sweep(outputs, count)
