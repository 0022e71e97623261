import numpy as np
import pytest

from amgail.algorithms.tuned.anchor import LEAST_HOLD, Anchor
from mgail import common
from mgail.episode import End, Episode
from mgail.ER import ER


def episode(total, end=End.TIME_LIMIT, length=2):
    return Episode(np.zeros((length + 1, 1)), np.zeros((length, 1)), np.full(length, total / length), end)


def buffer(totals, *more):
    episodes = [*map(episode, totals), *more]
    return common.load_er(ER(100, 1, 1, 0, np.random.default_rng(0)), episodes)


def test_rewards_choose_the_best_fifth_only_if_they_may_rank():
    expert = buffer([1, 9, 2, 3, 4])
    assert Anchor(expert, ranked=True).rows.tolist() == [2, 3]
    assert Anchor(expert, ranked=False).rows.tolist() == list(range(10))


def test_episodes_that_fall_are_hardly_held_to():
    falls = buffer([], episode(2, End.FALL, 2), episode(9, End.FALL, 9))
    assert Anchor(falls, ranked=True).hold == LEAST_HOLD
    assert Anchor(buffer([5]), ranked=True).hold == 1
    assert Anchor(falls, ranked=False).hold == 1, "without rewards, nothing shows that they are falls"


def test_episodes_that_do_better_by_ending_sooner_have_reached_a_goal():
    anchor = Anchor(buffer([], episode(-5, End.FALL, 5), episode(-9, End.FALL, 9)), ranked=True)
    assert (anchor.ends_may_be_goals, anchor.hold) == (True, 1)


def test_a_long_piece_is_not_left_out_for_one_short_episode():
    assert len(Anchor(buffer([5], episode(0, End.CUT, 50)), ranked=True).rows) == 52


def test_the_hold_loosens_while_the_agent_does_better():
    anchor = Anchor(buffer([5]), ranked=True)
    for total in (6, 7, 4):
        anchor.compare(total, fell=False)
    assert anchor.hold == 0.5 * 0.5 * 1.25


def test_where_only_the_agent_falls_the_critic_must_earn_its_weight():
    anchor, trust = Anchor(buffer([5]), ranked=True), []
    anchor.start(holds=True)
    for total, fell in (4, False), (1, True), (6, False):
        anchor.compare(total, fell)
        trust.append(anchor.trust)
    assert trust == [1, 0.03, 0.06]


@pytest.mark.parametrize(("last_end", "holds", "rows"), [(End.FALL, True, 4), (End.FALL, False, 2), (End.CUT, True, 2)])
def test_where_episodes_can_fall_a_sound_clone_takes_every_upright_one_that_is_as_good(last_end, holds, rows):
    anchor = Anchor(buffer([100, 96, 94, 1], episode(99, last_end)), ranked=True)
    anchor.start(holds)
    assert anchor.rows.tolist() == list(range(rows))


def test_episodes_that_time_out_before_a_goal_stay_out_of_the_anchor():
    anchor = Anchor(buffer([-200] * 3, episode(-192, End.FALL, 2)), ranked=True)
    anchor.start(holds=True)
    assert (anchor.rows.tolist(), anchor.ends_may_be_goals, anchor.hold) == ([6, 7], True, 1)
