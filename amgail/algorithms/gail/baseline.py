"""The value baseline, and the advantages that follow from it."""

import numpy as np

from amgail.algorithms.gail.settings import GailSettings
from amgail.algorithms.networks import HeInitialized
from mgail import ops
from mgail.episode import End
from mgail.stack import compiled, for_each, tf
from mgail.types import Array, Tensor, Weights


class Baseline(HeInitialized):
    """Predicts the discounted return from the policy's input."""

    def __init__(self, in_dim: int, time_limit: int, config: GailSettings, rng: np.random.Generator) -> None:
        # The layers give a reward for each step, which is near 1 whatever the discount.
        self.horizon = 1 / max(1 - config.gamma, 1 / time_limit)
        super().__init__(ops.mlp_shapes([in_dim, *config.p_size, 1]), config.baseline_lr, config.weight_decay, rng)

    def forward(self, weights: Weights, inputs: Tensor) -> Tensor:
        # Bounded units. ReLU's values grow away from the data, and bootstrapping at time limits feeds that growth.
        hidden = ops.dense(ops.dense(inputs, weights["dense0"], tf.tanh), weights["dense1"], tf.tanh)
        return self.horizon * ops.dense(hidden, weights["dense2"])[..., 0]

    @compiled
    def predict(self, inputs: Tensor) -> Tensor:
        return self.forward(self.unpack(), inputs)

    def loss(self, weights: Weights, inputs: Tensor, returns: Tensor) -> Tensor:
        return tf.reduce_mean(tf.square((self.forward(weights, inputs) - returns) / self.horizon))

    @compiled
    def fit(self, inputs: Tensor, returns: Tensor, batches: Tensor) -> Tensor:
        """Takes a step on each of the batches [U, B] of row numbers, and returns the mean loss."""

        def update(rows: Tensor) -> Tensor:
            return self.backward(lambda weights: self.loss(weights, tf.gather(inputs, rows), tf.gather(returns, rows)))

        return for_each(update, batches)


def estimate_advantages(
    rewards: Array, values: Array, next_values: Array, ends: Array, gamma: float, gae_lambda: float
) -> Array:
    """Generalised advantage estimation over consecutive steps [N]. It bootstraps at every end but a termination."""
    advantages: Array = rewards + gamma * np.where(ends == End.TERMINATED, 0, next_values) - values
    for step in np.flatnonzero(ends[:-1] == End.NONE)[::-1]:
        advantages[step] += gamma * gae_lambda * advantages[step + 1]
    return advantages
