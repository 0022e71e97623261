import dataclasses
import logging
from itertools import islice

import numpy as np
import pytest

from amgail.algorithms.reward_model import RatingER
from amgail.demos import Demonstrations
from amgail.tasks.environments import make_gym
from amgail.tasks.playing import play
from mgail import common
from mgail.environment import Environment
from mgail.episode import End, Episode
from mgail.ER import ER
from mgail.errors import InputError
from tests.support import build_driver, short_demos

CHEETAH = "HalfCheetah-v5"


def without_rewards(episodes):
    return [dataclasses.replace(each, rewards=None) for each in episodes]


def test_a_random_agent_is_enough_to_rank_running_episodes(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("amgail"), "propagate", True)
    caplog.set_level(logging.INFO, "amgail")
    episodes = [*short_demos(CHEETAH, "tier1", 5000).episodes, *short_demos(CHEETAH, "tier3", 5000).episodes]
    driver = build_driver(
        Demonstrations([episodes[0], *without_rewards(episodes[1:])]), env=CHEETAH, er_agent_size=5000
    )
    assert "rated by a reward model" in caplog.text

    driver.train_step()
    expert = driver.algorithm.er_expert
    assert expert.refresh(1, driver.algorithm.er_agent)
    rated, true = [score.total for score in expert.scores.values()], [each.total_reward for each in episodes]
    assert rated[0] == true[0], "known rewards stay"
    assert np.corrcoef(np.argsort(np.argsort([rated, true])))[0, 1] >= 0.9


@pytest.mark.parametrize("algorithm", ["half_mgail", "filtered_bc"])
def test_algorithms_that_rank_before_any_step_refuse(algorithm):
    with pytest.raises(InputError, match=r"lack rewards, scores and success labels\. The algorithms mgail, bc"):
        build_driver(Demonstrations(without_rewards(short_demos().episodes)), algorithm=algorithm)


def test_without_episode_marks_it_says_what_is_missing():
    first = short_demos().episodes[0]
    with pytest.raises(InputError, match=r"lack marked ends of episodes\. The algorithms mgail, bc"):
        build_driver(Demonstrations.from_arrays(first.observations[:-1], first.actions))


def promote_all(demonstrations, *rounds):
    """Returns the expert buffer after each list of the agent's episodes has had its chances."""
    sizes = demonstrations[0].observations.shape[1], demonstrations[0].actions.shape[1], 0, np.random.default_rng(0)
    expert = RatingER(sum(each.length for each in demonstrations), *sizes, 1)
    common.load_er(expert, without_rewards(demonstrations))
    agent = ER(100_000, *sizes)
    for played in rounds:
        common.load_er(agent, played)
        for iteration in range(len(played)):
            expert.refresh(iteration, agent)
    return expert


def lost(expert, demonstrations):
    return [each for index, each in enumerate(demonstrations) if index not in expert.scores]


@pytest.mark.parametrize("lucky", [0, 3])
def test_idling_never_replaces_a_mountain_car_that_reached_its_goal(lucky):
    env, rng = Environment(make_gym("MountainCarContinuous-v0"), 0), np.random.default_rng(0)

    def episodes(count, force, noise=0.0):
        return list(islice(play(env, lambda state: force * np.sign(state[1:]) + rng.normal(0, noise, 1)), count))

    demonstrations = episodes(10, 0.3)
    assert min(each.total_reward for each in demonstrations) > 90
    played = episodes(5, 0, 0.3) + episodes(5, 0, 0.01) + episodes(lucky, 1.0)
    assert promote_all(demonstrations, played).promotions == 0


def walk(speed, rng, noise=0.0, size=1, effort=0.01):
    """Twenty steps along the first axis. Being beyond 1 pays, and never ends the episode."""
    actions = rng.normal(0, noise, (20, size)) + speed * np.eye(size)[0]
    states = rng.normal(0, 0.05, size) + 0.1 * np.cumsum(np.pad(actions, [(1, 0), (0, 0)]), axis=0)
    return Episode(states, actions, (states[1:, 0] > 1) - effort * np.sum(actions**2, axis=1), End.TIME_LIMIT)


@pytest.mark.parametrize("effort", [0, 0.01])
@pytest.mark.parametrize("size", [1, 20])
def test_a_goal_that_ends_nothing_is_safe_from_idling_and_from_luck(size, effort):
    rng = np.random.default_rng(0)
    demonstrations = [walk(1, rng, 0.1, size, effort) for _ in range(10)]
    idle = [walk(0, rng, noise, size, effort) for noise in (0.01, 1) * 15]
    lucky = walk(0.6, rng, 0.01, size, effort)
    assert 0 < lucky.total_reward < min(each.total_reward for each in demonstrations)
    assert promote_all(demonstrations, idle, [lucky]).promotions == 0


@pytest.mark.parametrize("env_id", ["InvertedPendulum-v5", CHEETAH, "Hopper-v5"])
def test_better_episodes_replace_rated_ones_and_only_worse_ones(env_id):
    poor, good = short_demos(env_id, "tier3", 10_000).episodes, short_demos(env_id, "tier1", 5000).episodes
    demonstrations, played = [*poor[::2], *good[:2]], [*poor[1::2], *good[2:]]
    expert = promote_all(demonstrations, played)
    promoted = [score.total for index, score in expert.scores.items() if index >= len(demonstrations)]
    assert max(promoted) == max(each.total_reward for each in played)
    assert {len(demonstrations) - 2, len(demonstrations) - 1} <= expert.scores.keys()
    assert max(each.total_reward for each in lost(expert, demonstrations)) < max(promoted)


def test_a_success_replaces_a_marked_failure_without_any_rating():
    rng = np.random.default_rng(0)
    demonstrations = [dataclasses.replace(walk(1, rng), success=each, score=3) for each in (True, False)]
    played = [dataclasses.replace(walk(speed, rng), success=speed > 0) for speed in (0, 0.7)]
    assert lost(promote_all(demonstrations, played), demonstrations) == demonstrations[1:]
