"""The baseline for training and evaluation: the very same steps in the bare simulator."""

import functools
import time
from collections.abc import Callable
from typing import Any

from amgail.environments import Gym, make_gym

SIMULATOR = "the bare simulator"


class Tape:
    """Makes MuJoCo environments that note every call to their simulator, so that it can be made again."""

    def __init__(self, env_id: str, env_kwargs: str = "{}") -> None:
        self._make = functools.partial(make_gym, env_id, env_kwargs)
        # For each environment: a twin without wrappers, and the calls that the twin has yet to get.
        self.twins: list[tuple[Any, list[tuple[Callable[..., Any], Any, Any]]]] = []

    def make(self) -> Gym:
        gym, twin = self._make(), self._make().unwrapped
        calls: list[tuple[Callable[..., Any], Any, Any]] = []
        resetting = False

        def note(name: str) -> None:
            method, again = getattr(gym.unwrapped, name), getattr(twin, name)

            def noting(*arguments: Any, **named: Any) -> Any:
                nonlocal resetting
                if resetting:  # the twin's own reset will set its state
                    return method(*arguments, **named)
                calls.append((again, arguments, named))
                resetting = name == "reset"
                answer = method(*arguments, **named)
                resetting = False
                return answer

            setattr(gym.unwrapped, name, noting)

        for name in ("reset", "set_state", "step"):
            note(name)
        self.twins.append((twin, calls))
        return gym

    def replay(self) -> float:
        """Returns the seconds that the calls since the last replay take in the twins."""
        started = time.perf_counter()
        for _, calls in self.twins:
            for method, arguments, named in calls:
                method(*arguments, **named)
            calls.clear()
        return time.perf_counter() - started
