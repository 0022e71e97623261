"""InfoGAIL's posterior: the guess at the code behind a state and an action."""

from typing import Any

import numpy as np

from amgail.algorithms.gail.settings import InfoGailSettings
from amgail.algorithms.networks import HeInitialized
from mgail import ops
from mgail.stack import compiled, for_each, tf, tfp
from mgail.types import Tensor, Weights


class Posterior(HeInitialized):
    """Q(code | state, action), with the discriminator's size and rate. States and actions are normalised."""

    def __init__(self, in_dim: int, config: InfoGailSettings, rng: np.random.Generator) -> None:
        self.prior_entropy = np.log(config.n_codes)
        shapes = ops.mlp_shapes([in_dim, *config.d_size, config.n_codes])
        super().__init__(shapes, config.d_lr, config.weight_decay, rng)

    def distribution(self, weights: Weights, states: Tensor, actions: Tensor) -> Any:
        return tfp.distributions.Categorical(logits=ops.mlp(tf.concat([states, actions], axis=-1), weights))

    def loss(self, weights: Weights, states: Tensor, actions: Tensor, codes: Tensor) -> Tensor:
        return -tf.reduce_mean(self.distribution(weights, states, actions).log_prob(codes))

    @compiled
    def information(self, states: Tensor, actions: Tensor, codes: Tensor) -> Tensor:
        """log Q + H(code) for each step. Its mean is the lower bound on the mutual information."""
        return self.distribution(self.unpack(), states, actions).log_prob(codes) + self.prior_entropy

    @compiled
    def fit(self, states: Tensor, actions: Tensor, codes: Tensor) -> Tensor:
        """Takes a step on each of U batches [U, B, ·], and returns the mean loss."""

        def update(*batch: Tensor) -> Tensor:
            return self.backward(lambda weights: self.loss(weights, *batch))

        return for_each(update, states, actions, codes)
