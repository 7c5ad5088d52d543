"""The few points of a run that are worth showing first."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from evofront.analysis.results import Results
from evofront.analysis.views import best_of
from evofront.plugin import Reference


@dataclass(frozen=True)
class Panel:
    """One data set and workload, in one seed: choosing across seeds would pick the luckiest."""

    dataset: str
    workload: str
    seed: int
    fronts: pd.DataFrame
    """Each optimizer's front."""
    default_model: pd.DataFrame
    """One row, or none."""
    searches: pd.DataFrame
    """Of all seeds."""

    @property
    def front(self) -> pd.DataFrame:
        """The front over all optimizers."""
        return best_of(self.fronts)

    def trade_offs(self, most: int = 6) -> pd.DataFrame:
        """The most accurate point, and those that add most hypervolume beside it."""
        front = self.front
        accuracy, size = front["accuracy"].to_numpy(), front["size"].to_numpy()
        reference = Reference(1.0, 2 * size.max(initial=1))
        chosen = [len(front) - 1] if len(front) else []
        while len(chosen) < min(most, len(front)):
            options = [sorted([*chosen, i]) for i in range(len(front)) if i not in chosen]
            chosen = max(options, key=lambda rows: reference.area(accuracy[rows], size[rows]))
        return front.iloc[chosen]


def panels(results: Results) -> Iterator[Panel]:
    for dataset in results.tables:
        for workload in results.workloads:
            pair = {"dataset": dataset, "workload": workload}
            scope = results.scope(**pair, seed=None)
            fronts, default = (results.within(view, scope) for view in ("front", "default_models"))
            searches = results.within("searches", pair)
            yield Panel(dataset, workload, scope["seed"], fronts, default, searches)


def failures(searches: pd.DataFrame) -> Iterator[str]:
    """For each data set and workload where candidates failed: how many, and one cause."""
    for (dataset, workload), own in searches.groupby(["dataset", "workload"], sort=False):
        if failed := int(own["failed"].sum()):
            yield (
                f"{dataset}, {workload}: {failed} of {own['evaluations'].sum()} candidates failed, "
                f"as in: {own['error'].dropna().iloc[0]}"
            )
