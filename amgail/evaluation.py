"""Scoring a saved policy."""

from itertools import islice
from typing import Any

import numpy as np

from amgail.environments import make_gym
from amgail.policy import Policy
from amgail.recording import play
from mgail.environment import Environment


def evaluate(policy: Policy, episodes: int = 10, seed: int = 0) -> dict[str, Any]:
    """Plays whole episodes without noise, in the environment that the policy was trained on."""
    with make_gym(policy.env, policy.env_kwargs) as gym:
        env = Environment(gym, seed, "evaluation")
        first = 0 if policy.continuous else policy.low
        played = islice(play(env, lambda state: policy.act(state) - first), episodes)
        returns = [episode.total_reward or 0.0 for episode in played]
    return {"return_mean": float(np.mean(returns)), "return_std": float(np.std(returns)), "episodes": episodes}
