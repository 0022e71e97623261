"""Twin Q networks, which see further ahead than a rollout does."""

import numpy as np

from amgail.algorithms.networks import HeInitialized
from amgail.algorithms.tuned.returns import Returns
from amgail.algorithms.tuned.settings import TunedSettings
from mgail import ops
from mgail.stack import tf
from mgail.types import Tensor, Weights

TWINS = ("a", "b")
# Values are about a hundred rewards, which a last layer that starts near zero would be slow to reach.
OUTPUT_SCALE = 10.0


class Critic(HeInitialized):
    """States and actions are normalised, and a usual reward is 1."""

    saved = (*HeInitialized.saved, "target")

    def __init__(self, in_dim: int, settings: TunedSettings, rng: np.random.Generator) -> None:
        self.target_rate = settings.target_rate
        layers = ops.mlp_shapes([in_dim, settings.critic_size, settings.critic_size, 1])
        shapes = {f"{twin}_{name}": layer for twin in TWINS for name, layer in layers.items()}
        super().__init__(shapes, settings.critic_lr, weight_decay=0, rng=rng)
        self.target = tf.Variable(self.parameters)

    def forward(self, weights: Weights, states: Tensor, actions: Tensor) -> Tensor:
        """[B, S], [B, A] -> [2, B]"""
        values = []
        for twin in TWINS:
            hidden = tf.concat([states, actions], axis=-1)
            for layer in ("dense0", "dense1"):
                hidden = ops.dense(hidden, weights[f"{twin}_{layer}"], _normalized_relu)
            values.append(ops.dense(hidden, weights[f"{twin}_dense2"])[:, 0])
        return OUTPUT_SCALE * tf.stack(values)

    def train(self, batch: Returns, later_actions: Tensor) -> Tensor:
        """Steps toward the rewards plus the smaller of the two later values."""
        later = self.forward(self.unpack(self.target), batch.later_states, later_actions)
        targets = batch.rewards + batch.discounts * tf.reduce_min(later, axis=0)
        loss = self.backward(
            lambda weights: tf.reduce_mean(tf.square(self.forward(weights, batch.states, batch.actions) - targets))
        )
        self.target.assign_add(self.target_rate * (self.parameters - self.target))
        return loss


def _normalized_relu(x: Tensor) -> Tensor:
    """Dividing by the layer's root mean square keeps values bounded on actions that the data never showed."""
    return tf.nn.relu(x * tf.math.rsqrt(tf.reduce_mean(tf.square(x), axis=-1, keepdims=True) + 1e-5))
