"""How well a clone predicts episodes that it has not seen."""

from collections.abc import Sequence

import numpy as np

from amgail.algorithms.cloning.memory import Memory, Record
from amgail.policies.policy import Policy
from mgail.types import Array

HELD_OUT_SHARE = 0.1
MOST_ROWS = 20_000


def hold_out(records: Sequence[Record], rng: np.random.Generator) -> tuple[list[Record], list[Record]]:
    """Returns the episodes to learn from, and those to measure on. A single episode cannot be spared."""
    count = min(max(round(HELD_OUT_SHARE * len(records)), 1), len(records) - 1)
    shuffled = [records[index] for index in rng.permutation(len(records))]
    return shuffled[count:], shuffled[:count]


def errors(policy: Policy, memory: Memory, held_out: Sequence[Record], scale: Array) -> dict[str, float | None]:
    """The error of the policy's next action, and of repeating the last one.

    That is the mean square in units of each action's `scale` or, for discrete actions, the share that are wrong.
    """
    rows = np.concatenate([np.arange(record.start, record.rows.stop) for record in held_out])
    rows = rows[:: 1 + len(rows) // MOST_ROWS]
    shown = memory.actions[rows]

    def error(guesses: Array, right: Array) -> float | None:
        if not len(right):
            return None
        if policy.continuous:
            return float(np.square((guesses - right) / scale).mean())
        return float((guesses.argmax(axis=1) != right.argmax(axis=1)).mean())

    predicted = policy.act(memory.observations[rows])
    guesses = predicted.reshape(shown.shape) if policy.continuous else np.eye(len(scale))[predicted - policy.low]
    later = rows[~np.isin(rows, [record.start for record in held_out])]
    return {
        "validation_loss": error(guesses, shown),
        "repeat_action_loss": error(memory.actions[later - 1], memory.actions[later]),
    }
