"""Trains a policy from demonstrations.

  amgail train --env=Hopper-v5 --demos=tier2 --run_dir=runs/hopper
  amgail train --resume --run_dir=runs/hopper

The defaults below give way to the task's flagfile, then the recipe, then your flagfiles and flags.
"""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs
from absl import flags

from amgail.algorithms.table import ALGORITHMS
from amgail.run_scripts import common
from amgail.settings import FIELDS, Settings, resolve
from mgail.errors import InputError

if TYPE_CHECKING:
    from amgail.runs.training import Result

FLAGS = flags.FlagValues()
flags.DEFINE_string("run_dir", None, "A new or empty folder for the run. Without it, one in your data folder.", FLAGS)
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
    _report(settings, train(settings, run_dir, progress=True, resume=FLAGS.resume), run_dir)


def _default_run_dir() -> Path:
    return platformdirs.user_data_path("amgail") / "runs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"


def _report(settings: Settings, result: "Result", run_dir: Path) -> None:
    from amgail.policies.policy import BEST_FILE
    from amgail.runs.curve import title
    from amgail.runs.run_folder import CURVE

    summary = result.summary
    print(f"{title(settings)}: {summary['env_steps']:,} steps")
    if summary["solved_iteration"] is not None:
        print(
            f"Reached {settings.target_return:g} at iteration {summary['solved_iteration']:,}, "
            f"after {summary['solved_env_steps']:,} steps and {summary['solved_seconds']:.0f} s."
        )
    elif settings.target_return is not None:
        print(f"Did not reach {settings.target_return:g}.")
    if summary["demos_return"] is not None:
        print(f"Demonstrators' return: {summary['demos_return']:.0f}")
    print(f"Our return:            {summary['final_return']:.0f} (best test {summary['best_return']:.0f})")
    if result.policy.n_codes:
        best = max(reversed(result.tests), key=lambda test: test.return_mean)
        for code in range(result.policy.n_codes):
            print(f"  with --code={code}: {best.losses[f'code_{code}_return']:.0f} in the best test")
    if summary["diverged_episodes"]:
        print(f"Episodes dropped because the simulator diverged: {summary['diverged_episodes']}")
    print(f"Picture: {run_dir / CURVE}\nPolicy:  {run_dir / BEST_FILE}")
    if settings.chosen.recipe == "upstream" and settings.algorithm in ALGORITHMS:
        print("For a better policy in far fewer simulator steps, add --recipe=tuned.")


if __name__ == "__main__":
    common.run(main, FLAGS)
