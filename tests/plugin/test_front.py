import moocore
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evofront.plugin import Bar, Reference, nondominated

points = st.lists(st.tuples(st.integers(0, 20), st.integers(1, 150)), min_size=1, max_size=30)


@given(points)
def test_front_and_hypervolume_agree_with_moocore(points):
    hits, size = np.array(points).T
    accuracy = hits / 20
    plane = np.column_stack([(1 - accuracy) / 0.6, np.log(size) / np.log(100)])
    best = nondominated(accuracy, size)
    assert sorted(map(tuple, plane[best])) == sorted(map(tuple, moocore.filter_dominated(plane)))
    area = Reference(0.6, 100).area(accuracy[best], size[best])
    assert area == pytest.approx(moocore.hypervolume(plane, ref=[1, 1]), abs=1e-12)


def test_held_out_area_keeps_a_step_that_falls():
    # Half the width at height 0.8, then half at 0.4.
    assert Reference(0.5, 100).area(np.array([0.9, 0.7]), np.array([1, 10])) == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("accuracy", "size", "rejected"),
    [
        ([[0.7]], [9], True),
        ([[0.78]], [9], False),  # within the slack
        ([[0.7]], [8], False),  # its rival is the smaller point
        ([[0.1]], [2], False),  # smaller than anything so far
        ([[0.6], [0.7]], [3, 9], True),  # the front's own point does not keep it alive
        ([[0.78, 0.91]], [9], True),  # the slack has run out
    ],
)
def test_bar(accuracy, size, rejected):
    bar = Bar(np.array([3, 9]), np.array([[0.6, 0.7], [0.8, 0.9]]), (0.05, 0.0))
    assert bar.rejects(np.array(accuracy), np.array(size)) is rejected
