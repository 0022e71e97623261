"""A policy as a TensorFlow SavedModel."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from amgail.policies.observations import Part
from amgail.policies.policy import Policy
from mgail import ops
from mgail.stack import tf
from mgail.types import Tensor


def write(policy: Policy, names: Sequence[str], path: Path) -> None:
    def act(*arrays: Tensor) -> Tensor:
        state = tf.concat([_flatten(part, array) for part, array in zip(policy.parts, arrays, strict=True)], axis=1)
        output = ops.mlp(policy.normalization.states(state), policy.weights)
        if not policy.continuous:
            return tf.argmax(output, axis=1) + policy.low
        action = tf.reshape(policy.normalization.raw_actions(output), [-1, *policy.low.shape])
        return tf.clip_by_value(action, policy.low.astype(np.float32), policy.high.astype(np.float32))

    inputs = [
        tf.TensorSpec([None, *part.shape], tf.int64 if part.choices else tf.float32, name)
        for name, part in zip(names, policy.parts, strict=True)
    ]
    model = tf.Module()
    model.__call__ = tf.function(act, input_signature=inputs, autograph=False)
    serve = tf.function(lambda *arrays: {"action": act(*arrays)}, input_signature=inputs, autograph=False)
    try:
        tf.saved_model.save(model, str(path), signatures=serve)
    except tf.errors.OpError as error:
        raise OSError(error.message) from error


def _flatten(part: Part, array: Tensor) -> Tensor:
    entries = tf.reshape(array, [-1, part.entries])
    if not part.choices:
        return entries
    columns, values = part.one_hot
    return tf.cast(tf.gather(entries, columns, axis=1) == values, tf.float32)
