import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evofront.data.preprocessing import preprocessor, transform
from evofront.data.splits import split
from evofront.data.table import Table
from evofront.spec.experiment import Validation


@pytest.mark.filterwarnings("ignore")
@given(
    seed=st.integers(0, 999),
    rows=st.sampled_from([4, 30, 500]),
    values=st.sampled_from([1, 3, 12, 63, 64, 65, 150]),
    missing=st.sampled_from([0, 0.05, 0.6]),
    impute=st.booleans(),
)
def test_transform_equals_the_documented_pipeline(seed, rows, values, missing, impute):
    rng = np.random.default_rng(seed)
    cells = rng.integers(values, size=(rows + 40, 4)) + np.array([0, 0.25, 0, 0.5])
    cells[rng.random(cells.shape) < missing] = np.nan
    words = [f"v{i:03}" for i in range(values)]
    table = Table(cells, None, list("abcd"), {"a": words, "c": words}, "y", [])
    frame = pd.DataFrame(cells, columns=table.columns)
    for name in "ac":
        frame[name] = frame[name].map(dict(enumerate(words))).astype(object)
    plain = preprocessor(["b", "d"], ["a", "c"], impute=impute)
    X, X_held = transform(table, cells[:rows], cells[rows:], impute=impute, dtype=float)
    np.testing.assert_array_equal(X, plain.fit_transform(frame[:rows]))
    np.testing.assert_array_equal(X_held, plain.transform(frame[rows:]))


def test_a_class_of_one_row_goes_to_training():
    labels = np.array([2] + [0, 1] * 20)
    splits = split(labels, Validation(), 0)
    assert 0 in splits.train and sorted([*splits.train, *splits.test]) == list(range(41))
