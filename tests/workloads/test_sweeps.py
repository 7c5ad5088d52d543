"""Sweeps against real refits. A failure here after a library upgrade means lost exactness."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier
from tables import WORKLOADS

from evofront.plugin import Shape
from evofront.spec import registry
from evofront.testing import WORKLOAD_CHECKS, assert_sweep_is_exact, toy_table

one_of = st.sampled_from
tables = st.builds(toy_table, st.integers(0, 99), one_of([2, 3, 5]), one_of([0, 0, 0.15]))
TREE = {
    "criterion": one_of(["gini", "entropy"]),
    "max_depth": st.integers(1, 12),
    "min_samples_split": st.integers(2, 30),
    "min_samples_leaf": st.integers(1, 8),
    "max_features": one_of([0.2, 0.5, 1.0, "sqrt", 1]),
    "min_impurity_decrease": one_of([0.0, 0.005]),
    "min_weight_fraction_leaf": one_of([0.0, 0.05]),
    "class_weight": one_of([None, "balanced"]),
    "ccp_alpha": one_of([0.0, 0.0, 0.01]),
    "random_state": st.integers(0, 9),
}
leaves = st.integers(2, 60) | st.integers(2, 60) | st.none()
PARAMS = {
    "cart": st.fixed_dictionaries(
        {"max_leaf_nodes": leaves, "splitter": one_of(["best", "random"])}, optional=TREE
    ),
    "random_forest": st.fixed_dictionaries(
        {"max_leaf_nodes": leaves, "n_estimators": st.integers(1, 8)},
        optional=TREE | {"bootstrap": st.booleans()},
    ),
    "adaboost": st.fixed_dictionaries(
        {
            "n_estimators": st.integers(1, 20),
            "estimator__max_depth": st.integers(1, 9),
            "learning_rate": one_of([0.01, 0.5, 1.0, 2.0, 40.0]),
        },
        optional={
            "estimator__max_features": TREE["max_features"],
            "random_state": st.integers(0, 9),
        },
    ),
    "xgboost": st.fixed_dictionaries(
        {"n_estimators": st.integers(1, 15), "learning_rate": one_of([0.02, 0.3, 1.0])},
        optional={
            "max_depth": st.integers(1, 8),
            "min_child_weight": one_of([0.5, 4.0, 32.0]),
            "subsample": one_of([0.5, 0.8]),
            "colsample_bytree": one_of([0.3, 0.7]),
            "colsample_bylevel": one_of([0.5]),
            "gamma": one_of([0.0, 1.0]),
            "max_bin": one_of([8, 256]),
            "tree_method": one_of(["hist", "exact", "approx"]),
            "num_parallel_tree": one_of([1, 2]),
            "booster": one_of(["gbtree", "dart"]),
            "random_state": st.integers(0, 9),
        },
    ),
}


@pytest.mark.parametrize("check", WORKLOAD_CHECKS)
@pytest.mark.parametrize("name", WORKLOADS)
def test_contract(name, check):
    check(registry.workload(name))


@pytest.mark.parametrize("name", WORKLOADS)
@settings(max_examples=60)
@given(data=st.data(), table=tables)
def test_every_swept_point_equals_a_refit(name, data, table):
    assert_sweep_is_exact(registry.workload(name), data.draw(PARAMS[name]), table)


@settings(max_examples=30)
@given(params=PARAMS["xgboost"], table=tables)
def test_xgboost_matrices_that_are_rebuilt_from_their_cuts(params, table):
    with patch("evofront_workloads.xgboost_trees.MOST_KEPT_ROWS", 0):
        assert_sweep_is_exact(registry.workload("xgboost"), params, table)


@pytest.mark.parametrize("name", WORKLOADS[:3])
def test_the_usual_way_on_an_unknown_scikit_learn(name):
    with patch("evofront_workloads.lean_tree.BUILDERS_ARE_KNOWN", False):
        for check in WORKLOAD_CHECKS:
            check(registry.workload(name))


@pytest.mark.parametrize("present", [1, 2])
@pytest.mark.parametrize("name", WORKLOADS)
def test_a_fold_that_lacks_classes(name, present):
    table = toy_table(classes=4)
    labels = table.labels.copy()
    labels[:130] = 3 - 2 * (labels[:130] % present)
    workload = registry.workload(name)
    assert_sweep_is_exact(
        workload, dict.fromkeys(workload.sizing, 5), replace(table, labels=labels)
    )


def test_the_check_catches_an_inexact_sweep():
    class Optimist(type(registry.workload("cart"))):
        def sweeps(self, params):
            return ("max_leaf_nodes",)

    with pytest.raises(AssertionError, match="refitted"):
        assert_sweep_is_exact(Optimist(), {"max_leaf_nodes": 40, "ccp_alpha": 0.012}, toy_table())


@settings(max_examples=300)
@given(
    params=st.fixed_dictionaries(
        {
            "max_leaf_nodes": st.integers(2, 8),
            "max_depth": st.integers(1, 9),
            "min_samples_leaf": st.integers(1, 12),
            "min_samples_split": st.integers(2, 26),
            "max_features": st.floats(0.05, 1),
            "splitter": one_of(["best", "random"]),
        }
    ),
    table=tables,
)
def test_params_with_one_identity_give_one_tree(params, table):
    same = registry.workload("cart").identity(params, Shape(200, 6, 3, False))
    one, other = (
        DecisionTreeClassifier(random_state=0, **own).fit(table.values, table.labels).tree_
        for own in (params, same)
    )
    np.testing.assert_array_equal(one.threshold, other.threshold)
    np.testing.assert_array_equal(one.feature, other.feature)
