"""The short tables that end a run."""

import shlex
from collections.abc import Sequence

import pandas as pd
from rich import box
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from evofront.analysis.frames import best_of
from evofront.analysis.highlights import failures, trade_offs
from evofront.analysis.results import Results
from evofront.cli.terminal import out, plain, say, show
from evofront.errors import counted
from evofront.spec.goal import Goal

MOST_ROWS = 6
MOST_DEFAULTS = 4


def _print_front(
    title: str, points: pd.DataFrame, defaults: pd.DataFrame, goal: Goal, by: Sequence[str]
) -> None:
    front = best_of(points, goal)
    show()
    show(f"{title}: {counted(len(front), 'point')} on the front", "bold")
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for name in goal.columns:
        table.add_column(plain(goal.heading(name)), justify="right")
    table.add_column("model" if "workload" in by else "found by", overflow="fold")
    for point in trade_offs(front, goal, MOST_ROWS + 2 * ("workload" in by)).to_dict("records"):
        found = ", ".join([*(plain(point[key]) for key in by), f"evaluation {point['evaluation']}"])
        table.add_row(*(goal.shown(name, point[name]) for name in goal.columns), found)
    if len(defaults) > MOST_DEFAULTS:
        defaults = defaults[defaults["workload"].isin(front["workload"][-MOST_DEFAULTS:])]
    for point in defaults.to_dict("records"):
        label = f"default {plain(point['workload'])}" if "workload" in by else "the default model"
        table.add_row(*(goal.shown(own, point[own]) for own in goal.columns), label, style="italic")
    if len(front):
        out.print(table)


def _print_dataset(results: Results, dataset: str) -> None:
    """In one seed: choosing across seeds would pick the luckiest."""
    scope = results.scope(dataset=dataset, seed=None)
    is_contest = len(results.labels("optimizer")) > 1
    is_joint = len(results.workloads) > 1 and not is_contest
    for own in [{}] if is_joint else [{"workload": label} for label in results.workloads]:
        title = ", ".join([dataset, *own.values(), f"seed {scope['seed']}"])
        points, defaults = (
            results.within(view, scope | own) for view in ("front", "default_models")
        )
        _print_front(
            title, points, defaults, results.goal, ["workload" if is_joint else "optimizer"]
        )
        if points.empty and len(results.within("nearest", scope | own)):
            show(f" {results.why_empty(scope | own)}")
        if is_contest:
            searches = results.within("searches", {"dataset": dataset} | own)
            medians = searches.groupby("optimizer", sort=False)["hypervolume"].median()
            seeds = searches["seed"].nunique()
            scores = ", ".join(f"{name} {value:.3f}" for name, value in medians.items())
            show(f" hypervolume{f' (median of {seeds} seeds)' if seeds > 1 else ''}: {scores}")


def print_summary(results: Results) -> None:
    for dataset in results.tables:
        _print_dataset(results, dataset)
    for choice in results.recommendations:
        show()
        show(f"Recommended for {choice.dataset}", "bold")
        out.print(Padding(Text("\n".join(map(plain, choice.sentences))), (0, 1), expand=False))
    show()
    _warn(results.searches)
    folder = shlex.quote(str(results.path))
    say(f"Every point, with its params: evofront front {folder}")
    if len(results.recommendations) == 1:
        say(f"To take this model: evofront export {folder} --output model.skops")


def _warn(searches: pd.DataFrame) -> None:
    for failure in failures(searches[searches["state"] != "broken"]):
        say(failure)
    exhausted = searches[searches["state"] == "exhausted"]
    for key, ended in exhausted.groupby(["dataset", "workload", "optimizer"], sort=False):
        say(
            "{}, {}: {} ended early".format(*key)
            + f" in {counted(len(ended), 'seed')}, after at most "
            f"{counted(int(ended['evaluations'].max()), 'evaluation')}: it had nothing new to ask"
        )
