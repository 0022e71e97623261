"""Pointing out the episodes that stand apart from the others, and the columns that look wrong in all of them."""

from collections.abc import Iterator, Sequence

import numpy as np

from amgail.demos.inspection.motion import Motion
from amgail.demos.request import listing
from mgail.episode import Episode
from mgail.types import Array

_FEWEST_STEPS = 10
_PAUSE_TIMES_USUAL = 3
_PAUSE_SHARE = 0.1
# A column is frozen or saturated if it is so on this much more of an episode's steps than is usual for it.
_EXCESS_SHARE = 0.25
_JUMP_TIMES_USUAL = 5
_MANY_EPISODES = 8
# Robust deviations below the median.
_LOW = 3.5
_MAD_TO_DEVIATION = 1.4826


def of_episodes(episodes: Sequence[Episode], motion: Motion, names: Sequence[str]) -> list[list[str]]:
    """Returns a few words on each oddity of each episode. `names` are those of `motion`'s columns."""
    findings: list[list[str]] = [["failed"] * (each.success is False) for each in episodes]
    lengths = np.array([len(each.actions) for each in episodes])
    for index, finding in (
        *_low("return", [each.total_reward if each.whole else None for each in episodes]),
        *_low("score", [each.score for each in episodes]),
        *_pauses(motion.longest_pause, lengths),
        *_columns("frozen", _unusual(motion.still, lengths), names),
        *_columns("saturated", _unusual(motion.saturated, lengths) & _is_gradual(motion, lengths), names),
        *_jumps(episodes, motion, names),
    ):
        findings[index].append(finding)
    return findings


def of_columns(motion: Motion, names: Sequence[str]) -> list[str]:
    """Returns a sentence on each kind of column that looks wrong throughout."""
    lengths = np.array([len(each) for each in motion.idle])
    saturated = (motion.saturated.sum(axis=0) > _EXCESS_SHARE * lengths.sum()) & _is_gradual(motion, lengths)
    kinds = {"Never changing": motion.constant, "Often at the lowest or highest value": saturated}
    enough = lengths.sum() >= _FEWEST_STEPS
    return [
        f"{kind}: {listing(np.array(names)[found], 10)}." for kind, found in kinds.items() if found.any() and enough
    ]


def _low(kind: str, values: Sequence[float | None]) -> Iterator[tuple[int, str]]:
    marks = np.array(values, np.float64)
    if np.count_nonzero(known := ~np.isnan(marks)) > 2:
        middle = np.median(marks[known])
        spread = max(_MAD_TO_DEVIATION * np.median(np.abs(marks[known] - middle)), 0.05 * abs(middle))
        yield from ((index, f"low {kind}") for index in np.flatnonzero(marks < middle - _LOW * spread).tolist())


def _pauses(longest: Array, lengths: Array) -> Iterator[tuple[int, str]]:
    usual = np.percentile(longest, 50, method="lower") if len(longest) > 1 else 0
    bar = max(_FEWEST_STEPS, _PAUSE_SHARE * np.median(lengths), _PAUSE_TIMES_USUAL * usual)
    return ((index, f"pause of {longest[index]} steps") for index in np.flatnonzero(longest >= bar).tolist())


def _unusual(steps: Array, lengths: Array) -> Array:
    """Returns bool [E, C], given how many steps of each episode show something in each column."""
    shares = steps / lengths[:, None]
    usual = np.percentile(shares, 50, axis=0, method="lower")
    unusual: Array = (steps >= _FEWEST_STEPS) & (shares > usual + _EXCESS_SHARE) & (usual < _EXCESS_SHARE)
    return unusual


def _is_gradual(motion: Motion, lengths: Array) -> Array:
    """Returns bool [C]. A switch or a goal is nearly always either unchanged or at an extreme, and rightly so."""
    moving = lengths.sum() - sum(map(np.count_nonzero, motion.idle)) - len(lengths)
    gradual: Array = (motion.still + motion.saturated).sum(axis=0) < 0.9 * moving
    return gradual


def _columns(kind: str, found: Array, names: Sequence[str]) -> Iterator[tuple[int, str]]:
    for index in np.flatnonzero(found.any(axis=1)).tolist():
        yield index, f"{kind} {listing((names[place] for place in np.flatnonzero(found[index]).tolist()), 3)}"


def _jumps(episodes: Sequence[Episode], motion: Motion, names: Sequence[str]) -> Iterator[tuple[int, str]]:
    # An action may change at will.
    size = episodes[0].observations.shape[1]
    largest, usual = motion.largest_change[:, :size], motion.usual_change[:size]
    if len(episodes) > 1:
        typical = np.percentile(largest, 75 if len(episodes) >= _MANY_EPISODES else 50, axis=0, method="lower")
        # In a short log, the jump itself can be among the largest hundredth of the changes.
        usual = np.where(typical > 0, typical, usual)
    excess = np.divide(largest, usual, out=np.zeros(largest.shape), where=usual > 0)
    for index in np.flatnonzero((excess > _JUMP_TIMES_USUAL).any(axis=1)).tolist():
        place, each = excess[index].argmax(), episodes[index]
        step = np.abs(np.diff(each.observations[: len(each.actions), place])).argmax() + 1
        yield index, f"jump in {names[place]} at step {step}"
