"""What the networks share: one flat vector of parameters, and TensorFlow 1's Adam on it."""

import math
from collections.abc import Callable

import numpy as np

from mgail.stack import tf
from mgail.types import Array, Shapes, Tensor, Weights

INITIAL_STD = 0.15
BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8


class Network:
    """Named layers as views of one variable, so that an update or a copy is one operation."""

    saved: tuple[str, ...] = ("parameters", "first_moment", "second_moment", "beta_powers")

    def __init__(self, shapes: Shapes, lr: float, weight_decay: float, rng: np.random.Generator) -> None:
        self.lr = lr
        self._layout = [
            (layer, name, shape) for layer, variables in shapes.items() for name, shape in variables.items()
        ]
        self._sizes = [math.prod(shape) for _, _, shape in self._layout]
        decays = [weight_decay * name.startswith("weights") for _, name, _ in self._layout]
        self.decay = np.repeat(np.array(decays, np.float32), self._sizes)

        initial = [self.initial(layer, name, shape, rng).ravel() for layer, name, shape in self._layout]
        self.parameters = tf.Variable(np.concatenate(initial, dtype=np.float32))
        self.first_moment = tf.Variable(np.zeros_like(self.decay))
        self.second_moment = tf.Variable(np.zeros_like(self.decay))
        self.beta_powers = tf.Variable([BETA_1, BETA_2])

    def initial(self, layer: str, name: str, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        return rng.normal(0, INITIAL_STD, shape)

    def unpack(self, flat: Tensor | None = None) -> Weights:
        """Names the parts of `flat` [P], by default the parameters. From [R, P] come R sets, for inputs [R, B, ·]."""
        flat = self.parameters if flat is None else flat
        if isinstance(flat, np.ndarray):
            parts, reshape = np.split(flat, np.cumsum(self._sizes)[:-1], axis=-1), np.reshape
        else:
            parts, reshape = tf.split(flat, self._sizes, axis=-1), tf.reshape
        sets = tuple(flat.shape[:-1])
        weights: Weights = {}
        for (layer, name, shape), part in zip(self._layout, parts, strict=True):
            batch_axis = (1,) if sets and len(shape) == 1 else ()
            weights.setdefault(layer, {})[name] = reshape(part, (*sets, *batch_axis, *shape))
        return weights

    def gradient(self, objective: Callable[[Weights], Tensor], flat: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the objective, which leaves weight decay out, and its gradient, which has it in."""
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(flat)
            loss = objective(self.unpack(flat))
        gradient = tape.gradient(loss, flat, unconnected_gradients="zero")
        return loss, gradient + self.decay * flat if self.decay.any() else gradient

    def apply(self, gradient: Tensor, lr: Tensor | None = None) -> None:
        tf.raw_ops.ResourceApplyAdam(
            var=self.parameters.handle,
            m=self.first_moment.handle,
            v=self.second_moment.handle,
            beta1_power=self.beta_powers[0],
            beta2_power=self.beta_powers[1],
            lr=self.lr if lr is None else lr,
            beta1=BETA_1,
            beta2=BETA_2,
            epsilon=EPSILON,
            grad=gradient,
        )
        self.beta_powers.assign(self.beta_powers * [BETA_1, BETA_2])

    def backward(self, objective: Callable[[Weights], Tensor], lr: Tensor | None = None) -> Tensor:
        """Takes one Adam step on the objective, and returns its value before the step."""
        loss, gradient = self.gradient(objective, self.parameters.read_value())
        self.apply(gradient, lr)
        return loss
