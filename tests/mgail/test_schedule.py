"""The order of updates, and upstream's quirks in collecting."""

import json
from pathlib import Path

import numpy as np
import pytest

from mgail.episode import End
from mgail.main import dispatcher
from tests.support import TINY, build_driver, short_demos

SMALL = {name: TINY["upstream"][name] for name in ("fm_size", "d_size", "p_size", "batch_size", "er_agent_size")}


def spy(owner, name, log, letter):
    method = getattr(owner, name)
    setattr(owner, name, lambda *args, **kwargs: log(letter) or method(*args, **kwargs))


def test_schedule_is_upstreams_and_promotion_sits_before_collection():
    driver = build_driver(**SMALL, n_train_iters=1501, test_interval=10_000, n_steps_train=2)
    calls = {}

    def log(letter):
        calls[str(driver.itr)] = calls.get(str(driver.itr), "") + letter

    for letter, name in zip("FDP", ["forward_model", "discriminator", "policy"], strict=True):
        spy(driver, f"train_{name}", log, letter)
    spy(driver, "collect_experience", log, "C")
    spy(driver.algorithm.er_expert, "promote", log, "A")
    tested = [driver.itr - 1 for returns in dispatcher(driver, driver.config) if returns is not None]

    assert tested == [0]
    assert set(calls.pop("0")) == {"C"}
    upstream = json.loads((Path(__file__).parent / "upstream" / "schedule.json").read_text())
    assert calls == {iteration: letters.replace("C", "AC") for iteration, letters in upstream.items()}


def cheetah(**settings):
    return build_driver(short_demos("HalfCheetah-v5"), env="HalfCheetah-v5", **{**SMALL, **settings})


def test_iteration_0_plays_whole_episodes_until_the_buffer_wraps():
    driver = cheetah(er_agent_size=2500)
    driver.train_step()
    er = driver.algorithm.er_agent
    assert (driver.env.steps, er.count, er.current) == (3000, 2500, 500)
    assert [score.rows for score in er.scores.values()] == [1000, 1000]


@pytest.mark.parametrize(("quirks", "steps"), [(True, 12), (False, 10)])
def test_short_episode_from_an_expert_pose(quirks, steps):
    driver = cheetah(quirks=quirks)
    episode = driver.collect_experience(n_steps=10, start_at_zero=False)
    assert (episode.length, episode.end, episode.whole) == (steps, End.CUT, False)
    assert (driver.algorithm.er_expert.poses == episode.poses[0]).all(axis=1).any()
    # HalfCheetah observes its pose without the first entry.
    assert np.allclose(episode.observations[0], episode.poses[0, 1:]) != quirks
    assert driver.env.get_status() != quirks


def test_rollouts_share_a_stale_start_and_are_not_stored():
    driver = cheetah()
    rollouts = driver.roll_out()
    assert (rollouts.states[:, 0] == rollouts.states[0, 0]).all()
    assert (driver.env.steps, driver.algorithm.er_agent.count) == (70, 0)


def test_without_quirks_rollouts_follow_on_and_are_stored():
    driver = cheetah(quirks=False)
    rollouts = driver.roll_out()
    np.testing.assert_array_equal(rollouts.states[1:, 0], rollouts.states[:-1, -1])
    assert driver.algorithm.er_agent.count == 70


def test_rollouts_after_a_fall_are_one_step_long():
    driver = build_driver(**SMALL, n_steps_train=200)
    lengths = driver.roll_out().taken.sum(axis=1)
    assert 1 < lengths[0] < 200
    assert lengths[1] == 1


def test_only_recorded_tests_reach_learning():
    driver = cheetah(n_episodes_test=1)
    driver.test(record=False)
    assert (driver.env.steps, driver.test_env.steps, driver.algorithm.er_agent.count) == (0, 1000, 0)
    driver.test(record=True)
    assert (driver.env.steps, driver.test_env.steps, driver.algorithm.er_agent.count) == (1000, 1000, 300)
