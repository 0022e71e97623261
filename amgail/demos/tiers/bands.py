"""What each tier is, and recording it."""

import contextlib
import math
from collections.abc import Iterable
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import gymnasium
import numpy as np

from amgail.demos.tiers.demonstrator import Demonstrator
from amgail.tasks.playing import play
from mgail.environment import Environment
from mgail.episode import Episode
from mgail.errors import InputError
from mgail.randomness import stream

TIER_STEPS = 50_000
# A tier is the same data whatever the run's seed.
RECORDING_SEED = 0


class Band(NamedTuple):
    """The returns that a demonstrator must show."""

    lowest_mean: float
    highest_mean: float = math.inf
    highest_episode: float = math.inf

    def admits(self, episodes: list[Episode]) -> bool:
        returns = [episode.total_reward or 0.0 for episode in episodes]
        return bool(self.lowest_mean <= np.mean(returns) <= self.highest_mean and max(returns) <= self.highest_episode)


BANDS = {
    "InvertedPendulum-v5": {"tier1": Band(1000), "tier3": Band(40, 150)},
    "HalfCheetah-v5": {"tier1": Band(3500), "tier3": Band(800, 1200, 1500)},
    "Hopper-v5": {"tier1": Band(3000), "tier3": Band(800, 1300, 2300)},
}


def weights_path(env_id: str, tier: str) -> Path:
    if env_id not in BANDS:
        raise InputError(f"The tiers exist for {', '.join(BANDS)}. For {env_id}, give a file of demonstrations.")
    return Path(str(resources.files(__package__) / "weights" / f"{env_id}-{tier}.npz"))


def record(env_id: str, demonstrator: Demonstrator, steps: int = TIER_STEPS) -> list[Episode]:
    """Returns the first whole episodes that together fit in `steps`, with the demonstrator's own noise."""
    rng = stream(RECORDING_SEED, "demonstrator")
    with contextlib.closing(gymnasium.make(env_id)) as gym:
        low, high = gym.action_space.low, gym.action_space.high  # type: ignore[attr-defined]
        env = Environment(gym, RECORDING_SEED, "demonstrations")
        return first_steps(play(env, lambda state: demonstrator.sample(state, rng).clip(low, high)), steps)


def first_steps(episodes: Iterable[Episode], steps: int) -> list[Episode]:
    kept = []
    for episode in episodes:
        steps -= episode.length
        if steps >= 0:
            kept.append(episode)
        if steps <= 0:
            break
    return kept
