"""The discriminator as a source of rewards."""

import numpy as np

from amgail.algorithms.gail.settings import GailSettings
from amgail.algorithms.networks import SmoothDiscriminator
from mgail.discriminator import AGENT, EXPERT
from mgail.stack import compiled, for_each, tf
from mgail.types import Tensor, Weights


class RewardDiscriminator(SmoothDiscriminator):
    """MGAIL's discriminator with a gradient penalty in place of dropout. States and actions are normalised."""

    def __init__(self, in_dim: int, config: GailSettings, rng: np.random.Generator) -> None:
        self.penalty_weight = config.gail_penalty
        super().__init__(in_dim, config, rng)

    @compiled
    def reward(self, states: Tensor, actions: Tensor, log_odds: Tensor) -> Tensor:
        """−log P(agent), which grows as a pair looks more like the expert's. `log_odds` is the prior for the expert."""
        logits = self.forward(self.unpack(), states, actions) + log_odds * tf.one_hot(EXPERT, 2)
        return -tf.nn.log_softmax(logits)[..., AGENT]

    def penalized_loss(self, weights: Weights, states: Tensor, actions: Tensor, blend: Tensor) -> Tensor:
        penalty = self.penalty(weights, states, actions, blend)
        return self.loss(weights, states, actions, mask=None) + self.penalty_weight * penalty

    @compiled
    def fit(self, states: Tensor, actions: Tensor, blend: Tensor) -> Tensor:
        """Takes a step on each of U batches [U, 2B, ·], agent rows first, and returns the mean loss."""

        def update(*batch: Tensor) -> Tensor:
            return self.backward(lambda weights: self.penalized_loss(weights, *batch))

        return for_each(update, states, actions, blend)
