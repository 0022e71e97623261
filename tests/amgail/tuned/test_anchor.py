import numpy as np

from amgail.tuned.anchor import LEAST_HOLD, Anchor
from mgail import common
from mgail.episode import End, Episode
from mgail.ER import ER


def buffer(totals, end=End.TIME_LIMIT):
    episodes = [Episode(np.zeros((3, 1)), np.zeros((2, 1)), [total, 0], end) for total in totals]
    return common.load_er(ER(100, 1, 1, 0, np.random.default_rng(0)), episodes)


def test_rewards_choose_the_best_fifth_only_if_they_may_rank():
    expert = buffer([1, 9, 2, 3, 4])
    assert Anchor(expert, ranked=True).rows.tolist() == [2, 3]
    assert Anchor(expert, ranked=False).rows.tolist() == list(range(10))


def test_episodes_that_fall_are_hardly_held_to():
    assert Anchor(buffer([5], End.FALL), ranked=True).hold == LEAST_HOLD
    assert Anchor(buffer([5]), ranked=True).hold == 1


def test_the_hold_loosens_while_the_agent_does_better_and_each_episode_counts_once():
    anchor, agent = Anchor(buffer([5]), ranked=True), buffer([6, 7, 4])
    for _ in range(2):
        anchor.compare(agent)
        assert anchor.hold == 0.5 * 0.5 * 1.25
