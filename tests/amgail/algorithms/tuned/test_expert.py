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
    *demos, own = (paying(each, End.TERMINATED) for each in ([3, 3], [1, 1], [2, 2], rewards))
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


def test_a_tie_replaces_the_agents_oldest_episode_and_never_a_demonstration():
    demos = [paying(each, End.TERMINATED) for each in ([0, 0], [0, 0], [0, 1])]
    assert promoted(demos, [paying([0, 1], End.TERMINATED)] * 3).members == [2, 4, 5]


def test_trust_follows_improvements_against_the_clones_own_rate():
    trust = Trust(TunedSettings(anchor_weight=3, anchor_range=6), action_size=1)
    trust.calibrate([True, False])
    quiet = trust.noise
    assert trust.hold == 3
    for _ in range(5):
        trust.judge(True, 200)
    assert trust.hold == pytest.approx(0.5)
    assert trust.noise > quiet
    trust.judge(False, 200)
    assert trust.level == pytest.approx(1 - 0.22), "at the clone's rate of one half, a miss costs what a gain gives"
    for _ in range(9):
        trust.judge(False, 200)
    assert trust.level == pytest.approx(0.3), "experience keeps what it has earned"
