"""The learned dynamics that carry the discriminator's gradient from one step to the one before."""

import numpy as np

from mgail import ops
from mgail.network import Network
from mgail.stack import compiled, tf
from mgail.types import Shapes, Tensor, Weights


class ForwardModel(Network):
    """Predicts the next state. States and actions are normalised."""

    def __init__(
        self, state_size: int, action_size: int, encoding_size: int, lr: float, rng: np.random.Generator
    ) -> None:
        self.encoding_size = encoding_size
        super().__init__(self.shapes(state_size, action_size, encoding_size), lr, weight_decay=0, rng=rng)

    def shapes(self, state_size: int, action_size: int, width: int) -> Shapes:
        square = ops.dense_shapes(width, width)
        return {
            "encoder1_state": ops.dense_shapes(state_size, width),
            "gru1": ops.gru_shapes(width),
            "encoder2_state": square,
            "encoder1_action": ops.dense_shapes(action_size, width),
            "encoder2_action": square,
            "encoder3": square,
            "encoder4": square,
            "decoder1": square,
            "decoder2": ops.dense_shapes(width, state_size),
        }

    def forward(self, weights: Weights, state: Tensor, action: Tensor) -> Tensor:
        """[B, S], [B, A] -> [B, S]"""
        state_code = ops.dense(state, weights["encoder1_state"], ops.relu)
        # The memory is all ones at every call, so nothing recurs.
        state_code = ops.gru(state_code, tf.ones((1, self.encoding_size)), weights["gru1"])
        state_code = ops.dense(state_code, weights["encoder2_state"], tf.sigmoid)

        action_code = ops.dense(action, weights["encoder1_action"], ops.relu)
        action_code = ops.dense(action_code, weights["encoder2_action"], tf.sigmoid)

        code = state_code * action_code
        for layer in ("encoder3", "encoder4", "decoder1"):
            code = ops.dense(code, weights[layer], ops.relu)
        return ops.dense(code, weights["decoder2"])

    def loss(self, weights: Weights, states: Tensor, actions: Tensor, next_states: Tensor) -> Tensor:
        return tf.reduce_mean(tf.square(next_states - self.forward(weights, states, actions)))

    @compiled
    def train(self, states: Tensor, actions: Tensor, next_states: Tensor) -> Tensor:
        """Takes one step, and returns the loss before it."""
        return self.backward(lambda weights: self.loss(weights, states, actions, next_states))
