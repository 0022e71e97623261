"""Normalisation, the two reparameterisations, and loading and saving. Importing it loads no TensorFlow."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mgail import checkpoint
from mgail.episode import Episode
from mgail.ER import ER
from mgail.errors import TrainingError
from mgail.types import Array, Tensor

GUMBEL_EPSILON = 1e-20
# The share of a statistic's old value that an update keeps.
RUN_AVG = 0.001


@dataclass(frozen=True, eq=False)
class Normalization:
    """Means and deviations of the demonstrations as loaded, float32."""

    saved = ("states_mean", "states_std", "actions_mean", "actions_std")

    states_mean: Array
    states_std: Array
    actions_mean: Array
    actions_std: Array

    def states(self, raw: Tensor) -> Tensor:
        return normalize(raw, self.states_mean, self.states_std)

    def actions(self, raw: Tensor) -> Tensor:
        return normalize(raw, self.actions_mean, self.actions_std)

    def pairs(self, er: ER, rows: Array) -> tuple[Array, Array]:
        """Returns the normalised states and actions of a buffer's rows, which may have any shape."""
        return self.states(er.prestates.take(rows, 0)), self.actions(er.actions.take(rows, 0))

    def raw_actions(self, normalized: Tensor) -> Tensor:
        return denormalize(normalized, self.actions_mean, self.actions_std)


def save_params(path: Path, root: checkpoint.Saved, extra: checkpoint.State) -> None:
    """Writes all the state under `root`, and `extra`, atomically."""
    checkpoint.write(path, {**checkpoint.state_of(root), **extra})


def update_stats(stats: dict[str, float], module: str, attr: str, value: float) -> None:
    """Folds `value` into the running average that a run logs as `module_attr`."""
    if not math.isfinite(value):
        raise TrainingError(f"Training diverged: the {module.replace('_', ' ')}'s {attr} is {value}.")
    key = f"{module}_{attr}"
    stats[key] = RUN_AVG * stats.get(key, float(value)) + (1 - RUN_AVG) * float(value)


def load_er[Buffer: ER](er: Buffer, episodes: Sequence[Episode]) -> Buffer:
    """Fills an empty buffer with demonstrations."""
    for episode in episodes:
        er.add(episode)
    return er


def set_er_stats(er: ER, continuous_actions: bool) -> Normalization:
    """Measures the buffer's actions and the states after them. One-hot actions stay as they are."""
    rows = er.filled_rows()
    observed = rows[er.has_state[rows]]
    states_mean, states_std = moments(er.states[observed] if len(observed) else er.prestates[rows])
    actions_mean, actions_std = moments(er.actions[rows])
    if not continuous_actions:
        actions_mean, actions_std = np.zeros_like(actions_mean), np.ones_like(actions_std)
    return Normalization(states_mean, states_std, actions_mean, actions_std)


def moments(values: Array) -> tuple[Array, Array]:
    mean, std = values.mean(axis=0, dtype=np.float64), values.std(axis=0, dtype=np.float64)
    # A column that varies only by rounding would blow up the agent's smallest departure from it.
    constant = np.ptp(values, axis=0) <= 2 * np.spacing(np.abs(mean).astype(np.float32))
    return mean.astype(np.float32), np.where(constant, 1, std).astype(np.float32)


def re_parametrization(state_e: Tensor, state_a: Tensor) -> tuple[Tensor, Tensor]:
    """Returns a state with the simulator's value `state_e` and the gradient of the model's `state_a`, and their gap."""
    from mgail.stack import tf

    gap = tf.stop_gradient(state_e - state_a)
    return state_a + gap, gap


def normalize(x: Tensor, mean: Array, std: Array) -> Tensor:
    return (x - mean) / std


def denormalize(x: Tensor, mean: Array, std: Array) -> Tensor:
    return x * std + mean


def sample_gumbel(uniform: Array) -> Array:
    """Turns draws from [0, 1) into standard Gumbel noise."""
    noise: Array = -np.log(GUMBEL_EPSILON - np.log(uniform + GUMBEL_EPSILON))
    return noise


def gumbel_softmax_sample(logits: Tensor, uniform: Tensor, temperature: float) -> Tensor:
    """Returns the soft sample [..., A] that the gradient passes through."""
    from mgail.stack import tf, tfp

    perturbed = tfp.bijectors.GumbelCDF(loc=logits).inverse(uniform + GUMBEL_EPSILON)
    return tf.nn.softmax(perturbed / temperature)


def gumbel_softmax(logits: Array, uniform: Array) -> Array:
    """Returns the index of the soft sample's largest entry, which no temperature changes."""
    index: Array = (logits + sample_gumbel(uniform)).argmax(axis=-1)
    return index
