"""A checked set of episodes, wherever they came from."""

import dataclasses
import hashlib
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from amgail.demos import reading
from amgail.demos.contents import Contents, combine
from amgail.demos.formats import saved
from amgail.demos.provenance import Provenance
from amgail.demos.request import Request, log_notes
from amgail.demos.tables.arrays import table_of_mapping
from mgail.config import MAX_ROWS
from mgail.episode import End, Episode
from mgail.errors import InputError

logger = logging.getLogger(__name__)

UNNAMED = "The demonstrations"
_MOST_CHOICES = 100


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Demonstrations:
    """Episodes of equal observation and action sizes, in raw units.

    Attributes:
        episodes: Whole and partial episodes. A discrete action is one column, with the value that `step` takes.
        sources: The name of each source and its number of episodes, in order, for messages.
        observation_names: The file's own name for each value of an observation, if it has any.
        action_names: The same for an action.
        provenances: The environment in which each source was recorded, where it says so.
    """

    episodes: tuple[Episode, ...]
    sources: tuple[tuple[str, int], ...]
    observation_names: tuple[str, ...] | None
    action_names: tuple[str, ...] | None
    provenances: tuple[Provenance | None, ...]
    _discrete_actions: bool | None

    def __init__(
        self,
        episodes: Iterable[Episode],
        sources: Iterable[tuple[str, int]] = (),
        *,
        observation_names: Sequence[str] | None = None,
        action_names: Sequence[str] | None = None,
        discrete_actions: bool | None = None,
        provenances: Iterable[Provenance | None] = (),
    ) -> None:
        # A buffer would join an unfinished episode to the one after it.
        closed = tuple(each if each.end else dataclasses.replace(each, end=End.CUT) for each in episodes)
        named = tuple(sources) or ((UNNAMED, len(closed)),)
        vars(self).update(
            episodes=closed,
            sources=named,
            observation_names=tuple(observation_names) if observation_names else None,
            action_names=tuple(action_names) if action_names else None,
            provenances=tuple(provenances) or (None,) * len(named),
            _discrete_actions=discrete_actions,
        )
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
    def of_sources(cls, parts: Sequence[tuple[str, Contents]]) -> Demonstrations:
        whole = combine([contents for _, contents in parts])
        return cls(
            whole.episodes,
            [(name, len(contents.episodes)) for name, contents in parts],
            observation_names=whole.observation_names,
            action_names=whole.action_names,
            discrete_actions=whole.discrete_actions,
            provenances=[contents.provenance for _, contents in parts],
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
        *,
        episode: ArrayLike | None = None,
        success: ArrayLike | None = None,
        score: ArrayLike | None = None,
    ) -> Demonstrations:
        """Cuts arrays with a row for each step into episodes. Float32 arrays are not copied.

        Either flag ends an episode, and so does a change of the id in `episode`. `success` and `score` have a value
        for each step or for each episode.
        """
        given = {
            "observations": observations, "actions": actions, "rewards": rewards,
            "next_observations": next_observations, "terminals": terminals, "timeouts": timeouts,
            "qpos": qpos, "qvel": qvel, "episode": episode, "success": success, "score": score,
        }  # fmt: skip
        request = Request(score_column="" if score is None else "score")
        with reading.naming(UNNAMED):
            table = table_of_mapping({name: values for name, values in given.items() if values is not None}, request)
            episodes = reading.finish(table, request).episodes
        log_notes(UNNAMED, request.take_notes())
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
    def discrete_actions(self) -> bool:
        """Whether an action is a choice: as the source declares, or else if it is one of a few whole numbers."""
        if self._discrete_actions is not None:
            return self._discrete_actions
        if self.action_size > 1:
            return False
        values = np.unique(np.concatenate([episode.actions for episode in self.episodes]))
        return bool(not (values % 1).any() and np.ptp(values) < _MOST_CHOICES)

    @property
    def name(self) -> str:
        return ", ".join(name for name, _ in self.sources)

    def by_source(self) -> Iterator[tuple[str, Contents]]:
        start = 0
        for (name, count), provenance in zip(self.sources, self.provenances, strict=True):
            episodes = list(self.episodes[start : (start := start + count)])
            yield (
                name,
                Contents(episodes, self.observation_names, self.action_names, self._discrete_actions, provenance),
            )

    def meant_for(self, env_id: str) -> Demonstrations:
        """Returns the same episodes without any record of another environment, for which `env_id` might refuse them."""
        parts = []
        for name, contents in self.by_source():
            foreign = contents.provenance is not None and contents.provenance.env != env_id.rpartition(":")[2]
            if foreign:
                logger.warning("%s was not recorded in %s. The copy names no environment.", name, env_id)
            parts.append((name, dataclasses.replace(contents, provenance=None) if foreign else contents))
        return Demonstrations.of_sources(parts)

    def origin(self, index: int) -> str:
        """Names an episode by its source and its place there."""
        for name, count in self.sources:
            if index < count:
                return f"{name}: episode {index}"
            index -= count
        raise IndexError(index)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes an npz file from which `load` gives the same episodes."""
        saved.write(combine([contents for _, contents in self.by_source()]), Path(path))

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
