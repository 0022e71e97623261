"""What may be assumed of an environment beyond Gymnasium's interface."""

from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np

from mgail.types import Array

_TRIAL_STEPS = 5
_TRIAL_SEEDS = range(1, 5)


def _wrappers(gym: gymnasium.Env[Any, Any]) -> Iterator[gymnasium.Wrapper[Any, Any, Any, Any]]:
    while isinstance(gym, gymnasium.Wrapper):
        yield gym
        gym = gym.env


def declared_time_limit(gym: gymnasium.Env[Any, Any]) -> int | None:
    limits = [each._max_episode_steps for each in _wrappers(gym) if isinstance(each, gymnasium.wrappers.TimeLimit)]
    return min(limits, default=None)


def is_plain(gym: gymnasium.Env[Any, Any]) -> bool:
    """Whether it has only the wrappers of `gymnasium.make`. Any other may change observations or hold state."""
    return all(type(each).__name__ in ("TimeLimit", "OrderEnforcing", "PassiveEnvChecker") for each in _wrappers(gym))


def is_built_in(gym: gymnasium.Env[Any, Any], *families: str) -> bool:
    """Whether it is one of Gymnasium's own tasks of these families, as it comes."""
    return is_plain(gym) and type(gym.unwrapped).__module__.startswith(tuple(f"gymnasium.envs.{f}." for f in families))


def pose_decides(simulator: Any) -> bool:
    """Tries whether qpos and qvel are a MuJoCo task's whole state. A goal or a timer may be kept elsewhere."""
    space = simulator.action_space
    if not isinstance(space, gymnasium.spaces.Box):
        return False
    wishes = np.random.default_rng(0).uniform(-0.1, 0.1, (_TRIAL_STEPS, *space.shape))
    actions = wishes.clip(space.low, space.high).astype(space.dtype)

    def step(action: Array) -> Array:
        observation, reward, *_ = simulator.step(action.copy())
        return np.append(np.asarray(gymnasium.spaces.flatten(simulator.observation_space, observation)), float(reward))

    def step_from(pose: tuple[Array, Array]) -> Array:
        simulator.set_state(*pose)
        return step(actions[0])

    try:
        simulator.reset(seed=0)
        for action in actions:
            step(action)
        pose = simulator.data.qpos.copy(), simulator.data.qvel.copy()
        expected = step_from(pose)
        for seed in _TRIAL_SEEDS:
            simulator.reset(seed=seed)
            # The solver starts from its last answer, so contacts differ a little.
            if not np.allclose(step_from(pose), expected, rtol=1e-3, atol=1e-4):
                return False
    except Exception:
        return False
    return True
