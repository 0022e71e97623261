"""Upstream's pickled ring buffer. A row holds an action, its reward, and the observation, qpos and qvel after it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from amgail.demos.columns import column, flags, require, table
from amgail.demos.episodes import build_each, last_fills_time_limit, spans
from mgail.episode import End, Episode
from mgail.errors import InputError
from mgail.types import Array

_ROWS_TO_COMPARE = 20


def read(buffer: Mapping[str, Any]) -> list[Episode]:
    require(buffer, "states", "actions", "rewards", "terminals", "count", "current")
    count, current = int(buffer["count"]), int(buffer["current"])
    size = len(np.asarray(buffer["terminals"]))
    if not 0 < count <= size:
        raise InputError(f"its count of filled rows is {count}; expected 1 to {size}")
    wrapped = 0 < current < count

    def oldest_first(name: str) -> Array:
        filled = table(name, buffer[name], size)[:count]
        return np.roll(filled, -current, axis=0) if wrapped else filled

    states, actions = oldest_first("states"), oldest_first("actions")
    rewards = column("rewards", oldest_first("rewards"), count)
    ended = flags("terminals", oldest_first("terminals"), count)
    poses = None
    if all(np.size(np.asarray(buffer.get(name))) >= size for name in ("qpos", "qvel")):
        poses = np.hstack([oldest_first("qpos"), oldest_first("qvel")])
        poses = poses if _match(poses, states) else None

    stops = np.append(np.flatnonzero(ended[:-1]) + 1, count)
    # A recording that stopped because the buffer was full may flag its last row anyway.
    if count == size and not wrapped and not last_fills_time_limit(stops):
        ended[-1] = False

    def build(span: tuple[int, int]) -> Episode:
        start, stop = span
        # No row holds the state before the first action.
        return Episode(
            observations=states[start:stop],
            actions=actions[start + 1 : stop],
            rewards=rewards[start + 1 : stop],
            end=End.TERMINATED if ended[stop - 1] else End.CUT,
            from_reset=start > 0 or not wrapped,
            poses=None if poses is None else poses[start:stop],
            lost_reward=float(rewards[start]),
        )

    return build_each(build, ((start, stop) for start, stop in spans(stops) if stop - start > 1))


def _match(poses: Array, states: Array) -> bool:
    """Upstream leaves noise where it got no qpos and qvel. Real ones share some column with the observation."""
    rows = slice(_ROWS_TO_COMPARE)
    return bool(np.isclose(poses[rows, :, None], states[rows, None, :]).all(axis=0).any())
