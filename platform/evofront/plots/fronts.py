"""Fronts within one seed, beside their test scores and the default model."""

import math
import re
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evofront.analysis.results import Results
from evofront.analysis.views import best_of
from evofront.plots import style
from evofront.plots.style import INK, Legend, Picture, literal


def _draw(ax: Axes, points: pd.DataFrame, by: str, names: list[str]) -> Legend:
    """A staircase for each name in the column `by`, and the test scores of their joint front."""
    legend: Legend = {}
    for name, look in style.styles(names).items():
        if len(own := best_of(points[points[by] == name])):
            (legend[literal(name)],) = ax.step(own["size"], own["accuracy"], where="post", **look)
    if len(tested := best_of(points).dropna(subset="test_accuracy")):
        (legend["best front, on test rows"],) = ax.plot(
            tested["size"], tested["test_accuracy"], "x", color=INK, markersize=4, alpha=0.7
        )
    return legend


def _star(ax: Axes, models: pd.DataFrame, score: str, edge: str, fill: str) -> Legend:
    if models[score].isna().all():
        return {}
    (star,) = ax.plot(models["size"], models[score], "*", color=edge, mfc=fill, markersize=12)
    return {"default model" + (", on test rows" if score == "test_accuracy" else ""): star}


def _finish(ax: Axes, legend: Legend) -> Figure:
    if not legend:
        return style.blank(ax, "no result yet")
    style.size_and_accuracy(ax)
    return style.finish(ax, legend)


def front(
    results: Results,
    dataset: str | None = None,
    workload: str | None = None,
    seed: int | None = None,
    *,
    ax: Axes | None = None,
) -> Figure:
    """Each optimizer's front on one workload."""
    scope = results.scope(dataset=dataset, workload=workload, seed=seed)
    ax = style.canvas(ax, scope["dataset"], scope["workload"], f"seed {scope['seed']}")
    legend = _draw(ax, results.within("front", scope), "optimizer", results.labels("optimizer"))
    default = results.within("default_models", scope)
    legend |= _star(ax, default, "accuracy", INK, INK)
    legend |= _star(ax, default, "test_accuracy", INK, "none")
    return _finish(ax, legend)


def workloads(
    results: Results, dataset: str | None = None, seed: int | None = None, *, ax: Axes | None = None
) -> Figure:
    """All workloads on one front, with their default models and the recommended one."""
    scope = results.scope(dataset=dataset, seed=seed)
    ax = style.canvas(ax, scope["dataset"], f"seed {scope['seed']}")
    points, defaults = (results.within(view, scope) for view in ("front", "default_models"))
    legend = _draw(ax, points, "workload", results.labels("workload"))
    for name, look in style.styles(results.labels("workload")).items():
        own = defaults[defaults["workload"] == name]
        legend = _star(ax, own, "accuracy", look["color"], look["color"]) | legend
    if len(points):
        choice = results.recommend(**scope)
        (legend["recommended"],) = ax.plot(
            choice.size, choice.accuracy, "o", color=INK, mfc="none", markersize=13, mew=1.5
        )
    return _finish(ax, legend)


def save_fronts(results: Results) -> list[Path]:
    """Write a picture of each data set's fronts into the run folder, a panel a workload."""
    paths: list[Path] = []
    names = results.labels("workload")
    columns = min(len(names), 2)
    rows = math.ceil(len(names) / columns)
    for dataset in results.tables:
        stem = "front-" + re.sub(r"[^\w-]+", "_", dataset).lower()[:100]
        while (path := results.path / f"{stem}.png") in paths:
            stem += "_"
        figure = Picture((1 + 5.8 * columns, 0.4 + 4.1 * rows), layout="constrained")
        for place, workload in enumerate(names, 1):
            front(results, dataset, workload, ax=figure.add_subplot(rows, columns, place))
        path.write_bytes(figure.as_bytes("png"))
        paths.append(path)
    return paths
