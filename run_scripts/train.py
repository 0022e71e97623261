"""Trains a policy from demonstrations.

  amgail train --env=Hopper-v5 --demos=tier2 --run_dir=runs/hopper
  amgail train --resume --run_dir=runs/hopper

The task, the recipe and the algorithm change some of the defaults below. docs/flags.md lists them by algorithm.
"""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs
from absl import flags

from amgail.run_scripts import common
from amgail.runs.interrupts import exit_if_stuck
from amgail.settings import FIELDS, Settings, resolve
from mgail.errors import InputError

if TYPE_CHECKING:
    from amgail.runs.training import Result

FLAGS = flags.FlagValues()
flags.DEFINE_string(
    "run_dir", None, "A new or empty folder for the run. By default, it is made in your user data folder.", FLAGS
)
flags.DEFINE_bool("resume", False, "Continue the run in run_dir. A larger budget extends a finished one.", FLAGS)
common.define_settings(FLAGS)


def main() -> None:
    from amgail.runs import resuming, run_folder
    from amgail.runs.training import train

    given = common.given_settings(FLAGS)
    if FLAGS.run_dir == "":  # most likely an unset shell variable
        raise InputError("--run_dir is empty. Name a folder, or leave the flag out.")
    if FLAGS.resume:
        if not FLAGS.run_dir:
            raise InputError("--resume needs the --run_dir of the run to continue.")
        stored = run_folder.stored_settings(FLAGS.run_dir)
        # Before `resolve` objects to the mixture instead. A user's own settings are still text, for `train` to check.
        resuming.refuse_changes(stored, {name: given[name] for name in given if name in FIELDS})
        given = stored | given
    settings = resolve(**given)
    run_dir = run_folder.RunFolder(FLAGS.run_dir or _default_run_dir()).path
    with exit_if_stuck():
        result = train(settings, run_dir, progress=True, resume=FLAGS.resume)
    _report(settings, result, run_dir)


def _default_run_dir() -> Path:
    return platformdirs.user_data_path("amgail") / "runs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"


def _report(settings: Settings, result: Result, run_dir: Path) -> None:
    from amgail.policies.policy import BEST_FILE
    from amgail.runs.advice import is_faithful
    from amgail.runs.curve import title
    from amgail.runs.run_folder import CURVE
    from amgail.tasks.scores import number

    summary = result.summary
    in_tests = f", and {summary['test_env_steps']:,} in tests" if summary["test_env_steps"] else ""
    print(f"{title(settings)}: {summary['env_steps']:,} steps{in_tests}")
    if result.tests:
        _report_tests(settings, result)
    if summary["validation_loss"] is not None:
        repeating = summary["repeat_action_loss"]
        beside = "" if repeating is None else f" (repeating the last action: {number(repeating)})"
        print(f"Held-out error:         {number(summary['validation_loss'])}{beside}")
    if summary["diverged_episodes"]:
        print(f"Episodes in which the simulator diverged: {summary['diverged_episodes']}")
    if result.tests:
        print(f"Picture: {run_dir / CURVE}")
    print(f"Policy:  {run_dir / BEST_FILE}")
    if summary["advice"]:
        print("", *summary["advice"], sep="\n")
    elif is_faithful(settings):
        print("For a better policy in far fewer simulator steps, add --recipe=tuned.")


def _report_tests(settings: Settings, result: Result) -> None:
    from amgail.tasks.scores import describe, number

    summary, best = result.summary, result.summary["best_policy"]
    targets = [] if settings.target_return is None else [f"{settings.target_return:g}"]
    targets += [] if settings.target_success is None else [f"{100 * settings.target_success:g}% success"]
    if summary["solved_iteration"] is not None:
        print(
            f"Reached {' and '.join(targets)} {_when(summary['solved_iteration'])}, "
            f"after {summary['solved_env_steps']:,} steps and {summary['solved_seconds']:.0f} s."
        )
    elif targets:
        print(f"Did not reach {' and '.join(targets)}.")
    if summary["demos_return"] is not None:
        print(f"Demonstrations' return: {number(summary['demos_return'])}")
    print(f"Last test's return:     {number(summary['final_return'])} (best test {number(summary['best_return'])})")
    if summary["final_success_rate"] is not None:
        print(f"Last test's success:    {summary['final_success_rate']:.0%}")
    print(
        f"Best policy:            {describe(best['return_mean'], best['success_rate'])} "
        f"over {best['episodes']} episode(s), {_when(best['iteration'])}"
    )
    for test in (test for test in result.tests if test.iteration == best["iteration"]):
        for code in range(result.policy.n_codes):
            print(f"  with --code={code}: {number(test.losses[f'code_{code}_return'])} in its test")


def _when(iteration: int) -> str:
    return "with the initial policy" if iteration < 0 else f"at iteration {iteration:,}"


if __name__ == "__main__":
    common.run(main, FLAGS)
