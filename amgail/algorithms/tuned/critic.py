"""Twin Q networks, which judge a plan by where the forward model says that it leads."""

import numpy as np

from amgail.algorithms.cloning.actor import Actor
from amgail.algorithms.networks import HeInitialized
from amgail.algorithms.tuned.model import ForwardModel
from amgail.algorithms.tuned.settings import TunedSettings
from mgail import ops
from mgail.stack import tf
from mgail.types import Tensor, Weights

TWINS = ("a", "b")


class Critic(HeInitialized):
    """An action's effect on the next state shows in every step, but its effect on the return is lost in noise.

    So the critic reads the state and the predicted outcome, and the policy's gradient passes through the model.
    """

    saved = (*HeInitialized.saved, "target")

    def __init__(
        self, actor: Actor, model: ForwardModel | None, settings: TunedSettings, rng: np.random.Generator
    ) -> None:
        self.actor, self.model, self.target_rate = actor, model, settings.target_rate
        inputs = actor.start.state_size + (len(model.sizes) if model else actor.plan_size)
        layers = ops.mlp_shapes([inputs, settings.critic_size, settings.critic_size, 1])
        shapes = {f"{twin}_{name}": layer for twin in TWINS for name, layer in layers.items()}
        super().__init__(shapes, settings.critic_lr, weight_decay=0, rng=rng)
        self.target = tf.Variable(self.parameters)

    def inputs(self, states: Tensor, plans: Tensor) -> Tensor:
        departures = self.actor.departure(states, plans)
        return tf.concat([states, *(self.model.predict(states, departures) if self.model else [departures])], axis=-1)

    def forward(self, weights: Weights, inputs: Tensor) -> Tensor:
        """Returns each twin's values, [2, B]."""
        values = []
        for twin in TWINS:
            hidden = inputs
            for layer in ("dense0", "dense1"):
                hidden = ops.dense(hidden, weights[f"{twin}_{layer}"], _normalized_relu)
            values.append(ops.dense(hidden, weights[f"{twin}_dense2"])[:, 0])
        return tf.stack(values)

    def value(self, states: Tensor, plans: Tensor) -> Tensor:
        return tf.reduce_mean(self.forward(self.unpack(), self.inputs(states, plans)), axis=0)

    def later_value(self, states: Tensor, plans: Tensor) -> Tensor:
        """For targets: the smaller of the two slow copies' values."""
        return tf.reduce_min(self.forward(self.unpack(self.target), self.inputs(states, plans)), axis=0)

    def train(self, states: Tensor, plans: Tensor, targets: Tensor) -> Tensor:
        inputs = self.inputs(states, plans)
        loss = self.backward(lambda weights: tf.reduce_mean(tf.square(self.forward(weights, inputs) - targets)))
        self.target.assign_add(self.target_rate * (self.parameters - self.target))
        return loss


def _normalized_relu(x: Tensor) -> Tensor:
    """Dividing by the layer's root mean square keeps values bounded on inputs that the data never showed."""
    return tf.nn.relu(x * tf.math.rsqrt(tf.reduce_mean(tf.square(x), axis=-1, keepdims=True) + 1e-5))
