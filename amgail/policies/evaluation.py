"""Scoring a policy."""

import os
from itertools import chain, islice
from pathlib import Path
from typing import TypedDict

import numpy as np

from amgail.policies.actors import Actor, acting
from amgail.policies.recording import check_episodes
from amgail.policies.video import film_episode
from amgail.tasks.arguments import EnvKwargs
from amgail.tasks.environments import EnvFactory
from amgail.tasks.playing import play
from mgail.errors import InputError


class Score(TypedDict):
    """What `amgail evaluate --json` prints."""

    return_mean: float
    return_std: float
    episodes: int
    returns: list[float]
    lengths: list[int]
    diverged_episodes: int


def evaluate(
    policy: Actor,
    episodes: int = 10,
    seed: int = 0,
    *,
    env: str | EnvFactory | None = None,
    env_kwargs: EnvKwargs | None = None,
    code: int | None = None,
    video: str | os.PathLike[str] | None = None,
    render: bool = False,
    overwrite: bool = False,
) -> Score:
    """Plays whole episodes, and adds no noise.

    Args:
        policy: A `Policy`, its file or run folder, or a function from observation to action, or its "module:name".
        env, env_kwargs: In place of those that the policy was trained with.
        code: Which of an InfoGAIL policy's behaviours to play.
        video: An mp4 file for the first episode. It replaces a file only with `overwrite`.
        render: Shows the episodes in a window.
    """
    check_episodes(episodes)
    if video and render:
        raise InputError("An environment draws either to a video or to a window; choose one of video and render.")
    mode = {"render_mode": "rgb_array"} if video else {"render_mode": "human"} if render else {}
    with acting(policy, env, env_kwargs, code, seed, **mode) as (environment, act):
        if mode and environment.gym.render_mode != mode["render_mode"]:
            raise InputError(f"Make {environment.name} with render_mode={mode['render_mode']!r}.")
        environment.pose_size = 0  # a score needs no poses, and they cost time
        filmed = [film_episode(environment, act, Path(video), overwrite)] if video else []
        played = islice(chain(filmed, play(environment, act)), episodes)
        returns, lengths = zip(*((each.total_reward or 0.0, each.length) for each in played), strict=True)
    return Score(
        return_mean=float(np.mean(returns)),
        return_std=float(np.std(returns)),
        episodes=len(returns),
        returns=list(returns),
        lengths=list(lengths),
        diverged_episodes=environment.diverged,
    )
