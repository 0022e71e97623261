"""Runs every combination of some settings. A second call skips the finished runs and resumes the others.

  amgail sweep --flagfile=flags/sweep_quick.cfg --sweep_dir=runs/quick
  amgail sweep --env=Hopper-v5 --demos=tier1,tier2 --algorithm=mgail,amgail --seed=0..4 --sweep_dir=runs/hopper

Every setting of `train` takes several values, separated by commas. A value that is itself a list goes in
brackets: --d_size=[200,100],[64,64] tries two sizes, and --demos=[a.npz,b.npz] trains on both files at once.
"""

import shlex
from pathlib import Path

from absl import flags

from amgail.run_scripts import common
from amgail.settings import FIELDS
from amgail.sweep.plan import plan
from amgail.sweep.syntax import parse_axes, parse_rule, parse_values
from amgail.sweep.worker import RUNS_PER_PROCESS
from mgail.errors import TrainingError

FLAGS = flags.FlagValues()
flags.DEFINE_string("sweep_dir", None, "Folder for the runs. Several sweeps may share one.", FLAGS, required=True)
flags.DEFINE_multi_string(
    "also", None, "Add the sweep again with other values, as in 'demos=tier2 algorithm=half_mgail'", FLAGS
)
flags.DEFINE_multi_string(
    "when", None, "Change the runs that match, as in 'env=Hopper-v5 then n_train_iters=5000'", FLAGS
)
flags.DEFINE_bool("dry_run", False, "Check every run and list those still to do, without training.", FLAGS)
flags.DEFINE_integer(
    "workers", None, "Runs to train at once. The default is one for each core.", lower_bound=1, flag_values=FLAGS
)
flags.DEFINE_string("scheduler_address", None, "Run on this Dask scheduler's workers instead of here.", FLAGS)
flags.DEFINE_integer(
    "runs_per_process",
    RUNS_PER_PROCESS,
    "Runs before a worker's process is replaced.",
    lower_bound=1,
    flag_values=FLAGS,
)
common.define_settings(FLAGS)
for _name in FIELDS:
    FLAGS[_name].parser = flags.ArgumentParser()  # keeps the text, so that --quirks=true,false is a list too


def main() -> None:
    axes = {name: parse_values(name, text) for name, text in common.named_settings(FLAGS).items()}
    runs = plan(axes, [parse_axes(text) for text in FLAGS.also or ()], [parse_rule(text) for text in FLAGS.when or ()])
    sweep_dir = Path(FLAGS.sweep_dir).expanduser()
    from amgail.sweep.running import pending_jobs, sweep

    if FLAGS.dry_run:
        jobs, finished = pending_jobs(runs, sweep_dir)
        print(*(job.run_dir for job in jobs), f"{len(jobs)} to run, {len(finished)} already finished.", sep="\n")
        return
    outcome = sweep(
        runs,
        sweep_dir,
        workers=FLAGS.workers,
        scheduler_address=FLAGS.scheduler_address,
        runs_per_process=FLAGS.runs_per_process,
        progress=True,
    )
    print(f"{len(outcome.finished)} finished, {len(outcome.skipped)} already finished, {len(outcome.failed)} failed.")
    print(f"Next: amgail report --sweep_dir={shlex.quote(str(sweep_dir))}")
    if outcome.failed:
        lines = "".join(f"\n  {path.name}: {failure.message}" for path, failure in outcome.failed.items())
        raise TrainingError(f"These runs failed. Each has an .error.json file, and this command retries them.{lines}")


if __name__ == "__main__":
    common.run(main, FLAGS)
