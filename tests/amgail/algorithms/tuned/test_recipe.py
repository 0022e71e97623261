import dataclasses
import itertools
import statistics

import gymnasium
import numpy as np
import pytest

import amgail
from amgail.demos import Demonstrations
from amgail.runs.training import train
from amgail.settings import resolve
from tests.support import PENDULUM, TINY, build_driver, short_demos


def weights_with_rewards_from(seed, algorithm):
    """Both the demonstrations' rewards and the simulator's are drawn from `seed`."""
    rng = np.random.default_rng(seed)
    episodes = [dataclasses.replace(each, rewards=rng.normal(size=each.length)) for each in short_demos().episodes]
    result = train(
        resolve(**TINY["tuned"], algorithm=algorithm),
        demonstrations=Demonstrations(episodes),
        env_factory=lambda: gymnasium.wrappers.TransformReward(gymnasium.make(PENDULUM), lambda _: rng.normal()),
    )
    return result.last_policy.weights["dense0"]["weights"]


@pytest.mark.parametrize(("algorithm", "same"), [("mgail", True), ("amgail", False)])
def test_rewards_reach_learning_only_under_amgail(algorithm, same):
    assert np.array_equal(weights_with_rewards_from(0, algorithm), weights_with_rewards_from(1, algorithm)) == same


def test_the_gradient_sees_the_bounded_actions_that_the_simulator_got_and_a_spread_is_learned():
    driver = build_driver(**TINY["tuned"], learn_spread=True, action_noise=1.5, p_lr=0.01)
    algorithm = driver.algorithm
    spread = algorithm.policy.arrays["spread2"]["biases"]
    for driver.itr in range(10):
        driver.train_step()
    assert spread.all()

    rollouts = driver.roll_out()
    steps = rollouts.taken.sum()
    sampled = algorithm.sample_action(algorithm.policy.unpack(), rollouts.states[:, :-1], None, rollouts.noise)
    stored = algorithm.er_agent.actions[driver.env.steps - steps : driver.env.steps]
    np.testing.assert_allclose(algorithm.normalization.raw_actions(sampled.numpy())[rollouts.taken], stored, atol=1e-4)
    assert np.abs(algorithm.er_agent.actions).max() == 3
    assert algorithm.er_agent.count == driver.env.steps, "every step is stored and counted"


def test_it_learns_to_balance_without_rewards_or_cloning():
    small = {"fm_size": 32, "d_size": (32, 32), "p_size": (32, 32), "critic_size": 32, "n_steps_train": 2}
    settings = resolve(env=PENDULUM, recipe="tuned", algorithm="mgail", clone_steps=0, max_env_steps=6000, **small)
    assert train(settings, demonstrations=short_demos(tier="tier1", steps=3000)).summary["best_return"] > 500


def test_rewards_lift_it_above_demonstrations_that_have_none():
    settings = resolve(env="Pendulum-v1", **{**TINY["tuned"], "p_size": (32, 32), "critic_size": 32, "batch_size": 64})
    settings = resolve(
        **settings.in_use() | {"n_train_iters": 2001, "test_interval": 500, "anchor_weight": 0, "gamma": 0.98}
    )
    idle = amgail.record(lambda _: [0.0], episodes=3, env="Pendulum-v1")
    unrated = Demonstrations([dataclasses.replace(each, rewards=None) for each in idle.episodes])
    summary = train(settings, demonstrations=unrated).summary
    assert summary["best_return"] > -500 > max(each.total_reward for each in idle.episodes)
    assert summary["promotions"] > 0


@pytest.mark.parametrize(("algorithm", "shortens"), [("amgail", True), ("mgail", False)])
def test_each_episode_after_settling_moves_the_horizon_of_the_critic_of_rewards_once(algorithm, shortens):
    driver = build_driver(**TINY["tuned"], algorithm=algorithm, settle_iters=5)
    driver.anchor.ends_may_be_goals = False
    upright, shares = short_demos(tier="tier1").episodes[0], []
    fall = short_demos().episodes[0]
    for driver.itr, played in enumerate([upright, upright, upright, fall, *[upright] * 4], start=4):
        driver.algorithm.er_agent.add(dataclasses.replace(played, poses=None))
        for _ in range(2):
            driver._review_episodes()
        shares.append(driver.sampler.horizon.share)
    assert shares == pytest.approx(
        [1, 0.85, 0.7225, 0.867, 0.737, 0.626, 0.532, 0.5] if shortens else [1] * 8, abs=1e-3
    )
    assert driver.sampler.horizon.gamma == pytest.approx(0.99 if shortens else 0.995)


def test_a_goal_that_ends_the_episode_switches_the_imitation_critic_off():
    env = "MountainCarContinuous-v0"
    swinging = amgail.record(lambda state: [0.8 if state[1] > 0 else -0.8], episodes=3, env=env)
    assert build_driver(swinging, env=env, **TINY["tuned"], algorithm="mgail").algorithm.critic_weight == 0
    balancing = short_demos(tier="tier1")
    assert build_driver(balancing, **TINY["tuned"], algorithm="mgail").algorithm.critic_weight > 0


def test_a_divergence_that_empties_the_buffer_is_dropped_and_made_up_for():
    steps = itertools.count(1)
    result = train(
        resolve(**TINY["tuned"]),
        demonstrations=amgail.record(lambda _: [0.0], episodes=1, env="Pendulum-v1"),
        env_factory=lambda: gymnasium.wrappers.TransformReward(
            gymnasium.make("Pendulum-v1"), lambda reward: np.nan if next(steps) == 99 else reward
        ),
    )
    assert result.summary["diverged_episodes"] == 1
    assert result.tests[0].env_steps >= 99 + TINY["tuned"]["fill_steps"]


@pytest.mark.slow
def test_it_passes_its_demonstrators_on_half_cheetah():
    settings = {"env": "HalfCheetah-v5", "demos": ("tier3",), "recipe": "tuned", "stop_when_solved": True}
    steps = [train(resolve(**settings, seed=seed)).summary["solved_env_steps"] or np.inf for seed in range(5)]
    assert statistics.median(steps) <= 22_000
