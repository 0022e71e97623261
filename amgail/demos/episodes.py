"""Building episodes one by one, so that a refusal says which episode it is about."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np

from mgail.config import MAX_ROWS
from mgail.episode import Episode
from mgail.errors import InputError
from mgail.types import Array


def build_each[Item](build: Callable[[Item], Episode], items: Iterable[Item]) -> list[Episode]:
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
    """Yields the first row of each episode and the row after its last, given the latter."""
    return pairwise([0, *stops.tolist()])


def last_fills_time_limit(stops: Array) -> bool:
    """Whether the last episode is exactly as long as the longest other. For files whose last flag proves nothing."""
    lengths = np.diff(stops, prepend=0)
    return bool(lengths[-1] == lengths[:-1].max(initial=0))
