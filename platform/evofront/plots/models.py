"""One chosen model, as `results.refit` returns it."""

import warnings

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from evofront.analysis.refit import Refit
from evofront.plots import style
from evofront.plots.style import COLOURS, literal

MOST_FEATURES = 15
MOST_NUMBERED_CLASSES = 15
MOST_NAMED_CLASSES = 40


def first_tree(model: Refit) -> object | None:
    """The model itself if it is a scikit-learn tree, or else its ensemble's first."""
    estimator = model.pipeline[-1]
    first = getattr(estimator, "estimators_", [estimator])[0]
    return first if hasattr(first, "tree_") else None


def tree(model: Refit, *, depth: int = 3, ax: Axes | None = None) -> Figure:
    """The model's tree, or an ensemble's first, down to `depth` splits."""
    from sklearn.tree import plot_tree

    drawn = first_tree(model)
    title = "the tree" if drawn is model.pipeline[-1] else "the first tree"
    levels = min(depth + 1, getattr(drawn, "get_depth", int)())
    ax = style.canvas(ax, title, size=(min(4 + 1.3 * 2**levels, 13), 2 + 1.1 * levels))
    if drawn is None:
        return style.blank(ax, "only scikit-learn's trees can be drawn")
    if not hasattr(ax.figure.canvas, "get_renderer"):
        FigureCanvasAgg(style.figure_of(ax))  # the library measures its boxes as it draws
    with warnings.catch_warnings(action="ignore"):
        boxes = plot_tree(
            drawn,
            max_depth=depth,
            feature_names=list(map(literal, model.features)),
            class_names=list(map(literal, model.classes)),
            impurity=False,
            rounded=True,
            fontsize=9 if levels < 3 else 7,
            ax=ax,
        )
    for box in boxes:  # a count for every class would crowd out the rule
        lines = box.get_text().split("\n")
        counts = next((i for i, line in enumerate(lines) if line.startswith("value = ")), None)
        if counts is not None:
            box.set_text("\n".join([*lines[:counts], lines[-1]]).replace(" <= ", "\n<= "))
    ax.set_title(title)
    return style.figure_of(ax)


def feature_importances(model: Refit, *, ax: Axes | None = None) -> Figure:
    """The features that the model leans on most, by the library's own measure."""
    ax = style.canvas(ax, "feature importances")
    shares = np.nan_to_num(getattr(model.pipeline[-1], "feature_importances_", np.zeros(0)))
    top = [i for i in np.argsort(shares)[-MOST_FEATURES:] if shares[i] > 0]
    if not top:
        return style.blank(ax, "the model reports no importances")
    ax.barh(range(len(top)), shares[top], color=COLOURS[0])
    ax.set_yticks(range(len(top)), [literal(model.features[i]) for i in top])
    ax.set(xlabel="share of the splits' gain", ylim=(min(len(top) - 6, 0) - 0.6, len(top) - 0.4))
    ax.xaxis.set_major_formatter(PercentFormatter(1, 0))
    return style.figure_of(ax)


def confusion_matrix(model: Refit, *, ax: Axes | None = None) -> Figure:
    """The test rows, by their true class and the predicted one."""
    from sklearn.metrics import ConfusionMatrixDisplay

    ax, count = style.canvas(ax, "test rows"), len(model.classes)
    if not len(model.y_test):
        return style.blank(ax, "this run has no test rows")
    names = list(map(literal, model.classes))
    with warnings.catch_warnings(action="ignore"):
        ConfusionMatrixDisplay.from_predictions(
            model.y_test,
            model.pipeline.predict(model.X_test),
            labels=range(count),
            display_labels=names,
            include_values=count <= MOST_NUMBERED_CLASSES,
            colorbar=count > MOST_NUMBERED_CLASSES,
            xticks_rotation="vertical" if count * max(map(len, names)) > 36 else "horizontal",
            values_format=",d",
            cmap="Blues",
            ax=ax,
        )
    if count > MOST_NAMED_CLASSES:
        ax.set(xticks=[], yticks=[])
    ax.set(xlabel="predicted class", ylabel="true class")
    return style.figure_of(ax)
