"""A policy's layers, written once for NumPy arrays (acting) and TensorFlow tensors (learning and export).

The layers `dense0`, `dense1` and so on follow each other, with ReLU between them. The last gives K plans of H actions
each. If K is above 1, `choice` reads the last hidden layer and scores the plans. If there is a `skip` layer, it reads
the state and is added to every plan.
"""

from collections.abc import Sequence

import numpy as np

from mgail import ops
from mgail.types import Shapes, Tensor, Weights

CHOICE, SKIP = "choice", "skip"


def dense_layers(weights: Weights) -> list[str]:
    return [f"dense{index}" for index in range(sum(name.startswith("dense") for name in weights))]


def plan_count(weights: Weights) -> int:
    return int(weights[CHOICE]["biases"].shape[0]) if CHOICE in weights else 1


def shapes(inputs: int, hidden: Sequence[int], plan_size: int, plans: int, skip: bool) -> Shapes:
    layers = ops.mlp_shapes([inputs, *hidden, plans * plan_size])
    if plans > 1:
        layers[CHOICE] = ops.dense_shapes(hidden[-1], plans)
    if skip:
        layers[SKIP] = ops.dense_shapes(inputs, plan_size)
    return layers


def all_plans(state: Tensor, weights: Weights) -> tuple[Tensor, Tensor]:
    """[B, S] -> every plan [B, K, H·A], and their scores [B, K]."""
    *hidden_layers, last = dense_layers(weights)
    hidden = state
    for name in hidden_layers:
        hidden = ops.dense(hidden, weights[name], ops.relu)
    output, count = ops.dense(hidden, weights[last]), plan_count(weights)
    plans = _library(state).reshape(output, (-1, count, output.shape[-1] // count))
    if SKIP in weights:
        plans = plans + ops.dense(state, weights[SKIP])[:, None]
    return plans, ops.dense(hidden, weights[CHOICE]) if count > 1 else 0 * output[:, :1]


def pick(plans: Tensor, scores: Tensor) -> Tensor:
    """Returns each row's plan of the highest score, [B, H·A]."""
    if isinstance(plans, np.ndarray):
        return plans[np.arange(len(plans)), scores.argmax(axis=1)]
    tf = _library(plans)
    return tf.reduce_sum(plans * tf.one_hot(tf.argmax(scores, axis=1), plans.shape[1])[..., None], axis=1)


def best_plan(state: Tensor, weights: Weights) -> Tensor:
    """[B, S] -> [B, H·A]. In NumPy, also [S] -> [H·A]."""
    if not isinstance(state, np.ndarray):
        return pick(*all_plans(state, weights))
    if len(weights) == 3 and "dense2" in weights:  # one call saves a tenth of a simulator step
        return ops.mlp(state, weights)
    return pick(*all_plans(state.reshape(-1, state.shape[-1]), weights)).reshape(*state.shape[:-1], -1)


def _library(x: Tensor) -> Tensor:
    if isinstance(x, np.ndarray):
        return np
    from mgail.stack import tf

    return tf
