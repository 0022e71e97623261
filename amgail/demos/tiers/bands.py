"""What each tier is, and recording it."""

import contextlib
import itertools
import math
from collections.abc import Iterable, Iterator
from importlib import resources
from pathlib import Path
from typing import NamedTuple

import numpy as np

from amgail.demos.tiers.demonstrator import Demonstrator
from amgail.tasks.environments import make_gym
from amgail.tasks.playing import play
from mgail.environment import Environment
from mgail.episode import Episode
from mgail.errors import InputError
from mgail.randomness import stream

TIER_STEPS = 50_000
# A tier is the same data whatever the run's seed.
RECORDING_SEED = 0
_MOST_MISSES = 20


class Band(NamedTuple):
    """The returns that a demonstrator must show."""

    lowest_mean: float
    highest_mean: float = math.inf
    lowest_episode: float = -math.inf
    highest_episode: float = math.inf

    def holds(self, episode: Episode) -> bool:
        return self.lowest_episode <= (episode.total_reward or 0.0) <= self.highest_episode

    def admits(self, episodes: list[Episode]) -> bool:
        mean = np.mean([episode.total_reward or 0.0 for episode in episodes])
        return bool(self.lowest_mean <= mean <= self.highest_mean) and all(map(self.holds, episodes))

    def held(self, episodes: Iterable[Episode]) -> Iterator[Episode]:
        """Leaves out the rare episode beyond the band. Rounding decides which, so they differ between CPUs."""
        for inside, run in itertools.groupby(episodes, self.holds):
            if inside:
                yield from run
            elif len(list(itertools.islice(run, _MOST_MISSES))) == _MOST_MISSES:
                raise InputError(f"In this simulator the shipped demonstrator is not in {self}. Give a file instead.")


BANDS = {
    "InvertedPendulum-v5": {"tier1": Band(1000, lowest_episode=1000), "tier3": Band(40, 150)},
    "HalfCheetah-v5": {"tier1": Band(3500), "tier3": Band(800, 1200, highest_episode=1500)},
    "Hopper-v5": {"tier1": Band(3000), "tier3": Band(800, 1300, highest_episode=2300)},
}


def weights_path(env_id: str, tier: str) -> Path:
    if env_id not in BANDS:
        raise InputError(f"The tiers exist for {', '.join(BANDS)}. For {env_id}, give a file of demonstrations.")
    return Path(str(resources.files(__package__) / "weights" / f"{env_id}-{tier}.npz"))


def record(
    env_id: str, demonstrator: Demonstrator, steps: int = TIER_STEPS, band: Band | None = None, env_kwargs: str = "{}"
) -> list[Episode]:
    """Returns the first whole episodes that together fit in `steps`, with the demonstrator's own noise."""
    rng = stream(RECORDING_SEED, "demonstrator")
    with contextlib.closing(make_gym(env_id, env_kwargs, render_mode=None)) as gym:
        low, high = gym.action_space.low, gym.action_space.high  # type: ignore[attr-defined]
        env = Environment(gym, RECORDING_SEED, "demonstrations")
        sizes = len(demonstrator.observation_mean), len(demonstrator.action_std)
        if (env.state_size, env.action_size) != sizes:
            raise InputError(
                f"The tiers' demonstrators take observations of size {sizes[0]} and give actions of size {sizes[1]}. "
                f"With env_kwargs={env_kwargs}, {env_id} has {env.state_size} and {env.action_size}."
            )
        episodes = play(env, lambda state: demonstrator.sample(state, rng).clip(low, high))
        return first_steps(band.held(episodes) if band else episodes, steps)


def first_steps(episodes: Iterable[Episode], steps: int) -> list[Episode]:
    kept: list[Episode] = []
    for episode in episodes:
        steps -= episode.length
        if steps >= 0 or not kept:
            kept.append(episode)
        if steps <= 0:
            break
    return kept
