"""Whole episodes end to end, so that a batch of rows and of what follows them is a few array lookups."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from mgail.checkpoint import State
from mgail.episode import End, Episode
from mgail.types import Array

_SAVED = ("observations", "actions", "rewards")


@dataclass(eq=False)
class Record:
    """One episode in a `Memory`. Its T steps are followed by a row with its last observation.

    Attributes:
        serial: Its number among all that were ever added.
        observed: Whether the last observation is known. If not, that row repeats the one before.
        active: How many of its steps are not pauses.
    """

    serial: int
    start: int
    length: int
    end: int
    whole: bool
    observed: bool
    rewarded: bool
    success: bool | None
    score: float | None
    active: int

    @property
    def rows(self) -> slice:
        return slice(self.start, self.start + self.length)

    @property
    def terminated(self) -> bool:
        return self.end == End.TERMINATED


class Memory:
    """The demonstrations, and after them the agent's episodes, in raw units.

    Attributes:
        stops: For each row, the row of its episode's last observation.
        active_rows: From each episode's start, the rows of its steps that are not pauses.
        demos: How many of the records are demonstrations.
    """

    def __init__(self, demos: Sequence[Episode]) -> None:
        rows = sum(len(each.actions) + 1 for each in demos)
        self.observations = np.zeros((rows, demos[0].observations.shape[1]), np.float32)
        self.actions = np.zeros((rows, demos[0].actions.shape[1]), np.float32)
        self.rewards = np.zeros(rows, np.float32)
        self.stops = np.zeros(rows, np.int32)
        self.active_rows = np.zeros(rows, np.int32)
        self.records: list[Record] = []
        self.size = 0
        for episode in demos:
            self.add(episode)
        self.demos, self.demo_rows = len(demos), self.size

    def add(self, episode: Episode) -> Record:
        length, start = len(episode.actions), self.size
        self.size += length + 1
        for name in (*_SAVED, "stops", "active_rows"):
            setattr(self, name, grown(getattr(self, name), self.size))
        record = Record(
            serial=self.records[-1].serial + 1 if self.records else 0,
            start=start,
            length=length,
            end=int(episode.end),
            whole=bool(episode.whole),
            observed=len(episode.observations) > length,
            rewarded=episode.rewards is not None,
            success=None if episode.success is None else bool(episode.success),
            score=None if episode.score is None else float(episode.score),
            active=length,
        )
        self._store(episode, record)
        self.stops[start : self.size] = start + length
        self.active_rows[record.rows] = np.arange(start, start + length)
        self.records.append(record)
        return record

    def _store(self, episode: Episode, record: Record) -> None:
        self.observations[record.rows] = episode.observations[: record.length]
        self.observations[record.rows.stop] = episode.observations[-1]
        self.actions[record.rows] = episode.actions
        self.rewards[record.rows] = 0 if episode.rewards is None else episode.rewards

    def episode(self, record: Record) -> Episode:
        return _episode(record, self.observations, self.actions, self.rewards)

    def keep(self, kept: Sequence[Record]) -> None:
        """Forgets the agent's other episodes. The records that stay get their new rows."""
        episodes = [self.episode(record) for record in kept]
        del self.records[self.demos :]
        self.size = self.demo_rows
        # Each moves toward the front, so none overwrites one that has yet to move.
        for record, episode in zip(kept, episodes, strict=True):
            record.start = self.add(episode).start
            self.records[-1] = record

    def draw(self, rng: np.random.Generator, first: int, stop: int, shape: int | tuple[int, ...]) -> Array:
        """Draws steps from the rows `first` to `stop`. A last observation stands for the step before it."""
        rows = rng.integers(first, stop, shape)
        steps: Array = np.minimum(rows, self.stops[rows] - 1)
        return steps

    def following(self, rows: Array, steps: int) -> Array:
        """[...] -> [..., steps]: each row and those after it. An episode's last step repeats."""
        following: Array = np.minimum(rows[..., None] + np.arange(steps), self.stops[rows][..., None] - 1)
        return following

    def state(self) -> State:
        arrays = {name: getattr(self, name)[: self.size] for name in _SAVED}
        return {**arrays, "demos": self.demos, "records": [astuple(record) for record in self.records]}

    @classmethod
    def from_state(cls, state: State) -> Memory:
        """Pauses are not stored, and must be found again."""
        records = [Record(*fields) for fields in state["records"]]
        episodes = [_episode(record, *(state[name] for name in _SAVED)) for record in records]
        memory = cls(episodes[: state["demos"]])
        for record, episode in zip(records[memory.demos :], episodes[memory.demos :], strict=True):
            memory.add(episode).serial = record.serial
        return memory


def _episode(record: Record, observations: Array, actions: Array, rewards: Array) -> Episode:
    return Episode(
        observations[record.start : record.rows.stop + record.observed],
        actions[record.rows],
        rewards[record.rows] if record.rewarded else None,
        End(record.end),
        from_reset=record.whole,
        success=record.success,
        score=record.score,
    )


def grown(array: Array, rows: int) -> Array:
    """Returns `array`, or a longer copy with at least that many rows."""
    if rows <= len(array):
        return array
    longer = np.zeros((rows + rows // 4, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
