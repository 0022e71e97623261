"""The forward model: what a plan does to the state, and what it earns."""

import numpy as np

from amgail.algorithms.networks import HeInitialized
from amgail.algorithms.tuned.settings import TunedSettings
from mgail import ops
from mgail.stack import tf
from mgail.types import Array, Tensor, Weights

# Errors below the root of this count as squares, and larger ones by their size, so that an impact drowns no batch.
_SMOOTHING = 0.1


class ForwardModel(HeInitialized):
    """Predicts an outcome [S + 1]: the state's change and the plan's reward, in units of their usual `sizes`."""

    def __init__(self, sizes: Array, plan_size: int, settings: TunedSettings, rng: np.random.Generator) -> None:
        self.sizes = sizes
        inputs, width = len(sizes) - 1 + plan_size, settings.fm_size
        shapes = {**ops.mlp_shapes([inputs, width, width, len(sizes)]), "linear2": ops.dense_shapes(inputs, len(sizes))}
        super().__init__(shapes, settings.fm_lr, weight_decay=0, rng=rng)

    def forward(self, weights: Weights, states: Tensor, departures: Tensor) -> Tensor:
        inputs = tf.concat([states, departures], axis=-1)
        hidden = ops.dense(ops.dense(inputs, weights["dense0"], tf.nn.silu), weights["dense1"], tf.nn.silu)
        return ops.dense(hidden, weights["dense2"]) + ops.dense(inputs, weights["linear2"])

    def predict(self, states: Tensor, departures: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the state [B, S] after the plan, and the reward [B, 1] in the outcome's units."""
        outcomes = self.forward(self.unpack(), states, departures)
        return states + self.sizes[:-1] * outcomes[:, :-1], outcomes[:, -1:]

    def train(self, states: Tensor, departures: Tensor, outcomes: Tensor, known: Tensor) -> Tensor:
        """`known` [B, S + 1] is 1 where the outcome was seen, and 0 elsewhere."""

        def loss(weights: Weights) -> Tensor:
            errors = self.forward(weights, states, departures) - outcomes / self.sizes
            return tf.reduce_mean(known * (tf.sqrt(_SMOOTHING + tf.square(errors)) - _SMOOTHING**0.5))

        return self.backward(loss)
