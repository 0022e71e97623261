import dataclasses
import statistics

import gymnasium
import numpy as np
import pytest

from amgail.demos import Demonstrations
from amgail.settings import resolve
from amgail.training import train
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


@pytest.mark.slow
def test_it_passes_its_demonstrators_on_half_cheetah():
    settings = {"env": "HalfCheetah-v5", "demos": ("tier3",), "recipe": "tuned", "stop_when_solved": True}
    steps = [train(resolve(**settings, seed=seed)).summary["solved_env_steps"] or np.inf for seed in range(5)]
    assert statistics.median(steps) <= 22_000
