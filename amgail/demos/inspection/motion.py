"""How each episode's columns move: where it idles, and how often each column holds still, saturates or jumps."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from amgail.demos.episodes import spans
from mgail.episode import Episode
from mgail.types import Array

_ROWS_AT_ONCE = 2000  # few enough to stay in the cache
_EPISODES_TO_SAMPLE = 200
# A step is idle if the observation changes by less than this share of a brisk step.
_IDLE = 0.05
_BRISK_PERCENTILE = 90
# White noise changes by 1.13 of its deviation in a mean step, and anything that moves smoothly by far less.
_NOISE = 0.9


class Motion(NamedTuple):
    """For E episodes and C columns, the observation's and then the action's."""

    idle: list[Array]  # bool [T] for each episode
    longest_pause: Array  # [E], in steps
    still: Array  # [E, C], the steps on which the column stays exactly the same while the others move
    saturated: Array  # [E, C], the steps at the column's lowest or highest value
    largest_change: Array  # [E, C]
    usual_change: Array  # [C], which nearly no step exceeds
    constant: Array  # bool [C], over all episodes


def measure(episodes: Sequence[Episode]) -> Motion:
    size = episodes[0].observations.shape[1]
    some = episodes[:: 1 + len(episodes) // _EPISODES_TO_SAMPLE]
    samples = [_rows([each])[:_ROWS_AT_ONCE].copy() for each in some]
    changes = np.abs(np.concatenate([np.diff(rows, axis=0) for rows in samples]))
    changes = changes if len(changes) else np.zeros((1, changes.shape[1]), np.float32)
    brisk, usual = np.percentile(changes, [_BRISK_PERCENTILE, 99], axis=0)
    # A column that rarely changes, such as a switch, is measured by its largest change.
    scale = np.where(brisk > 0, brisk, changes.max(axis=0))[:size]
    # A sensor that shows only its noise would make every step look brisk.
    deviation = np.average([rows.std(axis=0) for rows in samples], axis=0, weights=list(map(len, samples)))
    without_noise = scale * (changes.mean(axis=0) < _NOISE * deviation)[:size]
    scale = without_noise if without_noise.any() else scale
    weights = (np.divide(1, scale, out=np.zeros_like(scale), where=scale > 0) / max(1, np.count_nonzero(scale))).astype(
        np.float32
    )
    extremes = np.array([[rows.min(axis=0), rows.max(axis=0)] for rows in map(_rows, _batches(episodes))])
    low, high = extremes[:, 0].min(axis=0), extremes[:, 1].max(axis=0)

    idle: list[Array] = []
    parts = []
    for batch in _batches(episodes):
        rows = _rows(batch)
        stops = np.cumsum([len(each.actions) for each in batch])
        starts = np.append(0, stops[:-1])
        change = np.abs(np.diff(rows, axis=0, append=rows[-1:]))
        # An episode's last step has no following row.
        change[stops - 1] = 0
        inner = np.ones(len(rows), bool)
        inner[stops - 1] = False
        resting = (change[:, :size] @ weights < _IDLE) & inner
        idle += [resting[start:stop] for start, stop in spans(stops)]
        at_limit = (rows == low) | (rows == high)
        run = np.arange(len(rows)) - np.maximum.accumulate(np.where(resting, -1, np.arange(len(rows))))
        parts.append((
            np.maximum.reduceat(run, starts),
            np.add.reduceat((change == 0) & ~at_limit & (inner & ~resting)[:, None], starts, dtype=np.int32),
            np.add.reduceat(at_limit & ~resting[:, None], starts, dtype=np.int32),
            np.maximum.reduceat(change, starts),
        ))  # fmt: skip
    pause, still, saturated, largest = map(np.concatenate, zip(*parts, strict=True))
    return Motion(idle, pause, still, saturated, largest, usual, low == high)


def _rows(episodes: Sequence[Episode]) -> Array:
    observations = np.concatenate([each.observations[: len(each.actions)] for each in episodes])
    return np.hstack([observations, np.concatenate([each.actions for each in episodes])])


def _batches(episodes: Sequence[Episode]) -> Iterator[Sequence[Episode]]:
    start = rows = 0
    for stop, each in enumerate(episodes, start=1):
        rows += len(each.actions)
        if rows >= _ROWS_AT_ONCE or stop == len(episodes):
            yield episodes[start:stop]
            start, rows = stop, 0
