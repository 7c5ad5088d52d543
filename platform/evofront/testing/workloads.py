"""What every workload must do, checked against refits of its library's estimator."""

import warnings
from collections.abc import Iterator
from itertools import product

import numpy as np
from sklearn.datasets import make_classification

from evofront.data.table import Table
from evofront.evaluation.folds import TableFold
from evofront.plugin import Params, Shape, Workload
from evofront.spec.domains import read_space

ROWS, FITTED_ROWS, FEATURES = 200, 130, 6
MOST_SWEPT = 12


def toy_table(seed: int = 0, classes: int = 3, missing: float = 0.0) -> Table:
    """Noisy, and rounded so that splits and votes often tie."""
    X, y = make_classification(
        ROWS, FEATURES, n_informative=4, n_classes=classes, flip_y=0.15, random_state=seed
    )
    X[np.random.default_rng(seed).random(X.shape) < missing] = np.nan
    names = [f"x{i}" for i in range(FEATURES)]
    return Table(X.round(1), y.astype(np.int32), names, {}, "y", list(range(classes)))


def assert_sweep_is_exact(workload: Workload, params: Params, table: Table) -> None:
    """Hold a spread of the sweep's points, and the unswept point, against real refits."""
    rows = np.arange(len(table.labels))
    fold = TableFold(table, rows[:FITTED_ROWS], rows[FITTED_ROWS:], workload)
    params = workload.fixed | params
    swept = {
        name: np.unique(np.linspace(workload.smallest.get(name, 1), own, 4).astype(np.int64))
        for name in workload.sweeps(params)
        if type(own := params.get(name)) is int
    }
    with warnings.catch_warnings(action="ignore"):
        for axes in (swept, {}):
            sweep = workload.sweep(params, axes, fold)
            stops = product(*(values.tolist() for values in axes.values()))
            for stop, *found in zip(stops, sweep.hits.flat, sweep.size.flat, strict=True):
                point = params | dict(zip(axes, stop, strict=True))
                refit = Workload.sweep(workload, point, {}, fold)
                wanted = [refit.hits[0], refit.size[0]]
                assert found == wanted, f"{point}: swept hits and size {found}, refitted {wanted}"


def _samples(workload: Workload, count: int) -> Iterator[Params]:
    space, rng = read_space(workload.space), np.random.default_rng(0)
    for _ in range(count):
        params = space.sample(rng)
        for name in workload.sizing:
            if type(own := params.get(name)) is int:
                params[name] = min(own, MOST_SWEPT)
        yield params


def check_parameters_belong_to_the_estimator(workload: Workload) -> None:
    shape = Shape(ROWS, FEATURES, 3, False)
    named = {*workload.space, *workload.sizing, *workload.fixed}.union(*workload.starts(shape))
    assert not (strays := named - workload.defaults.keys()), f"`defaults` lacks {strays}"
    workload.estimator().set_params(**workload.defaults)


def check_defaults_give_the_default_model(workload: Workload) -> None:
    rows = np.arange(ROWS)
    fold = TableFold(toy_table(), rows[:FITTED_ROWS], rows[FITTED_ROWS:], workload)
    plain, spelt = (
        Workload.sweep(workload, params | workload.fixed, {}, fold)
        for params in ({}, workload.defaults)
    )
    assert (plain.hits, plain.size) == (spelt.hits, spelt.size), "`defaults` changes the model"


def check_sweeps_equal_refits(workload: Workload) -> None:
    for seed, params in enumerate(_samples(workload, 4)):
        assert_sweep_is_exact(workload, params, toy_table(seed, 2 + seed % 2, 0.1 * (seed > 1)))


def check_size_stays_within_its_bound(workload: Workload) -> None:
    table, space = toy_table(), read_space(workload.space)
    bound = workload.size_bound(space, Shape(ROWS, FEATURES, 3, False))
    largest = space.nearest(workload.defaults | dict.fromkeys(workload.sizing))
    model = workload.estimator().set_params(**workload.fixed | largest)
    size = workload.size(model.fit(table.values, table.labels))
    assert 1 <= size <= bound, f"{largest} has size {size}, and the bound is {bound}"


WORKLOAD_CHECKS = (
    check_parameters_belong_to_the_estimator,
    check_defaults_give_the_default_model,
    check_sweeps_equal_refits,
    check_size_stays_within_its_bound,
)
