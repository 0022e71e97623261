"""Drawing rows with the few rewards that follow them, for the critic."""

from typing import NamedTuple

import numpy as np

from mgail.episode import End
from mgail.ER import ER, NO_EPISODE
from mgail.errors import TrainingError
from mgail.types import Array

# Drawn beyond the batch, to stand in for rows that cannot be used.
_SPARE_DRAWS = 50


class Returns(NamedTuple):
    """Rows, and what followed each within a few steps."""

    states: Array  # [B, S]
    actions: Array  # [B, A]
    rewards: Array  # [B], discounted and summed
    durations: Array  # [B], the same sum if every reward were 1
    later_states: Array  # [B, S]
    discounts: Array  # [B], of the later state's value; 0 after a fall, but not after a time limit or a cut


def sample_returns(er: ER, size: int, steps: int, gamma: float) -> Returns:
    """Draws raw rows from a buffer whose episodes lie in order, each with up to `steps` rewards."""
    first = last = er.rng.integers(er.count, size=size + _SPARE_DRAWS)
    rewards, durations = er.rewards[first], np.ones(len(first), np.float32)
    discounts = np.full(len(first), gamma, np.float32)
    for _ in range(steps - 1):
        following = (last + 1) % er.memory_size
        goes_on = (er.ends[last] == End.NONE) & (following != er.current) & _has_outcome(er, following)
        last = np.where(goes_on, following, last)
        rewards += goes_on * discounts * er.rewards[last]
        durations += goes_on * discounts
        discounts[goes_on] *= gamma
    discounts[er.ends[last] == End.FALL] = 0

    usable = np.flatnonzero((er.episode_ids[first] != NO_EPISODE) & _has_outcome(er, first))
    if len(usable) == 0:
        raise TrainingError("The critic found no step with a known outcome to learn from.")
    kept = np.resize(usable, size)
    first, last = first[kept], last[kept]
    states, actions, later_states = er.prestates.take(first, 0), er.actions.take(first, 0), er.states.take(last, 0)
    return Returns(states, actions, rewards[kept], durations[kept], later_states, discounts[kept])


def _has_outcome(er: ER, rows: Array) -> Array:
    """A fall needs no state after it."""
    known: Array = er.has_state[rows] | (er.ends[rows] == End.FALL)
    return known
