"""Playing whole episodes with any function from states to actions, and keeping them as demonstrations."""

import dataclasses
from collections.abc import Iterator
from itertools import islice

import numpy as np

from amgail.actors import Act, Actor, acting
from amgail.demos import Demonstrations
from amgail.environments import EnvFactory, EnvKwargs
from amgail.policy import action_bounds
from mgail.environment import DivergedError, Environment
from mgail.episode import Episode
from mgail.errors import InputError


def play(env: Environment, act: Act) -> Iterator[Episode]:
    """Yields whole episodes without end, leaving out those that diverge. `act` takes a raw, flat state."""
    while True:
        state = env.reset()
        try:
            while not env.end:
                state = env.step(act(state))
        except DivergedError:
            continue
        yield env.take_steps()


def record(
    policy: Actor,
    episodes: int = 10,
    seed: int = 0,
    *,
    env: str | EnvFactory | None = None,
    env_kwargs: EnvKwargs | None = None,
    code: int | None = None,
) -> Demonstrations:
    """Returns whole episodes, with rewards and any poses. The arguments are those of `evaluate`."""
    check_episodes(episodes)
    with acting(policy, env, env_kwargs, code, seed) as (environment, act):
        played = list(islice(play(environment, act), episodes))
    if not environment.continuous_actions:
        first, _ = action_bounds(environment.action_space)
        played = [dataclasses.replace(each, actions=first + each.actions.argmax(1, keepdims=True)) for each in played]
    return Demonstrations(played)


def check_episodes(episodes: int) -> None:
    if not isinstance(episodes, int | np.integer) or episodes < 1:
        raise InputError(f"episodes must be a whole number of at least 1, not {episodes!r}.")
