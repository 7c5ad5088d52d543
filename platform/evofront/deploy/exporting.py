"""Writing a chosen model in the form that the file's extension names."""

import os
from pathlib import Path
from typing import Any, cast

from evofront.analysis.recommendation import Record
from evofront.analysis.refit import Refit
from evofront.analysis.results import Results, load
from evofront.analysis.rules import rules
from evofront.errors import InputError, listing
from evofront.files import write_whole

PICTURES = (".png", ".svg", ".pdf")
FORMATS = (".skops", ".py", ".txt", *PICTURES)
MOST_DRAWN_LEAVES = 256


def export(
    run: Results | str | os.PathLike[str],
    output: str | os.PathLike[str],
    point: Any = None,
    **described: Any,
) -> Record:
    """Write a model as .skops, .py, .txt or a picture, and return its point.

    That is `point`, a row of the front, or else what `Results.choose` gives for `described`.
    """
    path = Path(output)
    if (kind := path.suffix.lower()) not in FORMATS:
        raise InputError(f"{path}: the extension chooses the form. Use {listing(FORMATS)}")
    results = run if isinstance(run, Results) else load(run)
    is_of_a_tree = kind in (".txt", *PICTURES)
    if point is None:
        trees = [label for label, own in results.workloads.items() if own["name"] == "cart"]
        if is_of_a_tree and trees and described.get("workload") is None:
            described["workload"] = trees[0]
        point = results.choose(**described)
    model = results.refit(point)
    if is_of_a_tree and not hasattr(model.estimator, "tree_"):
        raise InputError(
            f"{kind} is for one tree, and this model is {model.point['workload']}. Choose a cart "
            "point, or export it as .skops or .py"
        )
    if kind == ".skops":
        from evofront.deploy.saved import save

        save(model, path)
    elif kind == ".py":
        from evofront.deploy.script import write_script

        write_script(model, path)
    else:
        write_whole(path, rules(model) if kind == ".txt" else _picture(model, kind[1:]))
    return model.point


def _picture(model: Refit, format_: str) -> bytes:
    from evofront.plots import tree
    from evofront.plots.style import Picture

    if (leaves := model.estimator.get_n_leaves()) > MOST_DRAWN_LEAVES:
        raise InputError(
            f"a picture holds {MOST_DRAWN_LEAVES} leaves, and this tree has {leaves:,}. Export it "
            f"as .txt, or use --max-size {2 * MOST_DRAWN_LEAVES - 1}"
        )
    return cast(Picture, tree(model, depth=None)).as_bytes(format_)
