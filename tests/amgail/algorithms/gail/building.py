"""Trainers for any environment, and what they have learned."""

import numpy as np

from amgail.demos import Demonstrations
from mgail import checkpoint
from tests.support import build_trainer

SMALL = {
    "d_size": (8, 8),
    "p_size": (8, 8),
    "batch_size": 16,
    "steps_per_iteration": 50,
    "er_agent_size": 170,
    "gail_d_updates": 2,
    "ppo_epochs": 2,
    "n_episodes_test": 2,
}


def build(make_gym, episodes, **given):
    return build_trainer(Demonstrations(episodes), make_gym, **{"env": "", **given})


def differences(first, second):
    """The keys at which two objects' saved states differ."""
    first, second = checkpoint.state_of(first), checkpoint.state_of(second)
    return [key for key in first if not np.array_equal(first[key], second[key])]
