"""Upstream's 200-iteration cycle against the very same steps in the bare simulator."""

import time
from typing import Any, NamedTuple

import numpy as np

from amgail import demos, wiring
from amgail.cloning import Cloner
from amgail.environments import make_gym
from amgail.settings import resolve
from mgail.environment import Environment
from mgail.types import Array

CYCLE = 200


class Timing(NamedTuple):
    """Medians over the cycles."""

    steps: float
    training_seconds: float
    simulator_seconds: float
    ratio: float


class TapedEnvironment(Environment):
    """Keeps every episode's seed, pose and actions, so that they can be played again."""

    tape: list[tuple[int, Array | None, list[Any]]]

    def _reset(self, seed: int, pose: Array | None, stale: bool) -> Array:
        state = super()._reset(seed, pose, stale)
        self.tape.append((seed, pose, self._actions))
        return state

    def replay_seconds(self) -> float:
        """Times the tape in the simulator alone, without even Gymnasium's wrappers."""
        simulator: Any = self.gym.unwrapped
        started = time.perf_counter()
        for seed, pose, actions in self.tape:
            simulator.reset(seed=seed)
            if pose is not None:
                simulator.set_state(pose[: self.qpos_size], pose[self.qpos_size :])
            for action in actions:
                simulator.step(action)
        return time.perf_counter() - started


def time_cycles(env_id: str, cycles: int) -> Timing:
    """Times AMGAIL on tier 1. The policy is cloned and barely moves, so that rollouts run their full length."""
    settings = resolve(env=env_id, er_agent_size=10_000, prep_time=CYCLE, p_lr=1e-9, do_keep_prob=0.99)
    # Even a cloned Hopper trips over upstream's stale start states.
    upright = '{"terminate_when_unhealthy": false}' if env_id.startswith("Hopper") else "{}"
    env = TapedEnvironment(make_gym(env_id, upright), settings.seed)
    env.tape = []
    episodes = demos.fit(demos.load(["tier1"], env_id), env, clip_actions=False)
    driver = wiring.build_driver(settings, wiring.expert_buffer(settings, episodes, env), env, env)
    Cloner(driver.algorithm).clone(np.arange(driver.algorithm.er_expert.count), steps=2000)

    timings = []
    for _ in range(2 + cycles):
        env.tape, steps = [], env.steps
        env.abandon_episode()
        started = time.perf_counter()
        for _ in range(CYCLE):
            driver.train_step()
            driver.itr += 1
        training, simulator = time.perf_counter() - started, env.replay_seconds()
        timings.append((env.steps - steps, training, simulator, training / simulator))
    # The first two cycles fill the buffer and compile.
    return Timing(*np.median(timings[2:], axis=0).tolist())
