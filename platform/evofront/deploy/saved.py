"""A model as a .skops file: a plain scikit-learn pipeline, which loads with no unpickling."""

import json
from collections.abc import Sequence
from copy import copy
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any

import skops.io

from evofront import versions
from evofront.deploy.own_code import hold_beside, write_beside
from evofront.errors import InputError, listing
from evofront.files import write_whole

if TYPE_CHECKING:
    from evofront.analysis.refit import Refit

FORMAT = 1
TRUSTED = (
    "collections.OrderedDict",
    "lightgbm.basic.Booster",
    "lightgbm.sklearn.LGBM*",
    "numpy.dtype",
    "sklearn.metrics._dist_metrics.*Distance64",
    "sklearn.neighbors._ball_tree.BallTree",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.tree._tree.Tree",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBClassifier",
    "xgboost.sklearn.XGBRegressor",
)
"""What the built-in workloads' models and LightGBM's hold, beyond what skops trusts by itself."""


def save(model: "Refit", path: Path) -> None:
    table, pipeline = model.table, copy(model.pipeline)
    # Text, so that nothing but the libraries' own classes is needed to load it.
    pipeline.evofront_ = json.dumps(
        {
            "format": FORMAT,
            **{key: getattr(table, key) for key in ("columns", "categories", "target", "reading")},
            **{key: model.point[key] for key in ("workload", "params")},
            "versions": versions.installed(model.workload.libraries),
        }
    )
    try:
        content = bytes(skops.io.dumps(pipeline))
    except Exception as error:
        raise InputError(f"skops cannot save this model ({error}). Export it as .py") from None
    write_beside(path, skops.io.get_untrusted_types(data=content))
    write_whole(path, content)


def load_model(path: Path, trust: Sequence[str] = ()) -> tuple[Any, dict[str, Any]]:
    """The pipeline, and what was saved with it. `trust` names further types that it may hold."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    try:
        types = skops.io.get_untrusted_types(file=path)
        unknown = (own for own in types if not any(fnmatchcase(own, form) for form in TRUSTED))
        if strange := sorted(set(unknown) - set(trust)):
            raise InputError(
                f"{path} holds types that evofront does not vouch for: {listing(strange, 20)}. If "
                "you trust whoever made it, name each with --trust"
            )
        hold_beside(path, types)
        pipeline = skops.io.load(path, trusted=types)
        facts = json.loads(pipeline.evofront_)
    except InputError:
        raise
    except ImportError as error:
        raise InputError(f"{path} needs a library that is not installed: {error}") from None
    except Exception as error:
        raise InputError(f"{path} is no .skops file from `evofront export`: {error}") from None
    if facts["format"] > FORMAT:
        raise InputError(f"{path} has format {facts['format']}. Upgrade evofront")
    return pipeline, facts
