"""Filling an expert buffer with the demonstrations, and what is logged of it."""

import logging
from collections.abc import Mapping
from typing import Any

from amgail import ER as adaptive
from amgail.algorithms.interface import Metrics, Setup
from amgail.algorithms.reward_model import RatingER
from amgail.algorithms.selection import count_rows, lack_rewards
from mgail import common
from mgail.ER import ER
from mgail.errors import InputError
from mgail.randomness import stream

logger = logging.getLogger(__name__)

# An expert buffer has room for one episode, which without a time limit means this many steps.
LEAST_CAPACITY = 1000


def refuse_single_steps(setup: Setup) -> None:
    """For a learner that draws with `ER.sample`."""
    if all(len(episode.actions) < 2 for episode in setup.episodes):
        raise InputError("Every demonstration is one step long, and this algorithm never samples a first step.")


def expert_buffer(setup: Setup, seed: int, kind: type[ER] = ER, *more: Any) -> ER:
    env = setup.env
    capacity = max(count_rows(setup.episodes), env.time_limit or LEAST_CAPACITY)
    er = kind(capacity, env.state_size, env.action_size, env.pose_size, stream(seed, "er_expert"), *more)
    return common.load_er(er, setup.episodes)


def adaptive_buffer(setup: Setup, seed: int, interval: int, kind: type[adaptive.ER] = adaptive.ER) -> ER:
    if lack_rewards(setup.episodes):
        logger.info("Demonstrations without rewards are rated by a reward model, learned from the agent's own steps.")
        # A subclass keeps its own rules and state beside the rating.
        kind = type("RatingER", (RatingER, kind), {"saved": tuple(dict.fromkeys(RatingER.saved + kind.saved))})
    return expert_buffer(setup, seed, kind, interval)


def metrics_of(losses: Mapping[str, float], er_expert: ER) -> Metrics:
    promotions = er_expert.promotions if isinstance(er_expert, adaptive.ER) else 0
    return Metrics(losses, promotions, [score.total for score in er_expert.scores.values()])
