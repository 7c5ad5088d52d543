"""A run's results, and the analyses that can be asked of them."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from evofront.analysis import indicators, recommendation
from evofront.analysis.recommendation import Recommendation
from evofront.analysis.refit import Refit, refit
from evofront.analysis.views import Views
from evofront.errors import InputError, counted, unknown
from evofront.store.folder import RunFolder

if TYPE_CHECKING:
    import optuna

    from evofront.analysis.comparison import Comparison


def load(folder: str | os.PathLike[str]) -> "Results":
    """Open a run folder, whether its run is finished, interrupted or still going."""
    return Results(RunFolder(folder))


class Results(Views):
    """A run as it stood when it was opened."""

    def __init__(self, folder: RunFolder) -> None:
        super().__init__(folder)
        self._groups: dict[tuple[str, ...], Mapping[Any, Any]] = {}

    @property
    def extent(self) -> str:
        evaluations = counted(int(self.searches["evaluations"].sum()), "evaluation")
        return f"{counted(len(self.searches), 'search', 'searches')}, {evaluations}"

    def __repr__(self) -> str:
        return f"<Results of {self.path}: {self.extent}>"

    def _repr_html_(self) -> str:
        from evofront.analysis.html import render

        return render("results.html", results=self, choices=self.recommendations)

    def scope(self, **named: Any) -> dict[str, Any]:
        """Check a `dataset`, `workload`, `optimizer` or `seed`. None stands for the first."""
        scope: dict[str, Any] = {}
        for kind, label in named.items():
            own_seeds = kind == "seed" and "dataset" in scope
            labels = self.seeds(scope["dataset"]) if own_seeds else self.labels(kind)
            if label is not None and label not in labels:
                raise InputError(unknown(kind, label, map(str, labels)))
            scope[kind] = labels[0] if label is None else label
        return scope

    def within(self, view: str, scope: Mapping[str, Any]) -> pd.DataFrame:
        """The rows of a view, such as "front", that have the scope's values."""
        frame: pd.DataFrame = getattr(self, view)
        if not scope:
            return frame
        if (key := (view, *scope)) not in self._groups:
            self._groups[key] = frame.groupby(list(scope)).indices
        values = tuple(scope.values())
        rows: list[int] = self._groups[key].get(values if len(scope) > 1 else values[0], [])
        return frame.iloc[rows]

    @cached_property
    def progress(self) -> pd.DataFrame:
        """A row for each evaluation that improved a search's front, with its hypervolume."""
        return indicators.progress(self)

    def compare(self, by: str = "hypervolume") -> "Comparison":
        """Compare the optimizers, ranking and testing them by one measure."""
        from evofront.analysis.comparison import compare

        return compare(self, by)

    def recommend(
        self, dataset: str | None = None, seed: int | None = None, workload: str | None = None
    ) -> Recommendation:
        """The smallest model within one standard error of the best, of any workload by default.

        It is chosen within one seed: choosing across seeds would pick the luckiest split.
        """
        scope = self.scope(dataset=dataset, seed=seed)
        scope |= {} if workload is None else self.scope(workload=workload)
        return recommendation.recommend(
            self.within("front_with_folds", scope),
            self.within("default_models", scope),
            self.tables[scope["dataset"]]["test_rows"],
        )

    @cached_property
    def recommendations(self) -> list[Recommendation]:
        """One for each data set whose first seed has a point."""
        return [
            self.recommend(name)
            for name in self.tables
            if len(self.within("front", self.scope(dataset=name, seed=None)))
        ]

    def refit(self, point: Any) -> Refit:
        """Fit a recommendation, or a row of `front`, on its training rows."""
        return refit(self, point)

    def to_optuna(
        self,
        dataset: str | None = None,
        workload: str | None = None,
        seed: int | None = None,
        *,
        optimizer: str | None = None,
        storage: Any = None,
    ) -> "optuna.Study":
        """One data set, workload and seed as a study, with every optimizer unless one is named."""
        from evofront.analysis.to_optuna import to_study

        scope = self.scope(dataset=dataset, workload=workload, seed=seed)
        scope |= {} if optimizer is None else self.scope(optimizer=optimizer)
        name = "/".join(map(str, [self.experiment["name"], *scope.values()]))
        trials, front = self.within("trials", scope), self.within("front", scope)
        return to_study(name, self.space(scope["workload"]), trials, front, storage)
