"""The baseline for training and evaluation: the very same steps in the bare simulator."""

import time
from collections.abc import Callable
from typing import Any

from amgail.tasks.environments import make_gym

SIMULATOR = "the bare simulator"


class Tape:
    """A MuJoCo environment that notes every call to its simulator, and a twin without wrappers to repeat them."""

    def __init__(self, env_id: str, env_kwargs: str = "{}") -> None:
        self.gym = make_gym(env_id, env_kwargs)
        self.twin = make_gym(env_id, env_kwargs).unwrapped
        self.calls: list[tuple[Callable[..., Any], Any, Any]] = []
        self._resetting = False
        for name in ("reset", "set_state", "step"):
            self._note(name)

    def _note(self, name: str) -> None:
        method, again = getattr(self.gym.unwrapped, name), getattr(self.twin, name)

        def noting(*arguments: Any, **named: Any) -> Any:
            if self._resetting:  # the twin's own reset will set its state
                return method(*arguments, **named)
            self.calls.append((again, arguments, named))
            self._resetting = name == "reset"
            answer = method(*arguments, **named)
            self._resetting = False
            return answer

        setattr(self.gym.unwrapped, name, noting)

    def replay(self) -> float:
        """Returns the seconds that the calls since the last replay take in the twin."""
        started = time.perf_counter()
        for method, arguments, named in self.calls:
            method(*arguments, **named)
        self.calls.clear()
        return time.perf_counter() - started
