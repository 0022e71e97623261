"""The replay buffer: a ring buffer of transitions in raw units."""

from typing import NamedTuple

import numpy as np

from mgail.checkpoint import Keys
from mgail.episode import End, Episode
from mgail.errors import TrainingError
from mgail.types import Array

NO_EPISODE = -1


class Batch(NamedTuple):
    """Copies of B rows, raw."""

    states: Array  # [B, S], before the action
    actions: Array  # [B, A]
    rewards: Array  # [B]
    next_states: Array  # [B, S]


class Score(NamedTuple):
    """A whole episode's total reward, its number of rows, and whether it succeeded, if that is known."""

    total: float
    rows: int
    success: bool | None = None


class ER:
    """A row holds an action, its reward, the state before it, and the state, end and simulator state after it.

    Attributes:
        scores: By id, each episode from a normal reset to a real end that is still here in full.
    """

    columns = (
        "prestates", "actions", "rewards", "states", "has_state", "ends", "poses", "has_pose", "episode_ids", "first"
    )  # fmt: skip
    saved: Keys = (*columns, "count", "current", "scores", "next_id", ("open", "_open"), "rng")

    def __init__(
        self, memory_size: int, state_dim: int, action_dim: int, pose_dim: int, rng: np.random.Generator
    ) -> None:
        self.memory_size = memory_size
        self.prestates = np.zeros((memory_size, state_dim), np.float32)
        self.actions = np.zeros((memory_size, action_dim), np.float32)
        self.rewards = np.zeros(memory_size, np.float32)
        self.states = np.zeros((memory_size, state_dim), np.float32)
        # Many demonstration files lack an episode's last outcome.
        self.has_state = np.zeros(memory_size, bool)
        self.ends = np.zeros(memory_size, np.int8)
        self.poses = np.zeros((memory_size, pose_dim), np.float32)
        self.has_pose = np.zeros(memory_size, bool)
        self.episode_ids = np.full(memory_size, NO_EPISODE, np.int64)
        self.first = np.zeros(memory_size, bool)
        self.count = 0
        self.current = 0
        self.scores: dict[int, Score] = {}
        self.next_id = 0
        self._open: Score | None = None
        self.rng = rng

    def add(self, steps: Episode) -> None:
        """Writes at `current`. Steps that follow an end of NONE continue that episode."""
        rows = (self.current + np.arange(len(steps.actions))) % self.memory_size
        if self.count + len(rows) > self.memory_size:
            for overwritten in np.unique(self.episode_ids[rows]).tolist():
                self.scores.pop(overwritten, None)
        self._write(rows, steps)
        self.current = (int(rows[-1]) + 1) % self.memory_size

    def _write(self, rows: Array, steps: Episode) -> None:
        before = self._open or Score(0.0, 0)
        score = Score(before.total + (steps.total_reward or 0.0), before.rows + len(rows), steps.success)
        index = np.arange(len(rows))[-self.memory_size :]
        rows = rows[index]
        after = np.minimum(index + 1, len(steps.observations) - 1)

        self.prestates[rows] = steps.observations[index]
        self.actions[rows] = steps.actions[index]
        self.rewards[rows] = 0 if steps.rewards is None else steps.rewards[index]
        self.states[rows] = steps.observations[after]
        self.has_state[rows] = after > index
        self.ends[rows] = End.NONE
        self.ends[rows[-1]] = steps.end
        if steps.poses is None or not self.poses.size:
            self.has_pose[rows] = False
        else:
            known = np.isfinite(steps.poses[after]).all(axis=1) & (after > index)
            self.has_pose[rows] = known
            self.poses[rows[known]] = steps.poses[after[known]]
        self.episode_ids[rows] = self.next_id
        self.first[rows] = (index == 0) & (self._open is None and steps.lost_reward is None)
        self.count = max(self.count, int(rows.max()) + 1)

        self._open = score
        if steps.whole and score.rows <= self.memory_size:
            self.scores[self.next_id] = score
        if steps.end != End.NONE:
            self._close()

    def cut(self) -> None:
        """Ends the episode being written, if there is one."""
        if self._open is not None:
            self.ends[self.current - 1] = End.CUT
            self._close()

    def _close(self) -> None:
        self._open = None
        self.next_id += 1

    def drop_open_episode(self) -> None:
        """Removes the rows of the episode being written."""
        self.remove(self.next_id)
        self.cut()

    def remove(self, *episode_ids: int) -> None:
        self.episode_ids[np.isin(self.episode_ids, episode_ids)] = NO_EPISODE
        for episode_id in episode_ids:
            self.scores.pop(episode_id, None)

    def filled_rows(self) -> Array:
        return np.flatnonzero(self.episode_ids != NO_EPISODE)

    def get_state(self, index: int | Array) -> Array:
        """Returns the state after the action of each row."""
        return self.states.take(index % self.count, axis=0)

    def get_episode(self, episode_id: int) -> Episode:
        """Returns a copy of one of the episodes in `scores`."""
        rows = np.flatnonzero(self.episode_ids == episode_id)
        rows = np.roll(rows, -1 - int(self.ends[rows].argmax()))  # it may wrap round the buffer's end
        observed = rows[self.has_state[rows]]
        poses = np.where(self.has_pose[observed, None], self.poses[observed], np.nan)
        return Episode(
            observations=np.concatenate([self.prestates[rows[:1]], self.states[observed]]),
            actions=self.actions[rows],
            rewards=self.rewards[rows],
            end=End(self.ends[rows[-1]]),
            poses=np.pad(poses, [(1, 0), (0, 0)], constant_values=np.nan),
            success=self.scores[episode_id].success,
        )

    def can_sample(self, rows: Array) -> Array:
        """Upstream finds a row's state in the row before, so it skips every row where that is another episode's."""
        continues = (self.episode_ids[rows] != NO_EPISODE) & ~self.first[rows]
        allowed: Array = continues & (rows != 0) & (rows != self.current)
        return allowed

    def sample_rows(self, size: int) -> Array:
        """Draws rows uniformly and with replacement."""
        rows = np.empty(0, np.int64)
        while len(rows) < size:
            drawn = self.rng.integers(max(self.count, 1), size=size + size // 4 + 1)
            drawn = drawn[self.can_sample(drawn)]
            if len(drawn) == 0 and not self.can_sample(np.arange(self.count)).any():
                raise TrainingError("A buffer has no row to learn from: an episode's first step is never sampled.")
            rows = np.concatenate([rows, drawn])
        return rows[:size]

    def sample(self, size: int) -> Batch:
        rows = self.sample_rows(size)
        return Batch(self.prestates.take(rows, 0), self.actions.take(rows, 0), self.rewards[rows], self.get_state(rows))

    def sample_pose(self, tries: int = 100) -> Array | None:
        """Returns the simulator state of a sampled row, or None if the rows hold none."""
        rows = self.sample_rows(tries)
        rows = rows[self.has_pose[rows]]
        return self.poses[rows[0]].copy() if len(rows) else None

    def refresh(self, itr: int, er_agent: ER) -> bool:
        """Lets an expert buffer that adapts change itself after an update. Returns whether it did."""
        return False

    def restored(self) -> None:
        self.memory_size = len(self.rewards)  # a tier that another CPU records has another length
        self.scores = {int(key): Score(*score) for key, score in self.scores.items()}
        self._open = Score(*self._open) if self._open else None
