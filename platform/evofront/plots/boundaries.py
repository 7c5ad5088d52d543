"""Where a model on two features changes its prediction."""

import warnings

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evofront.analysis.refit import Refit
from evofront.data.generated import boundary
from evofront.plots import style
from evofront.plots.style import INK, Legend, literal
from evofront.spec.datasets import Generated

STEPS = 250
MOST_DOTS = 1000
MOST_NAMED = 12


def decision_boundary(model: Refit, *, ax: Axes | None = None) -> Figure:
    """The regions of each predicted class, some training rows, and any true boundary."""
    table, point = model.table, model.point
    ax = style.canvas(ax, point["dataset"], point["workload"], f"size {point['size']:,}")
    if table.regression or not len(table.numbers) == len(table.columns) == 2:
        return style.blank(ax, "needs classes, and two features that are numbers")
    low, high = np.nanmin(table.values, axis=0), np.nanmax(table.values, axis=0)
    margin = np.where(high > low, 0.04 * (high - low), 1)
    x, y = np.meshgrid(*np.linspace(low - margin, high + margin, STEPS).T)
    grid = pd.DataFrame(np.column_stack([x.ravel(), y.ravel()]), columns=table.columns)
    with warnings.catch_warnings(action="ignore"):
        codes = np.searchsorted(np.array(table.classes), model.pipeline.predict(grid))
    looks, legend = list(style.styles(map(str, table.classes)).values()), Legend()
    colours = ListedColormap([look["color"] for look in looks])
    extent = (x.min(), x.max(), y.min(), y.max())
    regions = ax.imshow(
        codes.reshape(x.shape), colours, aspect="auto", origin="lower", extent=extent
    )
    regions.set(alpha=0.22, clim=(-0.5, len(looks) - 0.5), interpolation="nearest")
    rows = np.random.default_rng(0).permutation(model.splits.train)[:MOST_DOTS]
    for code, look in enumerate(looks):
        own = table.values[rows[table.labels[rows] == code]]
        (dots,) = ax.plot(*own.T, look["marker"], color=look["color"], markersize=3)
        legend |= {literal(table.classes[code]): dots} if code < MOST_NAMED else {}
    if "generate" in model.entry:
        truth = boundary(Generated(**model.entry["generate"]))(x, y)
        ax.contour(x, y, truth, [0], colors=INK, linestyles="--", linewidths=1.2)
        legend["true boundary"] = Line2D([], [], color=INK, linestyle="--", linewidth=1.2)
    ax.set(xlabel=literal(table.columns[0]), ylabel=literal(table.columns[1]))
    return style.finish(ax, legend)
