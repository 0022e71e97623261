import numpy as np
import pytest

from amgail.algorithms.tuned.returns import sample_returns
from mgail import common
from mgail.episode import End, Episode
from mgail.ER import ER


def drawn_by_state(episodes, size=20):
    er = common.load_er(ER(size, 1, 1, 0, np.random.default_rng(0)), episodes)
    returns = sample_returns(er, 300, steps=3, gamma=0.5)
    columns = returns.states[:, 0], returns.rewards, returns.durations, returns.later_states[:, 0], returns.discounts
    return {state: tuple(rest) for state, *rest in zip(*columns, strict=True)}


def steps(first, end, last_outcome=True):
    """Four steps from state `first`, with rewards 1, 2, 4 and 8."""
    states = np.arange(first, first + 4.0 + last_outcome)[:, None]
    return Episode(states, np.zeros((4, 1)), [1, 2, 4, 8], end)


@pytest.mark.parametrize("end", [End.TIME_LIMIT, End.CUT, End.NONE])
def test_only_a_fall_has_no_future(end):
    drawn = drawn_by_state([steps(0, End.FALL), steps(10, end)])
    assert [drawn[state] for state in (0, 1, 3)] == [(3, 1.75, 3, 0.125), (6, 1.75, 4, 0), (8, 1, 4, 0)]
    assert [drawn[state] for state in (11, 12, 13)] == [(6, 1.75, 14, 0.125), (8, 1.5, 14, 0.25), (8, 1, 14, 0.5)]


def test_a_missing_last_outcome_is_never_invented():
    drawn = drawn_by_state([steps(0, End.FALL, last_outcome=False), steps(10, End.TIME_LIMIT, last_outcome=False)])
    assert (drawn[3][0], drawn[3][-1]) == (8, 0)
    assert drawn[12] == (4, 1, 13, 0.5)
    assert 13 not in drawn


def test_returns_wrap_round_the_ring_and_stop_at_its_newest_row():
    drawn = drawn_by_state([steps(0, End.FALL), steps(10, End.NONE)], size=6)
    assert drawn[10] == (3, 1.75, 13, 0.125)
    assert drawn[13] == (8, 1, 14, 0.5)
