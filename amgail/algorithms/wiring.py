"""Builds the buffer, networks and schedule that a run's settings name."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from amgail import ER as adaptive
from amgail.algorithms.gail.settings import PRESETS as GAIL_PRESETS
from amgail.algorithms.reward_model import MAX_STATE_SIZE, RatingER
from amgail.demos.ranking import FILTERED_SHARE, best_episodes
from amgail.settings import Settings
from mgail import common
from mgail.environment import Environment
from mgail.episode import Episode
from mgail.ER import ER, Score
from mgail.errors import InputError
from mgail.randomness import stream

if TYPE_CHECKING:
    from mgail.driver import Driver

logger = logging.getLogger(__name__)

# The share of the demonstrations' rows that an algorithm keeps, best episodes first.
KEPT_SHARE = {"half_mgail": 0.5, "filtered_bc": FILTERED_SHARE}


def expert_buffer(settings: Settings, episodes: Sequence[Episode], env: Environment) -> ER:
    """Loads the demonstrations that the algorithm uses, or says what they lack."""
    if settings.algorithm in ("amgail", *KEPT_SHARE):
        _check_rankable(settings.algorithm, episodes)
    if settings.algorithm in KEPT_SHARE:
        scores = {
            i: Score(each.total_reward or 0.0, len(each.actions)) for i, each in enumerate(episodes) if each.whole
        }
        rows = KEPT_SHARE[settings.algorithm] * _rows(episodes)
        episodes = [episodes[index] for index in sorted(best_episodes(scores, rows))]
    if all(len(episode.actions) < 2 for episode in episodes):
        raise InputError("Every demonstration is one step long, and an episode's first step is never sampled.")

    capacity = max(_rows(episodes), env.time_limit)
    layout = capacity, env.state_size, env.action_size, env.pose_size, stream(settings.seed, "er_expert")
    if settings.algorithm != "amgail":
        return common.load_er(ER(*layout), episodes)
    return common.load_er(_adaptive_class(episodes, env)(*layout, settings.replace_expert_interval), episodes)


def _adaptive_class(episodes: Sequence[Episode], env: Environment) -> type[adaptive.ER]:
    if all(episode.rewards is not None for episode in episodes):
        return adaptive.ER
    if env.state_size > MAX_STATE_SIZE:
        raise InputError(
            f"These demonstrations lack rewards, and the reward model takes up to {MAX_STATE_SIZE} observed values. "
            "The algorithms mgail, bc, gail and infogail need no rewards."
        )
    logger.info("Demonstrations without rewards are rated by a reward model, learned from the agent's own steps.")
    return RatingER


def _rows(episodes: Sequence[Episode]) -> int:
    return sum(len(episode.actions) for episode in episodes)


def _check_rankable(algorithm: str, episodes: Sequence[Episode]) -> None:
    missing = []
    if algorithm != "amgail" and any(episode.rewards is None for episode in episodes):
        missing.append("rewards")
    if not any(episode.whole for episode in episodes):
        missing.append("marked ends of episodes")
    if missing:
        raise InputError(
            f"{algorithm} ranks whole episodes by reward, and these demonstrations lack {' and '.join(missing)}. "
            "The algorithms mgail, bc, gail and infogail rank nothing, and still apply."
        )


def build_driver(settings: Settings, er_expert: ER, env: Environment, test_env: Environment) -> "Driver":
    """Loads TensorFlow, so everything that can be refused is checked before."""
    from amgail.algorithms.cloning import CloningDriver
    from mgail.driver import Driver
    from mgail.mgail import MGAIL

    if settings.algorithm in GAIL_PRESETS:
        from amgail.algorithms.gail.wiring import build_gail_driver

        return build_gail_driver(settings, er_expert, env, test_env)
    if settings.recipe == "tuned":
        from amgail.algorithms.tuned.algorithm import TunedMGAIL
        from amgail.algorithms.tuned.driver import TunedDriver

        tuned = TunedMGAIL(settings, env, er_expert)
        return CloningDriver(tuned, test_env) if settings.clones_only else TunedDriver(tuned, test_env)
    algorithm = MGAIL(settings, env, er_expert)
    return (CloningDriver if settings.clones_only else Driver)(algorithm, test_env)
