"""A policy's network while it learns, and the cloning loss."""

import dataclasses

import numpy as np

from amgail.policies import network
from amgail.policies.policy import Policy
from mgail.errors import TrainingError
from mgail.network import Network
from mgail.stack import tf
from mgail.types import Array, Tensor, Weights

# The share of the loss that all plans bear alike, so that one that is never nearest still stays among the data.
SHARED_LOSS = 0.03
CHOICE_WEIGHT = 0.1
_SMOOTHING = 1e-4


class Actor(Network):
    """Starts from a policy of any shape. Each discrete action counts as a plan that is fixed and one-hot."""

    def __init__(self, start: Policy) -> None:
        self.start = start
        self.continuous = start.continuous
        self.plan_size = start.plan_steps * len(start.normalization.actions_mean)
        self.plan_count = network.plan_count(start.weights) if self.continuous else self.plan_size
        shapes = {name: {part: array.shape for part, array in layer.items()} for name, layer in start.weights.items()}
        super().__init__(shapes, lr=0, weight_decay=0, rng=np.random.default_rng(0))

    def initial(self, layer: str, name: str, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        given: Array = self.start.weights[layer][name]
        return given

    def policy(self, flat: Array) -> Policy:
        if not np.isfinite(flat).all():
            raise TrainingError("Training diverged: the policy's weights are not finite.")
        return dataclasses.replace(self.start, weights=self.unpack(flat.copy()), source=None)

    def plans(self, weights: Weights, states: Tensor) -> tuple[Tensor, Tensor]:
        """[B, S] -> the plans [B, K, H·A] and their scores [B, K]. The skip layer stays as it started."""
        fixed = {network.SKIP: self.start.weights[network.SKIP]} if network.SKIP in weights else {}
        plans, scores = network.all_plans(states, weights | fixed)
        if self.continuous:
            return plans, scores
        return np.tile(np.eye(self.plan_size, dtype=np.float32), (states.shape[0], 1, 1)), plans[:, 0]

    def departure(self, states: Tensor, plans: Tensor) -> Tensor:
        """What the plans add to the linear policy, at the size of one action whatever their length."""
        skip = self.start.weights.get(network.SKIP)
        return (plans - states @ skip["weights"] if skip else plans) * self.start.plan_steps**-0.5


def cloning_loss(plans: Tensor, scores: Tensor, shown: Tensor, travels: Tensor) -> Tensor:
    """Returns [B]: the distance from the shown plan [B, H·A] to the nearest of ours, and the error in choosing it.

    A mean of two strategies is often neither, so each plan learns only what is nearest to it. The distance is not
    squared, so that a stray demonstration pulls no harder than any other.

    Slow stretches fill the most rows, and a policy that favours standing still never leaves its state. So in the
    choice, a row counts for more the further its plan `travels` [B].
    """
    squares = tf.reduce_mean(tf.square(plans - shown[:, None]), axis=-1)
    count = squares.shape[1]
    nearest = tf.one_hot(tf.argmin(squares, axis=1), count)
    shares = (1 - SHARED_LOSS) * nearest + SHARED_LOSS / count
    distance = tf.reduce_sum(shares * tf.sqrt(squares + _SMOOTHING), axis=1)
    weights = tf.sqrt(travels + _SMOOTHING)
    weights /= tf.reduce_mean(weights)
    return distance - CHOICE_WEIGHT * weights * tf.reduce_sum(nearest * tf.nn.log_softmax(scores), axis=1)
