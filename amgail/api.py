"""Training from Python."""

import os
from collections.abc import Iterable
from typing import Any

from amgail.demos import Demonstrations
from amgail.demos.loading import Source
from amgail.demos.request import as_patterns
from amgail.policies.policy import Policy
from amgail.runs import training
from amgail.settings import READING, resolve
from amgail.tasks import environments
from amgail.tasks.arguments import EnvKwargs, kwargs_text
from amgail.tasks.environments import EnvFactory
from mgail.errors import InputError


def train(
    env: str | EnvFactory | None = None,
    demos: Demonstrations | Source | Iterable[Source] = (),
    run_dir: str | os.PathLike[str] | None = None,
    callback: training.Callback | None = None,
    resume: bool = False,
    *,
    env_kwargs: EnvKwargs | None = None,
    init_policy: Policy | str | os.PathLike[str] | None = None,
    progress: bool = False,
    **settings: Any,
) -> training.Result:
    """Trains a policy, as `amgail train` does.

    Args:
        env: A Gymnasium id, or a function that makes a new environment at each call. Cloning needs none.
        demos: `Demonstrations`, or what `load_demos` takes.
        run_dir: A new or empty folder for the run's files. Without it, nothing is kept on disk.
        callback: Called with each test's `Measurement`. A true answer stops the run.
        resume: Goes on from the checkpoint in `run_dir`.
        env_kwargs: Arguments for `gymnasium.make`, which JSON can hold.
        init_policy: A `Policy` to start from, or its file or run folder.
        progress: Shows a progress bar.
        settings: Any other flag of `amgail train` by name, such as `recipe="tuned"`. `algorithm` may also be
            an `Algorithm` of your own.
    """
    factory = None
    if isinstance(init_policy, os.PathLike):
        init_policy = os.fspath(init_policy)
    if not isinstance(init_policy, Policy | None):
        settings["init_policy"] = init_policy
    if isinstance(env, str | None):
        settings["env"] = env or ""
        if env_kwargs is not None:
            settings["env_kwargs"] = kwargs_text(env_kwargs)
    else:
        factory = environments.checked_factory(env, env_kwargs)
    if not isinstance(demos, Demonstrations):
        settings["demos"] = _paths(demos)
    elif given := [name for name in READING if settings.get(name)]:
        raise InputError(f"{given[0]} says how to read a file. Pass it to load_demos, or pass train the file's path.")
    for name in settings.keys() & {"observation_columns", "action_columns"}:
        settings[name] = as_patterns(settings[name])
    return training.train(
        resolve(**settings),
        run_dir,
        demonstrations=demos if isinstance(demos, Demonstrations) else None,
        env_factory=factory,
        init_policy=init_policy if isinstance(init_policy, Policy) else None,
        callback=callback,
        progress=progress,
        resume=resume,
    )


def _paths(demos: Source | Iterable[Source]) -> list[str]:
    listed = [demos] if isinstance(demos, str | os.PathLike) or not isinstance(demos, Iterable) else list(demos)
    if isinstance(demos, dict) or not all(isinstance(each, str | os.PathLike) for each in listed):
        raise InputError("demos must be Demonstrations, paths or a tier. For arrays, see Demonstrations.from_arrays.")
    return [os.fspath(each) for each in listed]
