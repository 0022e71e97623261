import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgail import common
from mgail.episode import End, Episode
from mgail.ER import ER
from mgail.errors import TrainingError


def numbered(first, length, end=End.TERMINATED, **more):
    """Step n goes from state n to n + 1, with action and reward n."""
    numbers = np.arange(first, first + length + 1.0)[:, None]
    return Episode(numbers, numbers[:-1], numbers[:-1, 0], end, poses=-numbers, **more)


def ring(size):
    return ER(size, 1, 1, 1, np.random.default_rng(0))


@given(st.integers(5, 40), st.lists(st.integers(1, 50), min_size=1, max_size=8))
def test_the_rows_that_can_be_sampled_are_upstreams(size, lengths):
    er, ended = ring(size), np.zeros(size, bool)
    for written, length in zip(np.cumsum([0, *lengths]), lengths, strict=False):
        er.add(numbered(written * 2, length))
        for step in range(length):
            ended[(written + step) % size] = step == length - 1
    expected = [row for row in range(1, er.count) if row != er.current and not ended[row - 1]]
    assert np.flatnonzero(er.can_sample(np.arange(size))).tolist() == expected
    if expected:
        rows = er.sample_rows(2000)
        assert sorted(set(rows)) == expected
        np.testing.assert_array_equal(er.prestates[rows], er.get_state(rows - 1))


def test_a_batch_is_aligned_and_a_copy():
    er = common.load_er(ring(20), [numbered(0, 8), numbered(100, 8)])
    batch = er.sample(50)
    np.testing.assert_array_equal(batch.states, batch.actions)
    np.testing.assert_array_equal(batch.states + 1, batch.next_states)
    assert not np.shares_memory(batch.states, er.sample(50).states)


def test_no_valid_row_is_an_error_and_not_a_hang():
    with pytest.raises(TrainingError, match="no row"):
        common.load_er(ring(5), [numbered(0, 1)] * 3).sample(1)


def test_only_whole_episodes_that_the_ring_has_not_cut_are_scored():
    er = ring(12)
    for episode in [numbered(0, 4), numbered(10, 2, End.CUT), numbered(20, 2, from_reset=False), numbered(30, 3)]:
        er.add(episode)
    assert [score.total for score in er.scores.values()] == [6, 93]
    er.add(numbered(40, 2, End.TIME_LIMIT))
    assert [score.total for score in er.scores.values()] == [93, 81]
    np.testing.assert_array_equal(er.get_episode(4).observations[:, 0], [40, 41, 42])


def test_pieces_join_into_one_episode_unless_cut_or_dropped():
    er = ring(30)
    er.add(numbered(0, 3, End.NONE))
    er.add(numbered(3, 2))
    er.add(numbered(10, 3, End.NONE))
    er.cut()
    er.add(numbered(20, 3, End.NONE))
    er.drop_open_episode()
    assert list(er.scores.values()) == [(10, 5, None)]
    assert er.ends[7] == End.CUT
    assert set(er.sample(500).rewards) == {1, 2, 3, 4, 11, 12}


def test_statistics_are_of_states_after_actions_and_a_constant_gets_deviation_1():
    observations = np.array([[50, 0.1], [1, 0.1], [3, np.nextafter(np.float32(0.1), 1)]])
    er = ER(9, 2, 1, 0, np.random.default_rng(0))
    er.add(Episode(observations, np.full((3, 1), 0.3)))
    scale = common.set_er_stats(er, continuous_actions=True)
    np.testing.assert_allclose([scale.states_mean, scale.states_std], [[2, 0.1], [1, 1]], rtol=2e-7)
    np.testing.assert_allclose([scale.actions_mean, scale.actions_std], [[0.3], [1]])
