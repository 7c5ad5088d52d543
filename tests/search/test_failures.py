import pytest

from evofront import NoResultError


def space(name="cart", **parameters):
    return [{"name": name, "space": parameters}]


def test_a_candidate_that_raises_is_recorded_and_the_search_goes_on(run):
    trials = run(workloads=space(max_depth=[-1, 1, 2, 3]), optimizers=["random"]).trials
    (failed,) = trials[trials["status"] == "failed"].itertuples()
    assert (len(trials), failed.params["max_depth"]) == (4, -1)
    assert "InvalidParameterError" in failed.error and "max_depth" in failed.error


@pytest.mark.parametrize(
    ("workloads", "cause"),
    [
        (space(criterion="nope"), "The 'criterion' parameter"),
        (space("random_forest", max_leaf_nodes=1), "The 'max_leaf_nodes' parameter"),
        (space("adaboost", estimator__max_depth=0), "The 'max_depth' parameter"),
        (
            space("xgboost", tree_method="exact", colsample_bynode=0.5),
            "XGBoostError: column sample",
        ),
    ],
)
def test_when_all_fail_the_run_says_why(run, workloads, cause):
    with pytest.raises(NoResultError, match=cause):
        run(workloads=workloads)
