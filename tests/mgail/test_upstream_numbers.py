"""Replays numbers recorded from upstream under TensorFlow 1.15 through the real training code."""

from collections import deque
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest

from mgail import common
from mgail.config import Config
from mgail.driver import Driver
from mgail.environment import Environment
from mgail.ER import Batch
from mgail.mgail import MGAIL

KEEP_PROB = np.float32(Config().do_keep_prob)


class Playback(gymnasium.Env):
    """Answers with the recorded states, and then with harmless ones."""

    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (11,))

    def __init__(self, continuous):
        self.action_space = gymnasium.spaces.Box(-1, 1, (3,)) if continuous else gymnasium.spaces.Discrete(3)

    def load(self, start, states, dones):
        self.start, self.answers, self.actions = start, deque(zip(states, dones, strict=True)), []

    def reset(self, seed=None, options=None):
        return self.start, {}

    def step(self, action):
        self.actions.append(action)
        state, done = self.answers.popleft() if self.answers else (self.start, False)
        return state, 0.0, done, False, {}


class RecordedDraws:
    def __init__(self, noise=(), masks=()):
        self.noise, self.masks = deque(noise), deque(masks)

    def normal(self, shape):
        return self.noise.popleft().reshape(shape)

    uniform = normal

    def mask(self, shape, keep_prob):
        assert keep_prob == KEEP_PROB
        return self.masks.popleft().reshape(shape) / KEEP_PROB


def recorded_buffer(states, actions, next_states=None):
    batches = deque(
        map(Batch, states, actions, [None] * len(states), states if next_states is None else next_states, strict=False)
    )
    return SimpleNamespace(sample=lambda size: batches.popleft(), cut=lambda: None)


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=1e-6, rtol=1e-5)


def variables(network, flat):
    return [
        (f"{layer}/{name}", value) for layer, parts in network.unpack(flat).items() for name, value in parts.items()
    ]


def check_weights(record, prefix, network):
    named = variables(network, network.parameters.numpy())
    assert len(named) == sum(key.startswith(prefix) for key in record)
    for name, value in named:
        np.testing.assert_allclose(value, record[f"{prefix}/{name}"].reshape(value.shape), atol=2e-7, rtol=0)


def build(record, monkeypatch):
    settings = {key.removeprefix("config/"): record[key].tolist() for key in record if key.startswith("config/")}
    continuous = settings.pop("continuous_actions")
    statistics = {"actions_mean": np.zeros(3), "actions_std": np.ones(3)}
    statistics |= {key.removeprefix("statistics/"): record[key] for key in record if key.startswith("statistics/")}
    normalization = common.Normalization(**{name: value.astype(np.float32) for name, value in statistics.items()})
    monkeypatch.setattr(common, "set_er_stats", lambda *_: normalization)

    env = Environment(Playback(continuous), seed=0)
    env.raw_actions = env.bounds_itself = True  # as on upstream's MuJoCo tasks
    algorithm = MGAIL(Config(**settings), env, er_expert=None)
    for network_name in ("forward_model", "discriminator", "policy"):
        network = getattr(algorithm, network_name)
        flat = network.parameters.numpy()
        for name, view in variables(network, flat):
            view[...] = record[f"initial/{network_name}/{name}"].reshape(view.shape)
        network.parameters.assign(flat)
    algorithm.policy.refresh_arrays()

    driver = Driver(algorithm, test_env=None)
    driver.logged = {}
    driver.update_stats = lambda module, attr, value: driver.logged.setdefault(f"{module}/{attr}", []).append(value)
    return driver


def replay_acting(record, algorithm):
    for noise_flag, kind in [(False, "greedy"), (True, "noisy")]:
        noise = record.get(f"act/{kind}_noise", record.get(f"act/{kind}_uniform", ()))
        draws = RecordedDraws(noise, record.get(f"act/{kind}_policy_mask", ()))
        actions = [algorithm.action_test(state, noise_flag, draws) for state in record["act/states"]]
        close(actions, record[f"act/{kind}_actions"])


def replay_forward_model(record, driver):
    batches = (record[f"forward_model/agent_{name}"] for name in ("states", "actions", "next_states"))
    driver.algorithm.er_agent = recorded_buffer(*batches)
    for _ in range(3):
        driver.train_forward_model()
    close(driver.logged["forward_model/loss"], record["forward_model/loss"])
    check_weights(record, "trained/forward_model", driver.algorithm.forward_model)


def replay_discriminator(record, driver):
    algorithm = driver.algorithm
    for side in ("agent", "expert"):
        batches = (record[f"discriminator/{side}_{name}"] for name in ("states", "actions"))
        setattr(algorithm, f"er_{side}", recorded_buffer(*batches))
    algorithm.discriminator_draws = RecordedDraws(masks=record["discriminator/discriminator_mask"])
    for _ in range(3):
        driver.train_discriminator()
    for statistic in ("discriminator/loss", "discriminator/accuracy"):
        close(driver.logged[statistic], record[statistic])
    check_weights(record, "trained/discriminator", algorithm.discriminator)


def replay_policy(record, driver, section, monkeypatch):
    algorithm, lengths = driver.algorithm, record[f"{section}/rollout_lengths"]
    recorded_steps = np.arange(driver.config.n_steps_train) < lengths[:, None]

    def padded(name):
        rows = record[f"{section}/{name}"]
        table = np.full((*recorded_steps.shape, rows.shape[1]), 0.5, rows.dtype)
        table[recorded_steps] = rows
        return [table]

    noise = padded("noise" if driver.env.continuous_actions else "uniform")
    algorithm.policy_draws = RecordedDraws(noise, padded("policy_mask"))
    algorithm.discriminator_draws = RecordedDraws(masks=padded("discriminator_mask"))
    driver.env.gym.load(*(record[f"{section}/{name}"] for name in ("start_state", "env_state", "env_done")))
    driver.env.abandon_episode()

    outputs, update = [], algorithm.train_policy
    with monkeypatch.context() as patch:
        patch.setattr(algorithm, "train_policy", lambda rollouts: outputs.extend(update(rollouts)) or outputs)
        driver.train_policy()

    costs, gradient_sum = outputs
    # The error limit cuts the cost afterwards, so under it the simulator takes more steps than upstream's.
    expected_steps = lengths.sum() if driver.config.total_trans_err_allowed == 1000 else recorded_steps.size
    assert len(driver.env.gym.actions) == expected_steps
    close(driver.env.gym.actions[: lengths.sum()], record[f"{section}/env_action"])
    close(costs, record[f"{section}/loss"])
    for name, gradient in variables(algorithm.policy, gradient_sum):
        expected = record[f"{section}/gradient_sum/policy/{name}"]
        np.testing.assert_allclose(gradient, expected, atol=1e-5 * np.abs(expected).max(), rtol=0)
    check_weights(record, f"{section}/trained/policy", algorithm.policy)


@pytest.mark.parametrize("name", ["continuous", "clipped", "discrete", "error_limit"])
def test_recorded_numbers(name, monkeypatch):
    record = dict(np.load(Path(__file__).parent / "upstream" / f"{name}.npz"))
    driver = build(record, monkeypatch)
    replay_acting(record, driver.algorithm)
    replay_forward_model(record, driver)
    replay_discriminator(record, driver)
    replay_policy(record, driver, "policy_0", monkeypatch)
    replay_policy(record, driver, "policy_1", monkeypatch)
