import numpy as np
import pytest

from amgail.algorithms.tuned.expert import ExpertBuffer
from amgail.algorithms.tuned.settings import TunedSettings
from amgail.algorithms.tuned.trust import Trust
from mgail.episode import End
from tests.amgail.algorithms.tuned.building import paying, valued


def promoted(demos, own):
    values = valued(demos, own)
    expert = ExpertBuffer(values.memory, values.ranks, least_room=1, uses_marks=True)
    expert.promote(values.memory.records[len(demos) :])
    return expert


@pytest.mark.parametrize(
    ("rewards", "members"),
    [([2, 1], [0, 2, 3]), ([1, 1], [0, 1, 2]), ([1, 1, 1], [0, 1, 2]), ([2, 2, 1], [0, 3]), ([5] * 9, [3])],
    ids=["better than the worst", "a tie", "would cost a better one", "displaces two", "longer than the buffer"],
)
def test_an_episode_replaces_only_worse_ones(rewards, members):
    *demos, own = (paying(each, End.FALL) for each in ([3, 3], [1, 1], [2, 2], rewards))
    assert promoted(demos, [own]).members == members


def test_demonstrations_that_cannot_be_compared_stay_and_keep_half_the_weight():
    expert = promoted([paying(None, steps=2, score=score) for score in (1, 5)], [paying([k, k]) for k in (1, 2, 3)])
    assert (expert.members, expert.promotions) == ([0, 1, 3, 4], 3)
    weights = np.diff(expert.pool.cumulative, prepend=0)
    # In each pair, the better is two deviations above the worse.
    np.testing.assert_allclose(weights, np.tile([1, np.e**2], 2) * 4 / (1 + np.e**2))


def test_the_bar_is_set_by_the_episodes_that_are_cloned_most():
    mixed = [paying([total, 0.5]) for total in (1, 2, 3, 100, 101, 102, 103)]
    assert promoted(mixed, []).bar.total == 100.5


def test_an_episode_far_below_consistent_demonstrations_is_not_near_them():
    expert = promoted([paying([total, 0.5]) for total in (100, 101, 102)], [paying([100, 0.5]), paying([60, 0.5])])
    assert [expert.is_neared_by(record) for record in expert.memory.records[3:]] == [True, False]


def test_trust_follows_improvements_against_the_clones_own_rate():
    trust = Trust(TunedSettings(anchor_weight=3, anchor_range=6), action_size=1)
    trust.calibrate([True, False])
    quiet = trust.noise
    for improved in [True, False] * 10:
        trust.judge(improved, False, 200)
    assert (trust.hold, trust.noise) == (3, quiet)
    for _ in range(10):
        trust.judge(True, False, 200)
    assert trust.hold == pytest.approx(0.5)
    assert trust.noise > quiet
    for near in [True, False] * 15:
        trust.judge(False, near, 200)
    assert trust.level == pytest.approx(0.3), "experience keeps what it has earned"
