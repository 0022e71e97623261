"""Keeping what a policy, or any function, does as demonstrations."""

import dataclasses
import logging
from itertools import islice

import numpy as np

from amgail.demos import Demonstrations
from amgail.demos.provenance import Provenance
from amgail.policies.actors import Actor, acting
from amgail.policies.policy import action_bounds
from amgail.tasks.arguments import EnvKwargs
from amgail.tasks.environments import EnvFactory
from amgail.tasks.playing import play
from mgail.errors import InputError

logger = logging.getLogger(__name__)


def record(
    policy: Actor,
    episodes: int = 10,
    seed: int = 0,
    *,
    env: str | EnvFactory | None = None,
    env_kwargs: EnvKwargs | None = None,
    code: int | None = None,
) -> Demonstrations:
    """Returns whole episodes, with rewards and any simulator states. The arguments are those of `evaluate`."""
    check_episodes(episodes)
    with acting(policy, env, env_kwargs, code, seed) as (environment, act):
        played = list(islice(play(environment, act), episodes))
        provenance = Provenance.of(environment.gym)
    if environment.diverged:
        logger.warning("%s diverged in %d episodes, which were played again.", environment.name, environment.diverged)
    if not environment.continuous_actions:
        first, _ = action_bounds(environment.action_space)
        played = [dataclasses.replace(each, actions=first + each.actions.argmax(1, keepdims=True)) for each in played]
    return Demonstrations(played, discrete_actions=not environment.continuous_actions, provenances=[provenance])


def check_episodes(episodes: int) -> None:
    if not isinstance(episodes, int | np.integer) or episodes < 1:
        raise InputError(f"episodes must be a whole number of at least 1, not {episodes!r}.")
