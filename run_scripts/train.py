"""Trains a policy from demonstrations.

  amgail train --env=Hopper-v5 --demos=tier2 --run_dir=runs/hopper

The defaults below give way to the task's flagfile, then the recipe, then your flagfiles and flags.
"""

import os
import time
from pathlib import Path
from typing import Any

import platformdirs
from absl import flags
from amgail.run_scripts import common

from amgail.settings import Settings, resolve

FLAGS = flags.FlagValues()
flags.DEFINE_string("run_dir", None, "A new or empty folder for the run. Without it, one in your data folder.", FLAGS)
common.define_settings(FLAGS)


def main() -> None:
    settings = resolve(**common.given_settings(FLAGS))
    run_dir = Path(FLAGS.run_dir) if FLAGS.run_dir else _default_run_dir()
    from amgail.training import train

    _report(settings, train(settings, run_dir, progress=True).summary, run_dir)


def _default_run_dir() -> Path:
    return platformdirs.user_data_path("amgail") / "runs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"


def _report(settings: Settings, summary: dict[str, Any], run_dir: Path) -> None:
    from amgail.policy import BEST_FILE
    from amgail.run_folder import CURVE

    print(f"{settings.algorithm} on {settings.env}, {settings.recipe} recipe: {summary['env_steps']:,} steps")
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
    print(f"Picture: {run_dir / CURVE}\nPolicy:  {run_dir / BEST_FILE}")
    if settings.recipe == "upstream":
        print("For a better policy in far fewer simulator steps, add --recipe=tuned.")


if __name__ == "__main__":
    common.run(main, FLAGS)
