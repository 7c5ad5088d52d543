import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from evofront.plugin import Choice, Range, Space

DOMAINS = [
    Range(1, 128, log=True),
    Range(-3, 9, step=4),
    Range(0.01, 2.0, log=True),
    Range(0.0, 0.5, step=0.1),
    Range(0, 1.0),
    Choice((None, "sqrt", 1, 1.0, True)),
]


@given(st.sampled_from(DOMAINS), st.floats(0, 1))
def test_a_position_gives_a_value_that_gives_the_position_back(domain, position):
    value = domain.at(position)
    assert value in domain
    assert repr(domain.at(domain.position(value))) == repr(value)


@given(st.sampled_from(DOMAINS), st.none() | st.integers(-9, 999) | st.floats(-9, 9) | st.just("x"))
def test_the_nearest_value_is_allowed(domain, value):
    assert domain.nearest(value) in domain


def test_integers_are_drawn_evenly_with_their_bounds():
    values = [Range(1, 4).at(position) for position in (np.arange(400) + 0.5) / 400]
    assert np.bincount(values).tolist() == [0, 100, 100, 100, 100]


def test_no_limit_maps_to_the_highest_and_shares_map_to_counts():
    assert Range(2, 32).nearest(None) == Choice((4, 32, 8)).nearest(None) == 32
    assert Range(1, 20).nearest(1.0) == 20


def test_a_dependent_parameter_is_present_only_under_its_choice():
    space = Space({"k": Choice(("a", "b")), "d": Range(2, 5)}, {"d": {"k": Choice(("a",))}})
    assert (space.at([0, 0]), space.at([1, 0])) == ({"k": "a", "d": 2}, {"k": "b"})
    assert {"k": "b", "d": 2} not in space and {"k": "a"} not in space
