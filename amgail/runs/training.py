"""One run from its settings to its result. Everything that can be refused is checked before TensorFlow loads."""

import contextlib
import dataclasses
import logging
import os
import shlex
import time
from collections.abc import Iterator
from typing import Any

from threadpoolctl import threadpool_limits

from amgail import demos
from amgail.algorithms.interface import Setup
from amgail.policies.policy import BEST_FILE, LAST_FILE, Policy
from amgail.runs import advice, flagfile, initial_policy, migrations, origin, resuming
from amgail.runs.interrupts import Interrupts
from amgail.runs.loop import Callback, Result, Run
from amgail.runs.no_environment import NoEnvironment
from amgail.runs.run_folder import RESULT, RunFolder, stored_settings
from amgail.runs.shortlist import Candidate
from amgail.runs.trainer import Trainer, prepare
from amgail.settings import Settings
from amgail.tasks.environments import EnvFactory, Gym, make_gym
from amgail.tasks.scores import Score
from amgail.tasks.window import shown_on_request
from mgail.environment import Environment
from mgail.errors import InputError, TrainingError, out_of_memory

__all__ = ["Callback", "Result", "train"]

logger = logging.getLogger(__name__)

_USES = ("environment", "test_environment")
# What a finished run's missing or altered files raise. Its checkpoint gives them again.
_DAMAGE = (OSError, ValueError, KeyError, TypeError)


def train(
    settings: Settings,
    run_dir: str | os.PathLike[str] | None = None,
    *,
    demonstrations: demos.Demonstrations | None = None,
    env_factory: EnvFactory | None = None,
    init_policy: Policy | None = None,
    callback: Callback | None = None,
    progress: bool = False,
    resume: bool = False,
) -> Result:
    """Trains to the end of the budget. Without `run_dir`, it writes nothing.

    With `resume`, it continues the run in `run_dir`, or returns its result if it has spent the same budget.
    Ctrl-C and SIGTERM save the run and then raise KeyboardInterrupt.
    """
    started = time.monotonic()
    with contextlib.ExitStack() as stack:
        stack.enter_context(_memory_errors())
        # NumPy's products round differently on several threads, which also wait long for a busy core.
        stack.enter_context(threadpool_limits(1, "blas"))
        folder = None if run_dir is None else RunFolder(run_dir)
        settings, state = flagfile.portable(settings), None
        has_env = bool(settings.env or env_factory or settings.chosen.needs_env)
        if not has_env:
            settings = dataclasses.replace(settings, n_episodes_test=0)
        if resume:
            if not folder:
                raise InputError("resume needs the run_dir of the run to continue.")
            resuming.refuse_changes(stored_settings(folder.path), settings.in_use())
            stack.enter_context(folder.locked())
            if not (state := folder.checkpoints.read()):
                folder.refuse_unless_just_begun()
                logger.info("This run stopped before its first checkpoint, so it starts from the beginning.")
        elif folder:
            stack.enter_context(folder.created(settings))

        init_policy = initial_policy.find(settings, init_policy, folder)
        if has_env:
            gyms = [stack.enter_context(_gym(settings, env_factory)) for _ in _USES]
            demonstrations = demonstrations or _load(settings, gyms[0].observation_space)
        else:
            demonstrations = demonstrations or _load(settings, None)
            gyms = [NoEnvironment(demonstrations)] * len(_USES)
        env, test_env = (Environment(gym, settings.seed, use) for gym, use in zip(gyms, _USES, strict=True))
        if init_policy:
            init_policy = initial_policy.fitted(init_policy, settings, demonstrations, env)
        if state:
            resuming.refuse_another_run(state, settings, demonstrations, env)
        earlier = _stored_result(folder) if folder and state else None
        if earlier and (needed := _needed_to_extend(earlier.summary, settings)):
            logger.info("This run has finished. To extend it, %s.", needed)
            return earlier

        episodes, selected = prepare(settings, demonstrations, env)
        advice.announce(settings, env)
        trainer = Trainer(
            settings, Setup(selected, env, test_env, init_policy), demos.fitted_names(demonstrations, env)
        )
        run = Run(trainer, folder, origin.fingerprint(demonstrations), episodes, started)
        if folder and state:
            run.restore(state, _winner(folder))
            state.clear()  # it is a second copy of both buffers
        if folder and resume:
            folder.begin(settings)
        return _complete(run, callback, progress)


def _gym(settings: Settings, factory: EnvFactory | None) -> Gym:
    window = {"render_mode": "human"} if settings.render else {}
    if not (factory or settings.env):
        raise InputError("Name an environment, such as --env=Hopper-v5. Only bc and filtered_bc need none.")
    gym = factory() if factory else make_gym(settings.env, settings.env_kwargs, **window)
    return shown_on_request(gym) if window else gym


def _load(settings: Settings, observation_space: object) -> demos.Demonstrations:
    if not settings.demos:
        raise InputError("Name the demonstrations: --demos=tier1, tier2, tier3 or a file.")
    return demos.load(settings.demos, settings.env, observation_space=observation_space, **settings.reading)


def _stored_result(folder: RunFolder) -> Result | None:
    with contextlib.suppress(*_DAMAGE):
        tests = folder.read_tests()
        summary = migrations.current_result(folder.read_json(RESULT) or {}, tests)
        return Result(Policy.load(folder.path / BEST_FILE), Policy.load(folder.path / LAST_FILE), tests, summary)
    return None


def _winner(folder: RunFolder) -> Candidate | None:
    """Returns the best policy of a finished run, even if its other files are lost."""
    with contextlib.suppress(*_DAMAGE):
        summary = folder.read_json(RESULT) or {}
        score = dict(
            summary.get("best_policy") or migrations.current_result(summary, folder.read_tests())["best_policy"]
        )
        return Candidate(score.pop("iteration"), Score(**score), Policy.load(folder.path / BEST_FILE))
    return None


def _needed_to_extend(summary: dict[str, Any], settings: Settings) -> str:
    """It is empty unless the run ended where it would end again. One that its callback stopped did not."""
    with contextlib.suppress(*_DAMAGE):
        if all(summary["settings"][name] == getattr(settings, name) for name in resuming.ENDING):
            solved = summary["solved_iteration"] is not None
            return resuming.needed_to_extend(settings, summary["iterations"], summary["env_steps"], solved)
    return ""


@contextlib.contextmanager
def _memory_errors() -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        raise TrainingError(_out_of_memory(error)) from error


def _out_of_memory(error: MemoryError) -> str:
    return f"{out_of_memory(error)} A smaller er_agent_size or batch_size, or fewer demonstrations, need less."


def _complete(run: Run, callback: Callback | None, progress: bool) -> Result:
    try:
        with Interrupts() as interrupts:
            run.train(callback, progress, interrupts)
        return run.finish()
    except KeyboardInterrupt:
        if kept := _kept(run):
            logger.warning("Stopped. %s", kept)
            run.draw()
        raise
    except (TrainingError, MemoryError) as error:
        if kept := _kept(run):
            cause = _out_of_memory(error) if isinstance(error, MemoryError) else error
            raise TrainingError(f"{cause} {kept}") from error
        raise


def _kept(run: Run) -> str:
    newest = run.folder.checkpoints.newest if run.folder else None
    if not newest:
        return ""
    command = f"amgail train --resume --run_dir={shlex.quote(str(newest.parent))}"
    # The command line cannot find an environment or demonstrations that were passed in Python.
    has_factory = not (run.settings.env or isinstance(run.trainer.env.gym, NoEnvironment))
    how = command if run.settings.demos and not has_factory else "pass resume=True."
    return f"The best policy and {newest.name} are kept. To continue: {how}"
