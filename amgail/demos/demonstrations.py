"""A checked set of episodes, wherever they came from."""

import dataclasses
import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from numpy.typing import ArrayLike

from amgail.demos.episodes import split
from amgail.demos.formats import saved
from mgail.config import MAX_ROWS
from mgail.episode import End, Episode
from mgail.errors import InputError

UNNAMED = "The demonstrations"


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Demonstrations:
    """Episodes of equal observation and action sizes, in raw units.

    Attributes:
        episodes: Whole episodes and cut pieces. A discrete action is one column, with the value that `step` takes.
        sources: The name of each source and its number of episodes, in order, for messages.
    """

    episodes: tuple[Episode, ...]
    sources: tuple[tuple[str, int], ...]

    def __init__(self, episodes: Iterable[Episode], sources: Iterable[tuple[str, int]] = ()) -> None:
        # A buffer would join an unfinished episode to the one after it.
        closed = tuple(each if each.end else dataclasses.replace(each, end=End.CUT) for each in episodes)
        object.__setattr__(self, "episodes", closed)
        object.__setattr__(self, "sources", tuple(sources) or ((UNNAMED, len(closed)),))
        if not closed:
            raise InputError(f"{self.name}: there are no episodes; expected at least one.")
        if self.steps > MAX_ROWS:
            raise InputError(f"{self.name}: there are {self.steps:,} steps; the limit is {MAX_ROWS:,}.")
        expected = self.observation_size, self.action_size
        for index, episode in enumerate(closed):
            sizes = episode.observations.shape[1], episode.actions.shape[1]
            if sizes != expected:
                raise InputError(
                    f"{self.origin(index)}: it has observations of size {sizes[0]} and actions of size {sizes[1]}; "
                    f"expected {expected[0]} and {expected[1]}, as in the episodes before it."
                )

    @classmethod
    def from_arrays(
        cls,
        observations: ArrayLike,
        actions: ArrayLike,
        rewards: ArrayLike | None = None,
        next_observations: ArrayLike | None = None,
        terminals: ArrayLike | None = None,
        timeouts: ArrayLike | None = None,
        qpos: ArrayLike | None = None,
        qvel: ArrayLike | None = None,
    ) -> "Demonstrations":
        """Cuts arrays with a row for each step into episodes. Either flag ends one. Float32 arrays are not copied."""
        try:
            episodes = split(observations, actions, rewards, next_observations, terminals, timeouts, qpos, qvel)
        except InputError as error:
            raise InputError(f"{UNNAMED}: {error}.") from error
        return cls(episodes)

    @property
    def steps(self) -> int:
        return sum(episode.length for episode in self.episodes)

    @property
    def has_rewards(self) -> bool:
        """Whether every episode has rewards."""
        return all(episode.rewards is not None for episode in self.episodes)

    @property
    def observation_size(self) -> int:
        return int(self.episodes[0].observations.shape[1])

    @property
    def action_size(self) -> int:
        return int(self.episodes[0].actions.shape[1])

    @property
    def name(self) -> str:
        return ", ".join(name for name, _ in self.sources)

    def origin(self, index: int) -> str:
        """Names an episode by its source and its place there."""
        for name, count in self.sources:
            if index < count:
                return f"{name}: episode {index}"
            index -= count
        raise IndexError(index)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes an npz file from which `load` gives the same episodes."""
        saved.write(self.episodes, Path(path))

    def fingerprint(self) -> str:
        """Returns a hex digest of the content, whichever files it came from."""
        digest = hashlib.sha256()
        for episode in self.episodes:
            arrays = episode.observations, episode.actions, episode.rewards, episode.poses
            shapes = [None if array is None else array.shape for array in arrays]
            lost = None if episode.lost_reward is None else float(episode.lost_reward)
            digest.update(repr((shapes, int(episode.end), bool(episode.from_reset), lost)).encode())
            for array in arrays:
                digest.update(b"" if array is None else array.tobytes())
            # Marks count only where they can rank, so that a run stored before they were read still resumes.
            if episode.score is not None:
                digest.update(repr(float(episode.score)).encode())
            if episode.success is not None and episode.rewards is None:
                digest.update(repr(bool(episode.success)).encode())
        return digest.hexdigest()

    def __repr__(self) -> str:
        return f"<Demonstrations: {len(self.episodes)} episodes, {self.steps} steps>"
