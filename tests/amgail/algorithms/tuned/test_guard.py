import pytest

from amgail.algorithms.tuned.guard import GUARDED_STEPS, Guard
from tests.amgail.algorithms.tuned.building import paying, valued


def guard_after(totals, noise=0.1, given=False):
    """The starting policy's episodes have totals of 1, 2, 3 and 4."""
    values = valued([paying([1, 1])], [paying([total / 2] * 2) for total in (1, 2, 3, 4, *totals)])
    guard = Guard(values)
    guard.begin(values.memory.records[1:5], most_noise=0.5, given=given)
    for record in values.memory.records[5:]:
        guard.judge(record, noise)
    return guard


@pytest.mark.parametrize(("total", "win_rate", "is_open"), [(0.5, 0, False), (2.5, 0.5, False), (4, 0.875, True)])
def test_it_opens_once_episodes_beat_those_of_the_start(total, win_rate, is_open):
    guard = guard_after([total] * 200)
    assert (guard.win_rate, guard.is_open) == (pytest.approx(win_rate, abs=1e-4), is_open)


def test_it_closes_again_when_they_fall_behind():
    assert not guard_after([9] * 50 + [0.5] * 50).is_open


def test_noisier_episodes_are_not_held_against_the_policy():
    assert guard_after([0.5] * 50, noise=0.6).win_rate == 0.5


def test_a_lucky_start_cannot_hold_it_for_ever():
    guard = guard_after([0.5] * 200)
    guard.steps = GUARDED_STEPS
    assert guard.is_open


@pytest.mark.parametrize(("given", "is_open"), [(False, True), (True, False)])
def test_a_given_policy_is_held_for_longer_while_training_only_equals_it(given, is_open):
    guard = guard_after([2.5] * 200, given=given)
    guard.steps = 15_000
    assert guard.is_open == is_open
