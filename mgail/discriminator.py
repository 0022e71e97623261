"""The classifier that tells the agent's state-action pairs from the expert's."""

import numpy as np

from mgail import ops
from mgail.config import ImitatorConfig
from mgail.network import Network
from mgail.stack import compiled, tf
from mgail.types import Tensor, Weights

AGENT, EXPERT = 0, 1


class Discriminator(Network):
    """Gives two logits, agent then expert. States and actions are normalised."""

    def __init__(self, in_dim: int, config: ImitatorConfig, rng: np.random.Generator) -> None:
        self.expert_weight = config.cost_sensitive_weight
        super().__init__(ops.mlp_shapes([in_dim, *config.d_size, 2]), config.d_lr, config.weight_decay, rng)

    def forward(self, weights: Weights, state: Tensor, action: Tensor, mask: Tensor | None = None) -> Tensor:
        """[..., S], [..., A] -> [..., 2]"""
        return ops.mlp(tf.concat([state, action], axis=-1), weights, mask)

    def loss(self, weights: Weights, states: Tensor, actions: Tensor, mask: Tensor) -> Tensor:
        """The rows [2B, ·] are an agent batch stacked on an expert batch."""
        labels = _labels(states)
        logits = self.forward(weights, states, actions, mask)
        cross_entropy = tf.nn.softmax_cross_entropy_with_logits(tf.one_hot(labels, 2, dtype=logits.dtype), logits)
        return tf.reduce_mean(cross_entropy * np.where(labels == EXPERT, self.expert_weight, 1.0))

    @compiled
    def train(self, states: Tensor, actions: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Takes one step, and returns the loss and the accuracy before it."""
        # Agent and expert rows can cancel to a gradient near 1e-8, whose float32 rounding Adam magnifies past
        # the tolerance of upstream's numbers, differently on each CPU. So the sums are in float64.
        batch = _float64((states, actions, mask))
        guesses = tf.argmax(self.forward(_float64(self.unpack()), *batch), axis=-1)
        accuracy = tf.reduce_mean(tf.cast(guesses == _labels(states), tf.float32))
        return self.backward(lambda weights: self.loss(_float64(weights), *batch)), accuracy


def _float64(tensors: Tensor) -> Tensor:
    return tf.nest.map_structure(lambda tensor: tf.cast(tensor, tf.float64), tensors)


def _labels(states: Tensor) -> Tensor:
    return np.repeat([AGENT, EXPERT], states.shape[0] // 2)
