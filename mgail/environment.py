"""A Gymnasium environment with flat float32 states and a record of the current episode.

In names, a `pose` is MuJoCo's simulator state: qpos, then qvel. An episode can start from one.
"""

import functools
import logging
import math
import warnings
from typing import Any, NamedTuple

import gymnasium
import mujoco
import numpy as np
from gymnasium.envs.mujoco.mujoco_env import MujocoEnv
from gymnasium.spaces import Box, Discrete

from mgail import simulators
from mgail.episode import End, Episode
from mgail.errors import InputError, TrainingError
from mgail.randomness import stream
from mgail.types import Array

logger = logging.getLogger(__name__)

# Without a declared time limit, an episode that has not ended by now is taken to be endless.
MAX_EPISODE_STEPS = 10_000
MAX_DIVERGED_IN_A_ROW = 20
_FLOAT32_MAX = float(np.finfo(np.float32).max)
_BAD_NUMBER_WARNINGS = slice(int(mujoco.mjtWarning.mjWARN_BADQPOS), int(mujoco.mjtWarning.mjWARN_BADCTRL) + 1)

# Without a handler, MuJoCo writes MUJOCO_LOG.TXT to the working directory.
mujoco.set_mju_user_warning(logger.debug)
# Upstream's rollouts go on after a termination, which CartPole would report in every episode.
warnings.filterwarnings("ignore", message=".*even though this environment has already returned terminated")


class DivergedError(Exception):
    """A step's outcome is not finite, or MuJoCo reset itself. The episode must be dropped."""


class Outcome(NamedTuple):
    """What a score needs of an episode. One that diverged has the steps before that, and no success label."""

    total: float
    length: int
    success: bool | None
    diverged: bool
    first_state: Array

    @classmethod
    def of(cls, episode: Episode) -> Outcome:
        return cls(episode.total_reward or 0.0, episode.length, episode.success, False, episode.observations[0].copy())


class Environment:
    """One simulator, the steps taken in it, and what happened since its last reset.

    Attributes:
        time_limit: The one that it declares. None: it may truncate episodes by itself, or never.
        step_limit: No episode is longer than this.
        built_in: Whether it is one of Gymnasium's own MuJoCo or classic-control tasks, with no further wrapper.
        is_simulator: Whether it is that or another bare MuJoCo task, so that extra steps can move no hardware.
        replayable: Whether a resume returns to the middle of its episode. It turns False if that was tried in vain.
        raw_actions: For upstream's algorithm. Actions are recorded as they were asked for, before the bounds.
        bounds_itself: Whether raw actions may even reach it, as they do upstream. MuJoCo bounds the force.
        dropped: The episodes that diverged, until a test takes them.
    """

    saved = (
        "rng", "steps", "diverged", ("diverged_in_a_row", "_diverged_in_a_row"), ("seed", "_seed"),
        ("start_pose", "_start_pose"), ("stale", "_stale"), ("actions", "_actions"), ("taken", "_taken"),
        ("state", "_state"),
    )  # fmt: skip

    def __init__(self, gym: gymnasium.Env[Any, Any], seed: int, consumer: str = "environment") -> None:
        self.gym = gym
        self.name = gym.spec.id if gym.spec else type(gym.unwrapped).__name__
        self.rng = stream(seed, consumer)
        self.steps = 0
        self.diverged = 0
        self._diverged_in_a_row = 0
        self.dropped: list[Outcome] = []
        self.raw_actions = False
        self.bounds_itself = simulators.is_built_in(gym, "mujoco")
        self._found_endless = False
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
        self.state_size = gymnasium.spaces.flatdim(observations)
        self.action_size = gymnasium.spaces.flatdim(actions)
        self._box_observations = isinstance(observations, Box)

        self.time_limit = simulators.declared_time_limit(self.gym)
        self.step_limit = self.time_limit or MAX_EPISODE_STEPS

        simulator, plain = self.gym.unwrapped, simulators.is_plain(self.gym)
        self._mujoco: Any = simulator if isinstance(simulator, MujocoEnv) else None
        self.built_in = simulators.is_built_in(self.gym, "mujoco", "classic_control")
        self.is_simulator = self.replayable = self.built_in or (plain and self._mujoco is not None)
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
        self._state: Array | None = None
        self._states: list[Array] = []
        self._poses: list[Array] = []
        self._actions: list[Any] = []
        self._rewards: list[float] = []
        self._taken = 0
        self._success: bool | None = None

    def reset(self, pose: Array | None = None, stale: bool = False) -> Array:
        """Starts an episode, from `pose` if it can. With `stale`, returns the state from before the pose was set."""
        if pose is not None and not self.takes_poses:
            pose = None
        if self._seed is not None:
            self._diverged_in_a_row = 0
        return self._reset(int(self.rng.integers(2**31)), pose, stale)

    @functools.cached_property
    def takes_poses(self) -> bool:
        """Found by trying, which ends the current episode."""
        works = bool(self.pose_size) and simulators.pose_decides(self._mujoco)
        if self.pose_size and not works:
            logger.info("%s has more state than qpos and qvel, so every episode starts at a normal reset.", self.name)
        return works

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
        given, action = self._bound(action) if self.continuous_actions else self._choose(action)
        try:
            observation, reward, terminated, truncated, info = self._step(given)
            state, reward = self._observe(observation), float(reward)
            timed_out = truncated or len(self._actions) + 1 >= self.step_limit
            self._success = _success_in(info) if terminated or timed_out else None
        except Exception as error:
            raise TrainingError(f"{self.name} raised {error!r} in step.") from error
        self.steps += 1
        finite = abs(reward) < _FLOAT32_MAX and math.isfinite(state.dot(state))
        if not finite or (self._mujoco and np.count_nonzero(self._bad_numbers)):
            self._drop_episode()
        self._actions.append(action)
        self._rewards.append(reward)
        self.end = End.TERMINATED if terminated else End.TIME_LIMIT if timed_out else End.NONE
        if timed_out and not (terminated or truncated or self.time_limit or self._found_endless):
            self._found_endless = True
            logger.warning(
                "%s declares no time limit, so an episode was truncated after %d steps. "
                "Set a limit with --env_kwargs='{\"max_episode_steps\": N}'.",
                self.name,
                self.step_limit,
            )
        return state

    def _bound(self, action: Array) -> tuple[Array, Array]:
        """Returns what the environment gets and what is recorded. They are apart, since it may change its own."""
        space: Any = self.action_space
        raw = np.array(action).reshape(self.action_size)
        if self.raw_actions and self.bounds_itself:
            return raw.reshape(space.shape), raw
        bounded = np.minimum(np.maximum(raw, space.low.ravel()), space.high.ravel()).astype(space.dtype, copy=False)
        if not np.isfinite(bounded).all():
            self._drop_episode()
        return bounded.reshape(space.shape).copy(), raw if self.raw_actions else bounded

    def _choose(self, index: Any) -> tuple[int, int]:
        space: Any = self.action_space
        if not 0 <= index < self.action_size:
            raise TrainingError(f"There is no action of index {index} in {space}, the action space of {self.name}.")
        return int(index) + int(space.start), int(index)

    def _observe(self, observation: Any) -> Array:
        if not self._box_observations:
            observation = gymnasium.spaces.flatten(self.gym.observation_space, observation)
        state: Array = np.array(observation, np.float32).reshape(self.state_size)
        self._states.append(state)
        self._state = state
        if self.pose_size:
            self._poses.append(np.concatenate(self._pose))
        return state

    def _drop_episode(self) -> None:
        self.dropped.append(Outcome(math.fsum(self._rewards), len(self._rewards), None, True, self._states[0]))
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

    @property
    def at_start(self) -> bool:
        """Whether no step has been taken since the reset."""
        return not self._actions

    def get_state(self) -> Array:
        return self._states[-1]

    def render(self) -> None:
        """Draws one frame in a window. Left in that mode, Gymnasium would draw every step."""
        simulator = self.gym.unwrapped
        mode = simulator.render_mode
        try:
            if self.gym.render_mode != "human":
                simulator.render_mode = "human"
            self.gym.render()
        except Exception as error:
            raise TrainingError(f"Cannot show {self.name} in a window: {error}") from error
        finally:
            simulator.render_mode = mode

    def take_steps(self, cut: bool = False) -> Episode:
        """Returns the steps since the reset or the last call. With `cut`, an unfinished episode is marked as cut."""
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
        """Replays the saved episode, which rebuilds a simulator's hidden state if it leads to the saved state."""
        counters = self._taken, self.steps, self.diverged, self._diverged_in_a_row
        if self._seed is None or not self.replayable:
            self._forget_episode()
        elif self._replay(self._seed, self._actions, self._state):
            self._taken, self.steps, self.diverged, self._diverged_in_a_row = counters
        else:
            _, self.steps, self.diverged, self._diverged_in_a_row = counters
            self.replayable = False
            self._forget_episode()

    def _replay(self, seed: int, actions: list[Any], reached: Array | None) -> bool:
        state = self._reset(seed, self._start_pose, self._stale)
        try:
            for action in actions:
                state = self.step(action)
        except DivergedError:
            return False
        return self.built_in if reached is None else np.array_equal(state, reached)


def _success_in(info: dict[str, Any]) -> bool | None:
    mark = info.get("is_success", info.get("success"))
    return None if mark is None else bool(np.all(mark))
