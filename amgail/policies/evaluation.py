"""Scoring a policy."""

import os
from pathlib import Path
from typing import TypedDict

from amgail.policies.actors import Actor, acting
from amgail.policies.recording import check_episodes
from amgail.policies.video import film_episode
from amgail.tasks.arguments import EnvKwargs
from amgail.tasks.environments import EnvFactory
from amgail.tasks.playing import attempt
from amgail.tasks.scores import Score, returns_of
from mgail.errors import InputError


class Evaluation(TypedDict):
    """What `amgail evaluate --json` prints."""

    return_mean: float
    return_std: float
    success_rate: float | None
    length_mean: float | None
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
) -> Evaluation:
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
        environment.pose_size = 0  # a score needs no simulator states, and copying them takes time
        filmed = [film_episode(environment, act, Path(video), overwrite)] if video else []
        outcomes = filmed + [attempt(environment, act) for _ in range(episodes - len(filmed))]
    score = Score.of(outcomes, environment.time_limit)
    return Evaluation(
        return_mean=score.return_mean,
        return_std=score.return_std,
        success_rate=score.success_rate,
        length_mean=score.length_mean,
        episodes=score.episodes,
        returns=returns_of(outcomes, environment.time_limit),
        lengths=[each.length for each in outcomes],
        diverged_episodes=score.diverged_episodes,
    )
