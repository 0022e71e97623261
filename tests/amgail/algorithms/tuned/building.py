"""The recipe's parts on a few made-up episodes of one observed value and one action."""

import numpy as np

from amgail.algorithms.cloning.memory import Memory
from amgail.algorithms.tuned.settings import TunedSettings
from amgail.algorithms.tuned.values import Values
from amgail.policies.policy import Policy
from mgail.common import Normalization
from mgail.episode import End, Episode

UNITS = Normalization(*np.float32([[0], [1], [0], [1]]))


def plain(plan_steps=1):
    """Only its units and its plan's length are of use."""
    return Policy({}, UNITS, (), np.float32([-1]), np.float32([1]), continuous=True, plan_steps=plan_steps)


def paying(rewards, end=End.TIME_LIMIT, steps=None, **marks):
    """Each observation and action is the number of its step."""
    numbers = np.arange((steps or len(rewards)) + 1)[:, None]
    return Episode(numbers, numbers[:-1], rewards, end, **marks)


def valued(demos, own=(), time_limit=None, **given):
    memory = Memory(demos)
    for episode in own:
        memory.add(episode)
    values = Values(memory, plain(), time_limit, TunedSettings(**{"gamma": 0.5, **given}))
    values.fit(memory.records[len(demos) :])
    return values


def ranks(values):
    return [values.ranks.get(record) for record in values.memory.records]
