"""Playing whole episodes with any function from states to actions."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from mgail.environment import DivergedError, Environment
from mgail.episode import Episode
from mgail.types import Array

# From a raw, flat state to what `Environment.step` takes.
Act: TypeAlias = Callable[[Array], Any]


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
