"""The rule of promotion, by example and by seeded properties."""

import dataclasses

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from amgail.ER import ER
from mgail import ER as base
from mgail import common
from mgail.episode import End, Episode


def episode(tag, length, total, end=End.TERMINATED, from_reset=True):
    """Every column of step t holds `tag` and t, and the whole reward comes in the first step."""
    marks = np.column_stack([np.full(length + 1, tag), np.arange(length + 1)])
    return Episode(marks, marks[:-1], total * (marks[:-1, 1] == 0), end, from_reset, poses=marks)


def buffers(demonstrations, agent_size=100, spare=0):
    rng = np.random.default_rng(0)
    capacity = sum(each.length for each in demonstrations) + spare
    return common.load_er(ER(capacity, 2, 2, 2, rng), demonstrations), base.ER(agent_size, 2, 2, 2, rng)


def tags(er):
    return [int(er.get_episode(each).actions[0, 0]) for each in er.ranked()]


def test_one_best_episode_a_round_replaces_the_worst():
    expert, agent = buffers([episode(1, 5, 30), episode(2, 5, 10), episode(3, 5, 20)])
    common.load_er(agent, [episode(4, 5, 25), episode(5, 5, 40), episode(6, 5, 10)])
    history = [(expert.promote(agent), tags(expert)) for _ in range(3)]
    assert history == [(True, [3, 1, 5]), (True, [4, 1, 5]), (False, [4, 1, 5])]
    assert expert.promotions == 2


def test_among_equals_the_oldest_goes_and_an_equal_does_not_enter():
    expert, agent = buffers([episode(1, 5, 10), episode(2, 5, 10)])
    common.load_er(agent, [episode(3, 5, 10), episode(4, 5, 11)])
    assert [expert.promote(agent), expert.promote(agent)] == [True, False]
    assert tags(expert) == [2, 4]


def test_an_episode_that_would_cost_one_as_good_gives_way_to_the_next_best():
    expert, agent = buffers([episode(1, 4, 10), episode(2, 4, 30)])
    common.load_er(agent, [episode(3, 6, 30), episode(4, 3, 20)])
    assert expert.promote(agent)
    assert tags(expert) == [4, 2]


def test_a_promoted_episode_gives_reset_poses():
    expert, agent = buffers([episode(1, 5, 10)])
    agent.add(episode(2, 5, 20))
    expert.promote(agent)
    assert expert.sample_pose()[0] == 2


def test_a_cut_demonstration_has_no_rank_and_stays():
    expert, agent = buffers([episode(1, 5, 10), episode(2, 5, 0, End.CUT)])
    agent.add(episode(3, 5, 20))
    expert.promote(agent)
    assert set(expert.sample(100).actions[:, 0]) == {2, 3}


shapes = st.tuples(st.integers(1, 12), st.integers(-5, 20))
agent_episodes = st.tuples(
    shapes, st.sampled_from([End.TERMINATED, End.TIME_LIMIT, End.CUT]), st.booleans(), st.booleans()
)


@settings(max_examples=200)
@given(
    st.lists(shapes, min_size=1, max_size=8),
    st.lists(agent_episodes, max_size=30),
    st.integers(5, 40),
    st.integers(0, 9),
)
def test_properties(demonstrations, played, agent_size, spare):
    whole = {tag: episode(tag, *shape) for tag, shape in enumerate(demonstrations)}
    expert, agent = buffers(list(whole.values()), agent_size, spare)
    capacity, worst, gone = expert.memory_size, -np.inf, set()

    for tag, (shape, end, from_reset, promote) in enumerate(played, start=100):
        new = episode(tag, *shape, end, from_reset)
        agent.add(new)
        if from_reset and end != End.CUT:
            whole[tag] = new
        before = set(tags(expert))
        if promote:
            expert.promote(agent)

        held = tags(expert)
        gone |= before - set(held)
        assert len(set(held)) == len(held), "no duplicates"
        assert not gone & set(held), "each episode enters once"
        assert set(held) <= whole.keys(), "only whole episodes"
        live = np.count_nonzero(expert.episode_ids != base.NO_EPISODE)
        assert live == sum(whole[each].length for each in held) <= capacity == len(expert.rewards)
        assert whole[held[0]].total_reward >= worst, "the worst return never falls"
        worst = whole[held[0]].total_reward
        for episode_id, each in zip(expert.ranked(), held, strict=True):
            stored, original = expert.get_episode(episode_id), whole[each]
            assert (stored.end, expert.scores[episode_id].total) == (original.end, original.total_reward)
            for column in ("observations", "actions", "rewards"):
                np.testing.assert_array_equal(getattr(stored, column), getattr(original, column))
            np.testing.assert_array_equal(stored.poses[1:], original.poses[1:])
            np.testing.assert_array_equal(expert.prestates[expert.episode_ids == episode_id], original.actions)


def marked(tag, total, **marks):
    return dataclasses.replace(episode(tag, 5, total), **marks)


def promote_all(demonstrations, played):
    expert, agent = buffers(demonstrations)
    common.load_er(agent, played)
    while expert.promote(agent):
        pass
    return set(tags(expert))


def test_a_failure_never_replaces_a_success_and_a_success_always_replaces_a_failure():
    demonstrations = [marked(1, 10, success=True), marked(2, 50, success=False)]
    assert promote_all(demonstrations, [marked(3, 40, success=False)]) == {1, 2}
    assert promote_all(demonstrations, [marked(3, 5, success=True), marked(4, 99, success=False)]) == {1, 3}


def test_an_environment_that_reports_no_success_competes_by_return():
    assert promote_all([marked(1, 10, success=True)], [marked(2, 11)]) == {2}


def test_a_score_says_which_demonstration_goes_and_is_never_set_against_a_return():
    demonstrations = [marked(1, 0, score=5), marked(2, 0.5, score=2), marked(3, 1, score=1)]
    assert promote_all(demonstrations, [marked(4, 1)]) == {1, 3, 4}
