"""What a resumed run may change, and what it must not."""

import math
from collections.abc import Mapping
from typing import Any

from amgail.demos import Demonstrations
from amgail.runs import origin
from amgail.runs.checkpoints import Record
from amgail.settings import Settings, resolve, to_text
from amgail.tasks.arguments import parse_env_kwargs
from mgail.checkpoint import State
from mgail.environment import Environment
from mgail.errors import InputError

# The settings that say when a run ends.
ENDING = ("n_train_iters", "max_env_steps", "stop_when_solved")
# Demonstrations may move: it is their content that is compared.
CHANGEABLE = (*ENDING, "checkpoint_seconds", "demos")


def needed_to_extend(settings: Settings, iterations: int, env_steps: int, solved: bool) -> str:
    """Names the change to each setting that ends a run at this point. It is empty if none does."""
    changes = {
        "raise n_train_iters": iterations >= settings.n_train_iters,
        "raise max_env_steps": env_steps >= (settings.max_env_steps or math.inf),
        "turn off stop_when_solved": solved and settings.stop_when_solved,
    }
    return " and ".join(change for change, needed in changes.items() if needed)


def refuse_changes(stored: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    """A setting that `stored` lacks is newer than the run, and stands at its default.

    One that the run does not read is left for `resolve` to judge.
    """
    before = resolve(**stored).in_use()
    changes = [
        f"{name} from {to_text(before[name])} to {to_text(value)}"
        for name, value in given.items()
        if name in before and name not in CHANGEABLE and _meaning(name, value) != _meaning(name, before[name])
    ]
    if changes:
        raise InputError(
            f"A resumed run cannot change {', '.join(changes)}. It may change only {', '.join(CHANGEABLE[:-1])}."
        )


def _meaning(name: str, value: Any) -> Any:
    return parse_env_kwargs(value) if name == "env_kwargs" else value


def identity(env: Environment) -> str:
    """Wrappers leave an environment's id as it was, but change what the buffers hold."""
    return env.name if env.is_simulator else f"{env.name} (custom or wrapped)"


def refuse_another_run(state: State, settings: Settings, demonstrations: Demonstrations, env: Environment) -> None:
    """Checks against the checkpoint itself, since the flagfile and the demonstrations' files can be edited."""
    record = Record.from_state(state)
    refuse_changes(record.settings, settings.in_use())
    if not origin.matches(record.demonstrations, demonstrations):
        source = f"in demos={to_text(settings.demos)}" if settings.demos else "given"
        raise InputError(f"The demonstrations {source} differ from those that this run began with.")
    if identity(env) != record.environment:
        raise InputError(f"A resumed run cannot change its environment from {record.environment} to {identity(env)}.")
    for name, done in (("n_train_iters", state["iteration"]), ("max_env_steps", state["env/steps"])):
        budget = getattr(settings, name)
        # A run may overshoot its own budget of steps by one iteration.
        if budget is not None and budget < min(done, record.settings[name] or done):
            raise InputError(f"{name}={budget} is less than the {done} that this run has already done.")
