"""A search's trials and front, in the form of scikit-learn's `cv_results_`."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from evofront.search.subject import Subject
from evofront.store.writer import Store


def cv_results(
    trials: pd.DataFrame, front: pd.DataFrame, subject: Subject, store: Store
) -> tuple[dict[str, Any], list[int]]:
    """A row for each trial and for each further point that a sweep gave, and the front's rows."""
    goal, rows = subject.goal, {}
    for trial in trials.to_dict("records"):
        fits = store.fits(subject.key(trial["params"])) if trial["status"] == "ok" else {}
        scores = [fits[fold].values[0, -1] if fits else np.nan for fold in range(subject.folds)]
        rows[repr(trial["params"])] = trial | {"folds": scores}
    for point in front.to_dict("records"):
        rows[repr(point["params"])] = point | {"status": "ok"}
    places = {key: place for place, key in enumerate(rows)}
    table = pd.DataFrame(rows.values())
    by_fold = -goal.signs[0] * np.array(table["folds"].tolist())
    means = -goal.signs[0] * table[goal.score].to_numpy(float)
    params = table["params"].tolist()
    found: dict[str, Any] = {"params": params}
    found |= {f"split{fold}_test_score": scores for fold, scores in enumerate(by_fold.T)}
    found |= {"mean_test_score": means, "std_test_score": by_fold.std(axis=1)}
    found["rank_test_score"] = rankdata(-np.nan_to_num(means, nan=-np.inf).round(12), "min")
    for name in subject.measures[1:]:
        found[f"mean_test_{name}" if name in goal.scores else name] = table[name].to_numpy(
            float, na_value=np.nan
        )
    found["status"] = table["status"].to_numpy()
    return found, [places[repr(own)] for own in front["params"]]


def with_param_columns(found: dict[str, Any]) -> dict[str, Any]:
    columns = {}
    for name in sorted({name for own in found["params"] for name in own}):
        column = columns[f"param_{name}"] = np.ma.MaskedArray(
            np.empty(len(found["params"]), object), True
        )
        for row, own in enumerate(found["params"]):
            if name in own:
                column[row] = own[name]
    return columns | found
