"""Drawing states, and the plans that followed them, from episodes of unequal weight."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from amgail.algorithms.cloning.memory import Memory, Record
from amgail.policies.policy import Policy
from mgail.types import Array

# With more observed values than this, making a batch in the plain way would cost more than learning from it.
WIDE = 512
_NOISE_POOL_ROWS = 32


class Examples(NamedTuple):
    """Normalised."""

    states: Array  # [..., S]
    plans: Array  # [..., H·A]


class Pool:
    """A step is drawn as often as its episode's weight says. Pauses are passed over."""

    def __init__(self, memory: Memory, records: Sequence[Record], weights: Array | float = 1.0) -> None:
        self.memory = memory
        self.starts, self.counts = np.array([(record.start, record.active) for record in records]).T
        self.cumulative = np.cumsum(weights * self.counts)

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...], steps: int) -> Array:
        """Returns the rows [*shape, steps] of that many steps in turn."""
        episodes = self.cumulative.searchsorted(rng.random(shape) * self.cumulative[-1])
        starts, counts = self.starts[episodes][..., None], self.counts[episodes][..., None]
        rows: Array = self.memory.active_rows[starts + np.minimum(rng.integers(counts) + np.arange(steps), counts - 1)]
        return rows


def examples(memory: Memory, rows: Array, policy: Policy) -> Examples:
    """Takes the rows [..., H] of each plan, and puts them in the policy's units."""
    states = policy.normalization.states(memory.observations.take(rows[..., 0], axis=0))
    actions = policy.normalization.actions(memory.actions.take(rows, axis=0))
    return Examples(states, actions.reshape(*rows.shape[:-1], -1))


def travels(memory: Memory, rows: Array, policy: Policy) -> Array:
    """Takes the rows [..., H] of each plan. Returns how far it moved the state, or 1 if plans have a single step."""
    if policy.plan_steps == 1:
        return np.ones(rows.shape[:-1], np.float32)
    before, after = (memory.observations.take(each, axis=0) for each in (rows[..., 0], rows[..., -1] + 1))
    distances: Array = np.linalg.norm((after - before) / policy.normalization.states_std, axis=-1)
    return distances


def blurred(states: Array, noise: float, rng: np.random.Generator) -> Array:
    """Cloning from noisy states teaches the way back to the demonstrations from beside them."""
    if not noise:
        return states
    width = states.shape[-1]
    if width <= WIDE:
        shifts = rng.standard_normal(states.shape, np.float32)
        shifts *= np.float32(noise)
    else:
        # Each state takes a window of one row of draws, so the noise on its values is still independent.
        draws = np.float32(noise) * rng.standard_normal(_NOISE_POOL_ROWS * width, np.float32)
        windows = sliding_window_view(draws, width)
        shifts = windows[rng.integers(len(windows), size=states.shape[:-1])]
    shifts += states
    return shifts
