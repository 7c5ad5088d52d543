"""The short tables that end a run."""

import math
import shlex
from typing import Any

from rich import box
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from evofront.analysis.highlights import Panel, failures, panels
from evofront.analysis.results import Results
from evofront.cli.terminal import out, plain, say, show
from evofront.errors import counted


def percent(share: float) -> str:
    return "-" if math.isnan(share) else f"{share:.2%}"


def _scores(point: Any) -> tuple[str, str, str]:
    return f"{point['size']:,}", percent(point["accuracy"]), percent(point["test_accuracy"])


def _table(panel: Panel) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for heading in ("size", "cv accuracy", "test accuracy"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("found by", overflow="fold")
    for point in panel.trade_offs().to_dict("records"):
        found = f"{plain(point['optimizer'])}, evaluation {point['evaluation']}"
        table.add_row(*_scores(point), found)
    for point in panel.default_model.to_dict("records"):
        table.add_row(*_scores(point), "the library's default model", style="italic")
    return table


def print_summary(results: Results) -> None:
    for panel in panels(results):
        points = counted(len(panel.front), "point")
        show()
        show(f"{panel.dataset}, {panel.workload}, seed {panel.seed}: {points} on the front", "bold")
        if len(panel.front):
            out.print(_table(panel))
        medians = panel.searches.groupby("optimizer", sort=False)["hypervolume"].median()
        if len(medians) > 1:
            seeds = panel.searches["seed"].nunique()
            scores = ", ".join(f"{name} {value:.3f}" for name, value in medians.items())
            show(f" hypervolume{f' (median of {seeds} seeds)' if seeds > 1 else ''}: {scores}")
        _warn(panel)
    for choice in results.recommendations:
        show()
        show(f"Recommended for {choice.dataset}", "bold")
        out.print(Padding(Text("\n".join(map(plain, choice.sentences))), (0, 1), expand=False))
    show()
    say(f"Every point, with its params: evofront front {shlex.quote(str(results.path))}")


def _warn(panel: Panel) -> None:
    searches, subject = panel.searches, f"{panel.dataset}, {panel.workload}"
    for failure in failures(searches):
        say(failure)
    exhausted = searches[searches["state"] == "exhausted"]
    for optimizer, ended in exhausted.groupby("optimizer", sort=False):
        say(
            f"{subject}: {optimizer} ended early in {counted(len(ended), 'seed')}, after at most "
            f"{counted(int(ended['evaluations'].max()), 'evaluation')}: it had nothing new to ask"
        )
