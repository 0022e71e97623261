"""Timing whole commands: start-up, recording a tier, and saving and resuming a run."""

import functools
import itertools
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from amgail import demos
from amgail.demos.tiers.bands import BANDS
from amgail.runs.run_folder import METRICS, RunFolder
from amgail.tools.benchmark.inputs import Input
from amgail.tools.benchmark.timing import PROGRAM, Timing, command_seconds, median_seconds, run, seconds_of
from mgail import checkpoint

TASK = "HalfCheetah-v5"
LAUNCHES = 3
IMPORTS = (sys.executable, "-c", "import os, tensorflow, tensorflow_probability; os._exit(0)")
# The shortest preparation there is, so that the first test follows the first update.
_AT_ONCE = ("--clone_steps=0", "--prep_time=1", "--fill_steps=10", "--n_episodes_test=1")


def startup() -> Iterator[Timing]:
    yield Timing("amgail --help", "", command_seconds("--help"))
    yield Timing("amgail train --help", "", command_seconds("train", "--help"))
    demos.load("tier1", TASK)
    tier = f"{TASK}, tier1"
    yield Timing("amgail inspect", tier, command_seconds("inspect", "--demos=tier1", f"--env={TASK}"))

    imports = statistics.median(_import_seconds() for _ in range(LAUNCHES))
    for feature, flags in ("launch to first test", ()), ("the same, with no preparation", _AT_ONCE):
        seconds = statistics.median(seconds_to_first_test(TASK, "tier1", *flags) for _ in range(LAUNCHES))
        yield Timing(f"tuned: {feature}", tier, seconds, "importing TensorFlow and TFP", imports)


def _import_seconds() -> float:
    # Like a launch, it is timed without Python's shutdown.
    return seconds_of(lambda: run(*IMPORTS))


def seconds_to_first_test(env_id: str, source: str | Path, *flags: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        launched = time.time()
        command = "train", f"--env={env_id}", f"--demos={source}", "--recipe=tuned", "--n_train_iters=1"
        run(*PROGRAM, *command, f"--run_dir={folder}", *flags)
        return (Path(folder) / METRICS).stat().st_mtime - launched


def tiers() -> Iterator[Timing]:
    def record(env_id: str) -> None:
        with tempfile.TemporaryDirectory() as empty:
            run(*PROGRAM, "inspect", "--demos=tier1", f"--env={env_id}", AMGAIL_CACHE_DIR=empty)

    for env_id in BANDS:
        yield Timing("amgail inspect, recording tier1", env_id, median_seconds(functools.partial(record, env_id)))


def checkpoints(given: Input) -> Iterator[Timing]:
    folder = RunFolder(shutil.copytree(given.run_dir, given.folder / "resumed"))
    write = functools.partial(checkpoint.write, given.folder / "checkpoint.npz", folder.checkpoints.read() or {})
    yield Timing("writing a checkpoint", given.name, median_seconds(write))
    budgets, resume = itertools.count(2), (*PROGRAM, "train", "--resume", f"--run_dir={folder.path}")
    seconds = median_seconds(lambda: run(*resume, f"--n_train_iters={next(budgets)}"))
    yield Timing("amgail train --resume, for one iteration", given.name, seconds)
