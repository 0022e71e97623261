"""A policy as a TensorFlow SavedModel."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from amgail.policies import network
from amgail.policies.observations import Part
from amgail.policies.policy import Policy
from mgail.stack import tf
from mgail.types import Tensor


def write(policy: Policy, names: Sequence[str], path: Path) -> None:
    def plan(*arrays: Tensor) -> Tensor:
        state = tf.concat([_flatten(part, array) for part, array in zip(policy.parts, arrays, strict=True)], axis=1)
        output = network.best_plan(policy.normalization.states(state), policy.weights)
        output = tf.reshape(output, [-1, policy.plan_steps, len(policy.normalization.actions_mean)])
        if not policy.continuous:
            return tf.argmax(output, axis=2) + policy.low
        action = tf.reshape(policy.normalization.raw_actions(output), [-1, policy.plan_steps, *policy.low.shape])
        return tf.clip_by_value(action, policy.low.astype(np.float32), policy.high.astype(np.float32))

    def outputs(*arrays: Tensor) -> dict[str, Tensor]:
        actions = plan(*arrays)
        return {"action": actions[:, 0], "plan": actions} if policy.plan_steps > 1 else {"action": actions[:, 0]}

    inputs = [
        tf.TensorSpec([None, *part.shape], tf.int64 if part.choices else tf.float32, name)
        for name, part in zip(names, policy.parts, strict=True)
    ]
    model = tf.Module()
    model.__call__ = tf.function(lambda *arrays: plan(*arrays)[:, 0], input_signature=inputs, autograph=False)
    serve = tf.function(outputs, input_signature=inputs, autograph=False)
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
