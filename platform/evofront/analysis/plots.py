"""Pictures of fronts."""

import math
import re
import warnings
from collections.abc import Sequence
from itertools import cycle, groupby
from pathlib import Path

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from evofront.analysis.highlights import Panel, panels
from evofront.analysis.results import Results

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999933")
MARKERS = "os^DvP<>"
INK = "#222222"


def draw_front(panel: Panel, axes: Axes) -> dict[str, Artist]:
    """Draw each optimizer's front, the test scores of their joint front, and the default model.

    Returns the artists by their legend text.
    """
    legend: dict[str, Artist] = {}
    styles = zip(panel.searches["optimizer"].unique(), cycle(COLOURS), cycle(MARKERS))
    for optimizer, colour, marker in styles:
        own = panel.fronts[panel.fronts["optimizer"] == optimizer]
        (legend[f"{optimizer}, cross-validated"],) = axes.step(
            own["size"], own["accuracy"], where="post", color=colour, marker=marker, markersize=3
        )
    front, default = panel.front, panel.default_model
    if front["test_accuracy"].notna().any():
        (legend["best front, on test rows"],) = axes.plot(
            front["size"], front["test_accuracy"], "x", color=INK, markersize=4, alpha=0.7
        )
    for column, fill, text in (
        ("accuracy", INK, "cross-validated"),
        ("test_accuracy", "none", "on test rows"),
    ):
        if default[column].notna().any():
            (legend[f"default model, {text}"],) = axes.plot(
                default["size"],
                default[column],
                "*",
                color=INK,
                markerfacecolor=fill,
                markersize=12,
            )
    axes.set(title=panel.workload, xlabel="size (nodes)", ylabel="accuracy")
    if front.empty:
        axes.text(0.5, 0.5, "no result", ha="center", transform=axes.transAxes)
        return legend
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.set_xlim(min(low, high / 3), max(high, low * 3))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 300 else (1,)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    return legend


def fronts_figure(shown: Sequence[Panel]) -> Figure:
    """One data set's fronts, a panel for each workload."""
    columns = min(len(shown), 2)
    rows = math.ceil(len(shown) / columns)
    figure = Figure((3 + 4.5 * columns, 1.2 + 3.6 * rows), layout="constrained")
    legend: dict[str, Artist] = {}
    for place, panel in enumerate(shown, 1):
        legend |= draw_front(panel, figure.add_subplot(rows, columns, place))
    figure.suptitle(f"{shown[0].dataset}, seed {shown[0].seed}", fontweight="bold")
    figure.legend(
        list(legend.values()),
        list(legend),
        loc="outside lower center",
        ncols=columns + 1,
        frameon=False,
    )
    return figure


def save_fronts(results: Results) -> list[Path]:
    """Write a picture of each data set's fronts into the run folder."""
    paths: list[Path] = []
    # Users' names are text, not formulas, and may use letters that the font lacks.
    with mpl.rc_context({"text.parse_math": False}), warnings.catch_warnings(action="ignore"):
        for dataset, shown in groupby(panels(results), lambda panel: panel.dataset):
            stem = "front-" + re.sub(r"[^\w-]+", "_", dataset).lower()[:100]
            while (path := results.path / f"{stem}.png") in paths:
                stem += "_"
            fronts_figure(list(shown)).savefig(path, dpi=110)
            paths.append(path)
    return paths
