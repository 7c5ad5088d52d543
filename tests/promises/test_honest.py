import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from tables import OPTIMIZERS, WORKLOADS, mixed_frame, small, timeless


def test_scrambling_the_test_rows_changes_no_trial_and_no_front_member(run, tmp_path):
    frame = mixed_frame()
    _, test = train_test_split(frame.index, test_size=0.25, stratify=frame["kind"], random_state=0)
    scrambled, rng = frame.copy(), np.random.default_rng(0)
    scrambled.loc[test, ["length", "weight"]] = rng.normal(500, 900, (len(test), 2))
    scrambled.loc[test, "colour"] = rng.choice(["amber", "teal"], len(test))
    scrambled.loc[test, "shape"] = "bent"
    runs = []
    for i, table in enumerate((frame, scrambled)):
        table.to_csv(tmp_path / f"{i}.csv", index=False)
        runs.append(
            run(
                datasets=[{"name": "table", "path": tmp_path / f"{i}.csv"}],
                workloads=[small(workload) for workload in WORKLOADS],
                optimizers=OPTIMIZERS,
                budget={"evaluations": 14},
                default_model=False,
            )
        )
    clean, other = (timeless(results.front) for results in runs)
    pd.testing.assert_frame_equal(*(timeless(r.trials) for r in runs), check_exact=True)
    assert (clean.pop("test_accuracy") != other.pop("test_accuracy")).mean() > 0.5
    pd.testing.assert_frame_equal(clean, other, check_exact=True)
