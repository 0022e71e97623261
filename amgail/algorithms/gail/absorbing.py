"""Absorbing states: a terminated episode counts as staying at its last step until the time limit.

Without them a positive reward pays for a long episode, and so for avoiding a goal that ends it.
"""

import math

import numpy as np

from mgail.episode import End
from mgail.ER import ER


def log_odds(er_expert: ER, er_agent: ER, time_limit: int) -> float:
    """Returns the log of how many more absorbing steps the expert has for each real step than the agent has.

    The discriminator sees only real steps. Adding this to its log odds for a last step gives those for what follows.
    """
    return math.log(_absorbing_per_step(er_expert, time_limit) / _absorbing_per_step(er_agent, time_limit))


def _absorbing_per_step(er: ER, time_limit: int) -> float:
    rows = er.filled_rows()
    ids, lengths = np.unique(er.episode_ids[rows], return_counts=True)
    terminated = np.isin(ids, er.episode_ids[rows[er.ends[rows] == End.TERMINATED]])
    padding = int(np.maximum(time_limit - lengths[terminated], 0).sum())
    # Half a step keeps the odds finite where one side has never terminated.
    return max(padding, 0.5) / len(rows)
