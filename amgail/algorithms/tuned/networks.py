"""The tuned recipe's variants of upstream's networks."""

import numpy as np

from amgail.algorithms.networks import HeInitialized
from amgail.algorithms.tuned.settings import TunedSettings
from mgail import ops
from mgail.forward_model import ForwardModel
from mgail.policy import Policy
from mgail.stack import tf
from mgail.types import Array, Shapes, Tensor, Weights


class SpreadPolicy(HeInitialized, Policy):
    """Has a second head, for the logarithm of a factor on the exploring noise."""

    def shapes(self, in_dim: int, out_dim: int, size: tuple[int, int]) -> Shapes:
        return {**super().shapes(in_dim, out_dim, size), "spread2": ops.dense_shapes(size[1], out_dim)}

    def log_spread(self, weights: Weights, state: Tensor) -> Tensor:
        return ops.dense(ops.features(state, weights), weights["spread2"])


class DifferenceModel(HeInitialized, ForwardModel):
    """Predicts the change of the state, in units of `step_size` [S], its usual size."""

    def __init__(self, step_size: Array, action_size: int, settings: TunedSettings, rng: np.random.Generator) -> None:
        self.step_size = step_size
        super().__init__(len(step_size), action_size, settings.fm_size, settings.fm_lr, rng)

    def shapes(self, state_size: int, action_size: int, width: int) -> Shapes:
        return ops.mlp_shapes([state_size + action_size, width, width, state_size])

    def forward(self, weights: Weights, state: Tensor, action: Tensor) -> Tensor:
        hidden = ops.dense(tf.concat([state, action], axis=-1), weights["dense0"], tf.nn.silu)
        hidden = ops.dense(hidden, weights["dense1"], tf.nn.silu)
        return state + self.step_size * ops.dense(hidden, weights["dense2"])

    def loss(self, weights: Weights, states: Tensor, actions: Tensor, next_states: Tensor) -> Tensor:
        """Huber's loss, so that an impact does not drown the rest of a batch."""
        error = tf.abs(next_states - self.forward(weights, states, actions)) / self.step_size
        return tf.reduce_mean(tf.where(error < 1, error**2 / 2, error - 0.5))
