"""Playing whole episodes with any function from states to actions."""

from collections.abc import Callable, Iterator
from typing import Any

from mgail.environment import DivergedError, Environment, Outcome
from mgail.episode import Episode
from mgail.types import Array

# From a raw, flat state to what `Environment.step` takes.
type Act = Callable[[Array], Any]


def _play_one(env: Environment, act: Act) -> Episode | None:
    state = env.reset()
    try:
        while not env.end:
            state = env.step(act(state))
    except DivergedError:
        return None
    return env.take_steps()


def play(env: Environment, act: Act) -> Iterator[Episode]:
    """Yields whole episodes without end, leaving out those that diverge. For a score, use `attempt`."""
    while True:
        if episode := _play_one(env, act):
            yield episode


def attempt(env: Environment, act: Act) -> Outcome:
    """Plays one episode, which counts even if it diverges."""
    if episode := _play_one(env, act):
        return Outcome.of(episode)
    env.abandon_episode()
    return env.dropped.pop()
