import numpy as np
import pytest

from mgail.episode import End, Episode
from tests.amgail.algorithms.tuned.building import paying, ranks, valued


def test_a_floor_is_the_discounted_return_and_goes_on_past_a_time_limit():
    values = valued([paying([1, 2, 4], End.TERMINATED), paying([2, 2])])
    ended, cut = values.memory.records
    assert values.floors[ended.rows].tolist() == [3, 4, 4]
    assert values.floors[cut.rows].tolist() == [4, 4]
    assert (values.terminal[ended.start], values.terminal[cut.start]) == (True, False)


def test_a_floor_does_not_count_on_a_swing_to_stay_at_its_top():
    values = valued([paying(np.tile([-8] * 10 + [0] * 10, 4))])
    assert values.floors[79] == -4


def test_demonstrations_are_compared_over_the_tasks_own_time_limit():
    short, long, partial = paying([1, 1]), paying([1, 1, 1, 1, 50, 50]), paying([9, 9], End.CUT)
    assert [rank and rank.total for rank in ranks(valued([short, long, partial], time_limit=4))] == [4, 4, None]


def test_reaching_a_goal_beats_lingering_beside_it_and_sooner_beats_later():
    lingers, unmarked = paying([0.9] * 10), paying([0.9, 0.9, 0.9, 1], End.TERMINATED)
    succeeds, crashes = paying([0.9, 1], End.TERMINATED, success=True), paying([0.9, 1], End.TERMINATED, success=False)
    values = valued([lingers, unmarked], [succeeds, crashes], time_limit=10)
    assert [rank.total for rank in ranks(values)] == pytest.approx([9, 9.1, 9.1, 1.9])
    slow, quick = ranks(valued([paying([0, 0, 1], End.TERMINATED), paying([0, 1], End.TERMINATED)], time_limit=10))
    assert quick > slow


def test_a_mark_of_success_is_worth_what_the_task_pays_for_one_and_a_score_is_never_a_reward():
    marked = [
        paying(None, End.TERMINATED, steps=3, success=mark, score=score) for mark, score in [(True, 5), (False, 1)]
    ]
    assert ranks(valued(marked)) == [None, None]
    own = [paying([0, 20], End.TERMINATED, success=True), paying([0, -3], End.TERMINATED, success=False)]
    assert [rank.total for rank in ranks(valued(marked, own))] == [20, -3, 20, -3]
    assert ranks(valued(marked, [paying([1, 20], End.TERMINATED, success=True)]))[:2] == [None, None]


def test_totals_on_the_last_row_are_not_taken_for_the_rewards_of_a_task_that_pays_at_each_step():
    values = valued([paying([0, 0, 0, 40]), paying([1, 1, 1, 1])], [paying([1, 2, 3, 4])])
    assert [rank and rank.total for rank in ranks(values)] == [None, 4, 10]
    assert not values.knows_demos


def test_marks_lose_their_worth_once_the_task_pays_before_the_end():
    values = valued([paying(None, steps=3, success=True)], [paying([0, 0, 0], success=False)])
    assert ranks(values)[0].total == 1
    values.memory.add(paying([0, 2, 0], success=False))
    values.fit(values.memory.records[1:])
    assert ranks(values)[0] is None


def test_without_a_time_limit_a_success_still_beats_lingering():
    lingers, succeeds = ranks(valued([paying([0.9] * 50)], [paying([0.9, 1], End.TERMINATED, success=True)]))
    assert succeeds > lingers


def paid_at_the_end(reward, count=40):
    rng, episodes, true = np.random.default_rng(0), [], []
    for length in rng.integers(20, 60, count):
        states, actions = rng.normal(rng.normal(), 1, (length + 1, 1)), rng.normal(0, rng.uniform(0.5, 2), (length, 1))
        true.append(reward(states[:, 0], actions[:, 0]))
        episodes.append(Episode(states, actions, np.eye(length)[-1] * true[-1].sum(), End.TIME_LIMIT))
    return episodes, true


def test_a_late_total_is_spread_over_the_steps_that_earned_it():
    episodes, true = paid_at_the_end(lambda states, actions: 1 + (states[:-1] + states[1:]) - 0.1 * actions**2)
    values = valued(episodes)
    for record, rewards in zip(values.memory.records, true, strict=True):
        np.testing.assert_allclose(values.rewards[record.rows], rewards, atol=0.05)
    assert not values.terminal.any()


def test_a_late_score_that_no_sum_explains_stays_on_the_last_step_and_ends_the_episode():
    episodes, true = paid_at_the_end(lambda states, actions: np.eye(len(actions))[-1] * (states[-1] > states[0]))
    values = valued(episodes)
    for record, rewards in zip(values.memory.records, true, strict=True):
        assert values.rewards[record.rows].tolist() == rewards.tolist()
        assert values.terminal[record.rows].all()


VARYING = np.arange(200) % 3 + 1.0


@pytest.mark.parametrize(
    ("demo", "own", "horizon"),
    [
        (paying(VARYING), [paying(VARYING)], 20),
        (paying(VARYING), [paying(VARYING)] * 50, 50),
        (paying(VARYING), [paying(VARYING)] * 150, 100),
        (paying(VARYING), [paying(VARYING, End.TERMINATED)], 100),
        (paying(np.ones(200)), [paying(np.ones(200))], 100),
        (paying(np.ones(60), End.TERMINATED), [paying(np.ones(160), End.TERMINATED)], 80),
    ],
    ids=["starts short", "grows", "up to half an episode", "terminations", "sparse rewards", "outlasting"],
)
def test_the_horizon_is_short_only_while_each_step_shows_its_worth(demo, own, horizon):
    values = valued([demo], own, gamma=0.995)
    values.fit(values.memory.records[1:])
    assert values.horizon == pytest.approx(horizon)


def test_the_horizon_stays_fixed_beside_a_discriminator():
    assert valued([paying(VARYING)], [paying(VARYING)], gamma=0.995, reward_weight=0.5).horizon == pytest.approx(100)
