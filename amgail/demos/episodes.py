"""Building episodes from flat tables, so that a refusal says which episode it is about."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from amgail.demos.columns import column, flags, table
from mgail.config import MAX_ROWS
from mgail.episode import End, Episode
from mgail.errors import InputError
from mgail.types import Array

Item = TypeVar("Item")

# The names in a flat file, and of `split`'s arguments.
FLAT_NAMES = ("observations", "actions", "rewards", "next_observations", "terminals", "timeouts", "qpos", "qvel")


def build_each(build: Callable[[Item], Episode], items: Iterable[Item]) -> list[Episode]:
    episodes: list[Episode] = []
    steps = 0
    for item in items:
        try:
            episodes.append(build(item))
        except InputError as error:
            raise InputError(f"episode {len(episodes)}: {error}") from error
        steps += episodes[-1].length
        if steps > MAX_ROWS:
            raise InputError(f"its first {len(episodes):,} episodes have {steps:,} steps; the limit is {MAX_ROWS:,}")
    return episodes


def spans(stops: Array) -> Iterator[tuple[int, int]]:
    """Yields the first row of each piece and the row after its last, given the latter."""
    return pairwise([0, *stops.tolist()])


def last_fills_time_limit(stops: Array) -> bool:
    """Whether the last piece is exactly as long as the longest other. For files whose last flag proves nothing."""
    lengths = np.diff(stops, prepend=0)
    return bool(lengths[-1] == lengths[:-1].max(initial=0))


def split(
    observations: ArrayLike,
    actions: ArrayLike,
    rewards: ArrayLike | None = None,
    next_observations: ArrayLike | None = None,
    terminals: ArrayLike | None = None,
    timeouts: ArrayLike | None = None,
    qpos: ArrayLike | None = None,
    qvel: ArrayLike | None = None,
    cuts: ArrayLike | None = None,
) -> list[Episode]:
    """Divides tables with a row for each step into episodes. `cuts` flags the last rows of unfinished ones."""
    acted = table("actions", actions)
    steps = len(acted)
    earned = None if rewards is None else column("rewards", rewards, steps)
    ends = np.zeros(steps, np.int8)
    ends[flags("cuts", cuts, steps)] = End.CUT
    ends[flags("timeouts", timeouts, steps)] = End.TIME_LIMIT
    ends[flags("terminals", terminals, steps)] = End.FALL

    pieces = int(np.count_nonzero(ends[:-1])) + 1
    seen = table("observations", observations, steps, steps + 1, steps + pieces)
    poses = _poses(qpos, qvel, len(seen))
    if next_observations is not None and len(seen) == steps:
        following = table("next_observations", next_observations, steps)
        if following.shape != seen.shape:
            raise InputError(f"its next_observations have shape {following.shape}; expected {seen.shape}")
        breaks = _breaks(seen, following)
        ends[breaks[ends[breaks] == End.NONE]] = End.CUT
        last = np.append(np.flatnonzero(ends[:-1]), steps - 1)
        seen = np.insert(seen, last + 1, following[last], axis=0)
        poses = None if poses is None else np.insert(poses, last + 1, np.nan, axis=0)

    # Without a single mark, nothing says that the rows start at a reset or hold only one episode.
    marked = bool(ends.any())
    ends[-1] = ends[-1] or End.CUT
    stops = np.flatnonzero(ends) + 1
    with_outcomes = len(seen) == steps + len(stops)
    observed_stops = stops + np.arange(1, len(stops) + 1) if with_outcomes else np.append(stops[:-1], len(seen))

    def build(rows: tuple[tuple[int, int], tuple[int, int]]) -> Episode:
        taken, observed = slice(*rows[0]), slice(*rows[1])
        return Episode(
            observations=seen[observed],
            actions=acted[taken],
            rewards=None if earned is None else earned[taken],
            end=End(ends.item(taken.stop - 1)),
            from_reset=marked,
            poses=None if poses is None else poses[observed],
        )

    return build_each(build, zip(spans(stops), spans(observed_stops), strict=True))


def _poses(qpos: ArrayLike | None, qvel: ArrayLike | None, rows: int) -> Array | None:
    if qpos is None or qvel is None:
        return None
    return np.hstack([table("qpos", qpos, rows), table("qvel", qvel, rows)])


def _breaks(observations: Array, next_observations: Array) -> Array:
    """Returns the rows whose outcome is not, to within rounding, the following row's observation."""
    rows = np.flatnonzero((next_observations[:-1] != observations[1:]).any(axis=1))
    breaks: Array = rows[~np.isclose(next_observations[rows], observations[rows + 1], atol=1e-6).all(axis=1)]
    return breaks
