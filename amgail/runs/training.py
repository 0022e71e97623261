"""One run from its settings to its result. Everything that can be refused is checked before TensorFlow loads."""

import contextlib
import logging
import os
import shlex
import time

from amgail import demos
from amgail.algorithms.interface import Setup
from amgail.policies.policy import BEST_FILE, LAST_FILE, Policy
from amgail.runs import flagfile, origin, resuming
from amgail.runs.interrupts import Interrupts
from amgail.runs.loop import Callback, Result, Run
from amgail.runs.run_folder import FLAGFILE, RESULT, RunFolder, stored_settings
from amgail.runs.trainer import Trainer, prepare
from amgail.settings import Settings
from amgail.tasks.environments import EnvFactory, make_gym
from amgail.tasks.window import shown_on_request
from mgail.environment import Environment
from mgail.errors import InputError, TrainingError

__all__ = ["Callback", "Result", "train"]

logger = logging.getLogger(__name__)


def train(
    settings: Settings,
    run_dir: str | os.PathLike[str] | None = None,
    *,
    demonstrations: demos.Demonstrations | None = None,
    env_factory: EnvFactory | None = None,
    callback: Callback | None = None,
    progress: bool = False,
    resume: bool = False,
) -> Result:
    """Trains to the end of the budget. Without `run_dir`, it writes nothing.

    With `resume`, it continues the run in `run_dir`, or returns its result if it has finished under the same budget.
    Ctrl-C and SIGTERM save the run and then raise KeyboardInterrupt.
    """
    started = time.monotonic()
    with contextlib.ExitStack() as stack:
        folder = None if run_dir is None else RunFolder(run_dir)
        settings, state = flagfile.portable(settings), None
        if resume:
            if not folder:
                raise InputError("resume needs the run_dir of the run to continue.")
            resuming.refuse_changes(stored_settings(folder.path), settings.in_use())
            stack.enter_context(folder.locked())
            state = folder.checkpoints.read()
        elif folder:
            stack.enter_context(folder.created(settings))

        env, test_env = (_environment(stack, settings, env_factory, use) for use in ("environment", "test_environment"))
        if demonstrations is None:
            if not settings.demos:
                raise InputError("Name the demonstrations: --demos=tier1, tier2, tier3 or a file.")
            space = env.gym.observation_space
            demonstrations = demos.load(settings.demos, settings.env, observation_space=space, **settings.reading)
        episodes, selected = prepare(settings, demonstrations, env)
        fingerprint = origin.fingerprint(demonstrations)

        if state:
            resuming.refuse_another_run(state, settings, demonstrations, env)
        if folder and resume:
            if result := _finished(folder, settings):
                return result
            if not state:
                _start_again(folder)

        trainer = Trainer(settings, Setup(selected, env, test_env))
        demos_returns = [each.total_reward for each in episodes if each.whole and each.total_reward is not None]
        run = Run(trainer, folder, fingerprint, demos_returns, started)
        if state:
            run.restore(state)
            state.clear()  # it is a second copy of both buffers
        if folder and resume:
            folder.begin(settings)
        return _complete(run, callback, progress)


def _environment(stack: contextlib.ExitStack, settings: Settings, factory: EnvFactory | None, use: str) -> Environment:
    window = {"render_mode": "human"} if settings.render else {}
    gym = factory() if factory else make_gym(settings.env, settings.env_kwargs, **window)
    return Environment(stack.enter_context(shown_on_request(gym) if window else gym), settings.seed, use)


def _finished(folder: RunFolder, settings: Settings) -> Result | None:
    """Returns the stored result, if it is whole and the run would end where it did."""
    summary = folder.read_json(RESULT) or {}
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):  # the checkpoint gives these files again
        if all(summary["settings"][name] == getattr(settings, name) for name in resuming.ENDING):
            policies = Policy.load(folder.path / BEST_FILE), Policy.load(folder.path / LAST_FILE)
            result = Result(*policies, folder.read_tests(), summary)
            logger.info("This run has finished. A larger n_train_iters or max_env_steps extends it.")
            return result
    return None


def _start_again(folder: RunFolder) -> None:
    # A run saves its first checkpoint before its first policy, so these checkpoints were removed.
    if (folder.path / BEST_FILE).exists():
        raise InputError(
            f"{folder.path} has lost its checkpoints, so it cannot be resumed. "
            f"Its {FLAGFILE} reruns it in another run_dir."
        )
    logger.info("This run stopped before its first checkpoint, so it starts from the beginning.")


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
    except TrainingError as error:
        if kept := _kept(run):
            raise TrainingError(f"{error} {kept}") from error
        raise


def _kept(run: Run) -> str:
    newest = run.folder.checkpoints.newest if run.folder else None
    if not newest:
        return ""
    command = f"amgail train --resume --run_dir={shlex.quote(str(newest.parent))}"
    # The command line cannot find an environment or demonstrations that were passed in Python.
    how = command if run.settings.env and run.settings.demos else "pass resume=True."
    return f"The best policy and {newest.name} are kept. To go on from there: {how}"
