"""A Gymnasium environment with flat float32 states, pose resets and a record of the current episode."""

import logging
import math
import warnings
from collections.abc import Iterator
from typing import Any

import gymnasium
import mujoco
import numpy as np
from gymnasium.envs.mujoco.mujoco_env import MujocoEnv
from gymnasium.spaces import Box, Discrete

from mgail.episode import End, Episode
from mgail.errors import InputError, TrainingError
from mgail.randomness import stream
from mgail.types import Array

logger = logging.getLogger(__name__)

DEFAULT_TIME_LIMIT = 1000
MAX_DIVERGED_IN_A_ROW = 20
_FLOAT32_MAX = float(np.finfo(np.float32).max)
_BAD_NUMBER_WARNINGS = slice(int(mujoco.mjtWarning.mjWARN_BADQPOS), int(mujoco.mjtWarning.mjWARN_BADCTRL) + 1)

# Without a handler, MuJoCo writes MUJOCO_LOG.TXT to the working directory.
mujoco.set_mju_user_warning(logger.debug)
# Upstream's rollouts go on after a fall, which CartPole would report in every episode.
warnings.filterwarnings("ignore", message=".*even though this environment has already returned terminated")


class DivergedError(Exception):
    """A step's outcome is not finite, or MuJoCo reset itself. The episode must be dropped."""


class Environment:
    """One simulator, the steps taken in it, and what happened since its last reset."""

    saved = (
        "rng", "steps", "diverged", ("diverged_in_a_row", "_diverged_in_a_row"), ("seed", "_seed"),
        ("start_pose", "_start_pose"), ("stale", "_stale"), ("actions", "_actions"), ("taken", "_taken"),
    )  # fmt: skip

    def __init__(self, gym: gymnasium.Env[Any, Any], seed: int, consumer: str = "environment") -> None:
        self.gym = gym
        self.name = gym.spec.id if gym.spec else type(gym.unwrapped).__name__
        self.rng = stream(seed, consumer)
        self.steps = 0
        self.diverged = 0
        self._diverged_in_a_row = 0
        self._connect()
        self._forget_episode()

    def _connect(self) -> None:
        actions, observations = self.gym.action_space, self.gym.observation_space
        if not isinstance(actions, Box | Discrete):
            raise InputError(f"{self.name} has actions of {actions}; only Box and Discrete are supported.")
        if isinstance(actions, Box) and not np.issubdtype(actions.dtype, np.floating):
            raise InputError(
                f"{self.name} has actions of {actions}; a Box must hold floats. For choices, use Discrete."
            )
        if not observations.is_np_flattenable:
            raise InputError(f"{self.name} has observations of {observations}, which cannot be flattened.")
        self.action_space = actions
        self.continuous_actions = isinstance(actions, Box)
        self._action_shape = actions.shape
        self._first_action = int(actions.start) if isinstance(actions, Discrete) else 0
        self.state_size = gymnasium.spaces.flatdim(observations)
        self.action_size = gymnasium.spaces.flatdim(actions)
        self._box_observations = isinstance(observations, Box)

        wrappers = list(_wrappers(self.gym))
        limits = [each._max_episode_steps for each in wrappers if isinstance(each, gymnasium.wrappers.TimeLimit)]
        self.time_limit = min(limits, default=DEFAULT_TIME_LIMIT)

        simulator = self.gym.unwrapped
        self._mujoco: Any = simulator if isinstance(simulator, MujocoEnv) else None
        # Any other wrapper may change observations or hold state that we cannot see.
        plain = all(type(each).__name__ in ("TimeLimit", "OrderEnforcing", "PassiveEnvChecker") for each in wrappers)
        self.replayable = plain and (self._mujoco is not None or ".classic_control." in type(simulator).__module__)
        # `step` keeps the time limit itself, so the plain wrappers would only cost time.
        self._step = (simulator if plain else self.gym).step
        self.qpos_size = self.pose_size = 0
        if self._mujoco:
            self._bad_numbers = self._mujoco.data.warning.number[_BAD_NUMBER_WARNINGS]
            if plain and hasattr(simulator, "_get_obs"):
                self._pose = self._mujoco.data.qpos, self._mujoco.data.qvel
                self.qpos_size = self._mujoco.model.nq
                self.pose_size = self.qpos_size + self._mujoco.model.nv

    def _forget_episode(self) -> None:
        self.end = End.CUT
        self._seed: int | None = None
        self._start_pose: Array | None = None
        self._stale = False
        self._states: list[Array] = []
        self._poses: list[Array] = []
        self._actions: list[Any] = []
        self._rewards: list[float] = []
        self._taken = 0
        self._success: bool | None = None

    def reset(self, pose: Array | None = None, stale: bool = False) -> Array:
        """Starts an episode, from `pose` if given. With `stale`, returns the state from before the pose was set."""
        if self._seed is not None:
            self._diverged_in_a_row = 0
        return self._reset(int(self.rng.integers(2**31)), pose, stale)

    def _reset(self, seed: int, pose: Array | None, stale: bool) -> Array:
        self._forget_episode()
        self._seed, self._start_pose, self._stale = seed, pose, stale
        try:
            observation, _ = self.gym.reset(seed=seed)
            if pose is not None and self._mujoco:
                self._mujoco.set_state(pose[: self.qpos_size], pose[self.qpos_size :])
                if not stale:
                    observation = self._mujoco._get_obs()
            state = self._observe(observation)
        except Exception as error:
            raise TrainingError(f"{self.name} raised {error!r} in reset.") from error
        if not np.isfinite(state).all():
            raise TrainingError(f"{self.name} gave an observation that is not finite on reset.")
        self.end = End.NONE
        return state

    def step(self, action: Any) -> Array:
        """Takes a raw action [A], or an index, and returns the raw next state. `end` then says how it ended."""
        try:
            given = action.reshape(self._action_shape) if self.continuous_actions else int(action) + self._first_action
            observation, reward, terminated, truncated, info = self._step(given)
            state, reward = self._observe(observation), float(reward)
            timed_out = truncated or len(self._actions) + 1 >= self.time_limit
            self._success = _success_in(info) if terminated or timed_out else None
        except Exception as error:
            raise TrainingError(f"{self.name} raised {error!r} in step.") from error
        self.steps += 1
        finite = abs(reward) < _FLOAT32_MAX and math.isfinite(state.dot(state))
        if not finite or (self._mujoco and np.count_nonzero(self._bad_numbers)):
            self._drop_episode()
        self._actions.append(action)
        self._rewards.append(reward)
        self.end = End.FALL if terminated else End.TIME_LIMIT if timed_out else End.NONE
        return state

    def _observe(self, observation: Any) -> Array:
        if not self._box_observations:
            observation = gymnasium.spaces.flatten(self.gym.observation_space, observation)
        state: Array = np.array(observation, np.float32).reshape(self.state_size)
        self._states.append(state)
        if self.pose_size:
            self._poses.append(np.concatenate(self._pose))
        return state

    def _drop_episode(self) -> None:
        self._forget_episode()
        self.diverged += 1
        self._diverged_in_a_row += 1
        if self._diverged_in_a_row >= MAX_DIVERGED_IN_A_ROW:
            raise TrainingError(
                f"{self.name} diverged, or gave an observation or reward that is not finite, "
                f"in {MAX_DIVERGED_IN_A_ROW} episodes in a row."
            )
        raise DivergedError

    def abandon_episode(self) -> None:
        """Ends the episode here, so that `get_status` asks for a reset."""
        self._forget_episode()
        self._diverged_in_a_row = 0

    def get_status(self) -> bool:
        """Whether the last step ended the episode."""
        return self.end != End.NONE

    def get_state(self) -> Array:
        return self._states[-1]

    def render(self) -> None:
        """Draws one frame in a window. Left in that mode, Gymnasium would draw every step."""
        simulator = self.gym.unwrapped
        mode, simulator.render_mode = simulator.render_mode, "human"
        try:
            simulator.render()
        except Exception as error:
            raise TrainingError(f"Cannot show {self.name} in a window: {error}") from error
        finally:
            simulator.render_mode = mode

    def take_steps(self, cut: bool = False) -> Episode:
        """Returns the steps since the reset or the last call. With `cut`, an unfinished piece is marked as cut."""
        first, self._taken = self._taken, len(self._actions)
        actions = np.array(self._actions[first:])
        return Episode(
            observations=np.array(self._states[first:]),
            actions=actions if self.continuous_actions else np.eye(self.action_size)[actions],
            rewards=np.array(self._rewards[first:]),
            end=End.CUT if cut and not self.end else self.end,
            from_reset=self._start_pose is None,
            poses=np.array(self._poses[first:]) if self.pose_size else None,
            success=self._success,
        )

    def restored(self) -> None:
        """Replays the saved episode, which rebuilds all of a simulator's hidden state exactly."""
        seed, actions, taken, steps = self._seed, self._actions, self._taken, self.steps
        if seed is None or not self.replayable:
            self._forget_episode()
            return
        self._reset(seed, self._start_pose, self._stale)
        for action in actions:
            self.step(action)
        self._taken, self.steps = taken, steps


def _success_in(info: dict[str, Any]) -> bool | None:
    mark = info.get("is_success", info.get("success"))
    return None if mark is None else bool(np.all(mark))


def _wrappers(gym: gymnasium.Env[Any, Any]) -> Iterator[gymnasium.Wrapper[Any, Any, Any, Any]]:
    while isinstance(gym, gymnasium.Wrapper):
        yield gym
        gym = gym.env
