"""Optimizers against each other, over all seeds."""

from typing import Any, Literal

import moocore
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evofront.analysis.comparison import HEADINGS, Comparison
from evofront.analysis.results import Results
from evofront.errors import InputError, counted, unknown
from evofront.plots import style
from evofront.plots.style import INK, Legend, literal
from evofront.plugin import Floats
from evofront.spec.goal import Goal

QUARTILES = (25, 50, 75)
MOST_STEPS = 300


def _heights(places: Floats, values: Floats, grid: Floats, before: float) -> Floats:
    """A staircase's height at each place of the grid."""
    return np.asarray(np.append(before, values)[np.searchsorted(places, grid, side="right")])


def _band(ax: Axes, grid: Floats, quartiles: Any, look: dict[str, Any]) -> Any:
    one, middle, other = quartiles
    ax.fill_between(grid, one, other, step="post", color=look["color"], alpha=0.15, linewidth=0)
    return ax.step(grid, middle, where="post", markevery=0.15, **look)[0]


def _finished(results: Results, view: str, scope: dict[str, Any]) -> tuple[pd.DataFrame, str]:
    """The view's rows from finished searches, and a caption that says how many those are."""
    searches = results.within("searches", scope)
    done = searches.loc[searches["state"].isin(["finished", "exhausted"]), ["optimizer", "seed"]]
    seeds = done["seed"].nunique()
    caption = "one seed" if seeds == 1 else f"median and quartiles of {seeds} seeds"
    if missing := len(searches) - len(done):
        caption += f"; {missing} unfinished left out"
    return results.within(view, scope).merge(done), caption


def attainment_surfaces(points: pd.DataFrame, goal: Goal) -> tuple[Floats, list[Floats]]:
    """Sizes, and at each the score that a quarter, half and three quarters of seeds reach."""
    points = points.sort_values("seed")
    names = style.across(goal), goal.score
    across, up = map(goal.sign, names)
    plane = points[list(names)].to_numpy(float) * [across, up]
    corners = moocore.eaf(plane, points["seed"].to_numpy(), percentiles=QUARTILES)
    grid = np.unique(corners[:, 0])
    surfaces = []
    for level in QUARTILES:
        own = corners[corners[:, 2] == level]
        own = own[own[:, 0].argsort()]
        surfaces.append(_heights(own[:, 0], up * own[:, 1], grid, np.nan))
    return across * grid, surfaces


def attainment(
    results: Results,
    dataset: str | None = None,
    workload: str | None = None,
    *,
    ax: Axes | None = None,
) -> Figure:
    """The front that each optimizer attains in half its seeds, in a band of the quartiles."""
    scope = results.scope(dataset=dataset, workload=workload)
    ax, legend = style.canvas(ax, *scope.values()), Legend()
    points, caption = _finished(results, "front", scope)
    for name, look in style.styles(results.labels("optimizer")).items():
        if len(own := points[points["optimizer"] == name]):
            legend[literal(name)] = _band(ax, *attainment_surfaces(own, results.goal), look)
    if not legend:
        return style.blank(ax, "no search has finished")
    style.front_axes(ax, results.goal)
    ax.set_xlabel(f"{ax.get_xlabel()}\n{caption}")
    return style.finish(ax, legend)


def hypervolume(
    results: Results,
    dataset: str | None = None,
    workload: str | None = None,
    *,
    against: Literal["evaluations", "seconds"] = "evaluations",
    ax: Axes | None = None,
) -> Figure:
    """How each optimizer's hypervolume grows."""
    if against not in ("evaluations", "seconds"):
        raise InputError(unknown("axis", against, ["evaluations", "seconds"]))
    scope = results.scope(dataset=dataset, workload=workload)
    ax, legend = style.canvas(ax, *scope.values()), Legend()
    steps, caption = _finished(results, "progress", scope)
    column = "evaluation" if against == "evaluations" else "seconds"
    ends = results.within("searches", scope).groupby("optimizer")[against].max()
    medians = []
    for name, look in style.styles(results.labels("optimizer")).items():
        if len(own := steps[steps["optimizer"] == name]):
            grid = np.geomspace(own[column].min(), ends[name], MOST_STEPS).round(9)
            curves = [
                _heights(seed[column].to_numpy().round(9), seed["hypervolume"].to_numpy(), grid, 0)
                for _, seed in own.groupby("seed")
            ]
            quartiles = np.percentile(curves, QUARTILES, axis=0)
            legend[literal(name)] = _band(ax, grid, quartiles, look)
            medians.append(quartiles[1])
    if not legend:
        return style.blank(ax, "no search has finished")
    # The first few candidates lie so low that they would flatten all the rest.
    floor, top = np.min(np.array(medians)[:, MOST_STEPS // 2]), steps["hypervolume"].max()
    if 0 < floor < top:
        ax.set_ylim(max(floor - 0.6 * (top - floor), 0), top + 0.05 * (top - floor))
    style.log_x(ax)
    ax.set(xlabel=f"{against}\n{caption}", ylabel="hypervolume")
    return style.finish(ax, legend)


def critical_difference(
    compared: Results | Comparison,
    dataset: str | None = None,
    workload: str | None = None,
    *,
    ax: Axes | None = None,
) -> Figure:
    """Mean ranks, across tables or on the one named. A bar joins those not told apart."""
    from scikit_posthocs import critical_difference_diagram

    comparison = compared if isinstance(compared, Comparison) else compared.compare()
    contest = comparison.contest(dataset, workload)
    verdict, names = contest.verdict, list(contest.verdict.ranks.index)
    ax = style.canvas(ax, contest.title, size=(6.4, 1.8 + 0.25 * len(names)))
    # Where the verdict makes no claim, neither may the picture.
    p_values = pd.DataFrame(1.0, names, names)
    if verdict.beats and verdict.p_values is not None:
        p_values = verdict.p_values
    labels = [f" {literal(name)} ({rank:.2f}) " for name, rank in verdict.ranks.items()]
    labels = [label + " " * labels[:i].count(label) for i, label in enumerate(labels)]  # distinct
    critical_difference_diagram(
        verdict.ranks.set_axis(labels),
        p_values.set_axis(labels).set_axis(labels, axis=1),
        ax=ax,
        label_fmt_left="{label}",
        label_fmt_right="{label}",
        color_palette=dict.fromkeys(labels, INK),
        elbow_props={"linewidth": 0.8},
        crossbar_props={"color": style.COLOURS[0], "linewidth": 4},
    )
    ax.spines["top"].set_visible(True)
    joined = "too few to tell" if verdict.p_values is None else "bars join those not told apart"
    sample = counted(verdict.blocks, verdict.unit)
    ax.set_xlabel(f"mean rank by {HEADINGS[comparison.by]} over {sample}; {joined}")
    return style.figure_of(ax)
