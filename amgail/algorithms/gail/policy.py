"""A stochastic policy, and its clipped likelihood-ratio step (PPO)."""

from typing import Any

import numpy as np

from amgail.algorithms.gail.settings import GailSettings
from amgail.algorithms.networks import HeInitialized
from mgail import common
from mgail.policy import Policy
from mgail.stack import compiled, for_each, tf, tfp
from mgail.types import Array, Shapes, Tensor, Weights

MAX_GRADIENT_NORM = 0.5


class StochasticPolicy(HeInitialized, Policy):
    """A Gaussian over normalised actions whose spread is the same in every state, or a choice among one-hot ones."""

    def __init__(
        self, in_dim: int, out_dim: int, continuous: bool, config: GailSettings, rng: np.random.Generator
    ) -> None:
        self.continuous = continuous
        self.config = config
        super().__init__(in_dim, out_dim, config, rng)

    def shapes(self, in_dim: int, out_dim: int, size: tuple[int, int]) -> Shapes:
        spread: Shapes = {"spread": {"log": (out_dim,)}} if self.continuous else {}
        return {**super().shapes(in_dim, out_dim, size), **spread}

    def initial(self, layer: str, name: str, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        if layer == "spread":
            return np.full(shape, np.log(self.config.initial_spread))
        return super().initial(layer, name, shape, rng)

    def distribution(self, weights: Weights, inputs: Tensor) -> Any:
        output = self.forward(weights, inputs)
        if not self.continuous:
            return tfp.distributions.OneHotCategorical(logits=output, dtype=tf.float32)
        return tfp.distributions.Independent(tfp.distributions.Normal(output, tf.exp(weights["spread"]["log"])), 1)

    def sample(self, inputs: Array, noise: Array) -> Any:
        """Turns noise [..., A] into a draw from `distribution`, in NumPy."""
        output = self.forward(self.arrays, inputs)
        if not self.continuous:
            return np.eye(output.shape[-1], dtype=np.float32)[common.gumbel_softmax(output, noise)]
        return output + np.exp(self.arrays["spread"]["log"]) * noise

    def loss(
        self, weights: Weights, inputs: Tensor, samples: Tensor, old_log_probs: Tensor, advantages: Tensor
    ) -> Tensor:
        """At the weights that drew the samples [B, A], the gradient is the plain likelihood-ratio estimate."""
        distribution, clip = self.distribution(weights, inputs), self.config.ppo_clip
        ratios = tf.exp(distribution.log_prob(samples) - old_log_probs)
        gains = tf.minimum(ratios * advantages, tf.clip_by_value(ratios, 1 - clip, 1 + clip) * advantages)
        return -tf.reduce_mean(gains + self.config.entropy_weight * distribution.entropy())

    @compiled
    def improve(self, inputs: Tensor, samples: Tensor, advantages: Tensor, batches: Tensor) -> Tensor:
        """Takes a step on each of the batches [U, B] of row numbers, and returns the mean loss."""
        columns = inputs, samples, self.distribution(self.unpack(), inputs).log_prob(samples), advantages

        def update(rows: Tensor) -> Tensor:
            batch = [tf.gather(column, rows) for column in columns]
            loss, gradient = self.gradient(lambda weights: self.loss(weights, *batch), self.parameters.read_value())
            self.apply(tf.clip_by_norm(gradient, MAX_GRADIENT_NORM))
            return loss

        return for_each(update, batches)
