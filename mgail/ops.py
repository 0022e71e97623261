"""Layers, written once for NumPy arrays (acting) and TensorFlow tensors (learning)."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from mgail.types import Shapes, Tensor, Weights

_ZERO = np.zeros((), np.float32)


def _nn() -> Any:
    # Imported on first use, so that a saved policy runs without TensorFlow.
    from mgail.stack import tf

    return tf.nn


def relu(x: Tensor) -> Tensor:
    return np.maximum(x, _ZERO) if isinstance(x, np.ndarray) else _nn().relu(x)


def dense(x: Tensor, layer: dict[str, Tensor], activation: Callable[[Tensor], Tensor] | None = None) -> Tensor:
    # On one state, `dot` costs half of what `@` does.
    y = (x.dot(layer["weights"]) if isinstance(x, np.ndarray) else x @ layer["weights"]) + layer["biases"]
    return activation(y) if activation else y


def gru(x: Tensor, hidden: Tensor, layer: dict[str, Tensor]) -> Tensor:
    def gate(name: str, memory: Tensor) -> Tensor:
        return x @ layer[f"weights_x{name}"] + memory @ layer[f"weights_h{name}"] + layer[f"biases_{name}"]

    reset = _nn().sigmoid(gate("r", hidden))
    keep = _nn().sigmoid(gate("z", hidden))
    candidate = _nn().tanh(gate("h", reset * hidden))
    return (1 - keep) * candidate + keep * hidden


def features(x: Tensor, weights: Weights, mask: Tensor | None = None) -> Tensor:
    """The two hidden layers of the policy and of the discriminator. `mask` is dropout's multiplier."""
    hidden = dense(dense(x, weights["dense0"], relu), weights["dense1"], relu)
    return hidden if mask is None else hidden * mask


def mlp(x: Tensor, weights: Weights, mask: Tensor | None = None) -> Tensor:
    return dense(features(x, weights, mask), weights["dense2"])


def dense_shapes(inputs: int, outputs: int) -> dict[str, tuple[int, ...]]:
    return {"weights": (inputs, outputs), "biases": (outputs,)}


def gru_shapes(size: int) -> dict[str, tuple[int, ...]]:
    weights = {f"weights_{source}{gate}": (size, size) for source in "xh" for gate in "rzh"}
    return {**weights, **{f"biases_{gate}": (size,) for gate in "rzh"}}


def mlp_shapes(sizes: Sequence[int]) -> Shapes:
    return {f"dense{index}": dense_shapes(*pair) for index, pair in enumerate(pairwise(sizes))}
