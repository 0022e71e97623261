"""Playing whole episodes with any function from states to actions."""

from collections.abc import Callable, Iterator
from typing import Any

from mgail.environment import DivergedError, Environment
from mgail.episode import Episode
from mgail.types import Array


def play(env: Environment, act: Callable[[Array], Any]) -> Iterator[Episode]:
    """Yields whole episodes without end, leaving out those that diverge. `act` takes a raw, flat state."""
    while True:
        state = env.reset()
        try:
            while not env.end:
                state = env.step(act(state))
        except DivergedError:
            continue
        yield env.take_steps()
