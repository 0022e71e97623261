"""The policy network, and its update from several rollouts."""

from collections.abc import Callable

import numpy as np

from mgail import ops
from mgail.config import PolicyConfig
from mgail.errors import TrainingError
from mgail.network import Network
from mgail.stack import tf
from mgail.types import Array, Shapes, Tensor, Weights

GRADIENT_CLIP = 2.0


class Policy(Network):
    """Gives the normalised action's mean, or logits.

    Attributes:
        arrays: The weights in NumPy, for acting: one action through TensorFlow costs more than a simulator step.
    """

    def __init__(self, in_dim: int, out_dim: int, config: PolicyConfig, rng: np.random.Generator) -> None:
        super().__init__(self.shapes(in_dim, out_dim, config.p_size), config.p_lr, config.weight_decay, rng)
        self.flat: Array = self.parameters.numpy()
        self.arrays = self.unpack(self.flat)

    def shapes(self, in_dim: int, out_dim: int, size: tuple[int, int]) -> Shapes:
        return ops.mlp_shapes([in_dim, *size, out_dim])

    def forward(self, weights: Weights, state: Tensor, mask: Tensor | None = None) -> Tensor:
        """[..., S] -> [..., A]"""
        return ops.mlp(state, weights, mask)

    def train(self, rollout_costs: Callable[[Weights], Tensor], n_accum_steps: int) -> tuple[Tensor, Tensor]:
        """Steps along the mean of each rollout's clipped gradient. Returns the costs [R] and those gradients' sum."""
        # With a copy of the weights for each rollout, one backward pass keeps their gradients apart.
        copies = tf.tile(self.parameters[None], [n_accum_steps, 1])
        costs, gradients = self.gradient(rollout_costs, copies)
        gradient_sum = tf.reduce_sum(tf.clip_by_value(gradients, -GRADIENT_CLIP, GRADIENT_CLIP), axis=0)
        self.apply(gradient_sum / n_accum_steps)
        return costs, gradient_sum

    def refresh_arrays(self) -> None:
        """Call after every update."""
        flat = self.parameters.numpy()
        if not np.isfinite(flat).all():
            raise TrainingError("Training diverged: the policy's weights are not finite.")
        self.flat[:] = flat

    def restored(self) -> None:
        self.refresh_arrays()
