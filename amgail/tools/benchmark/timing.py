"""A measured figure, and the ways of taking one."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from mgail.errors import TrainingError

PROGRAM = (sys.executable, "-m", "amgail.run_scripts.main")
MOST_REPEATS = 7
# A measurement is repeated only while it has taken less than this in all.
ENOUGH_SECONDS = 3.0


class Timing(NamedTuple):
    """`baseline_seconds` is what the same work costs in `baseline`, measured in the same run.

    `memory_ratio` is the peak memory beyond that of the imports, divided by the size of the data.
    """

    feature: str
    input: str
    seconds: float
    baseline: str = ""
    baseline_seconds: float | None = None
    memory_ratio: float | None = None

    @property
    def ratio(self) -> float | None:
        return self.seconds / self.baseline_seconds if self.baseline_seconds else None


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_seconds(work: Callable[[], object]) -> float:
    taken: list[float] = []
    while len(taken) < MOST_REPEATS and sum(taken) < ENOUGH_SECONDS:
        taken.append(seconds_of(work))
    return statistics.median(taken)


def median_by_ratio(pairs: list[tuple[float, float]]) -> tuple[float, float]:
    """A machine's speed drifts, so each time stays with the baseline that was taken right after it."""
    return sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2]


def run(*command: str, **variables: str) -> str:
    """Returns what the command printed."""
    ended = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)
    if ended.returncode:
        raise TrainingError(f"A timed command failed: {' '.join(command)}\n{ended.stderr.strip()}")
    return ended.stdout


def peak_bytes(*command: str) -> int:
    """A process inherits its parent's peak, so a small one in between starts the command."""
    launcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(run(sys.executable, "-c", launcher, *command).split()[-1]) * (1 if sys.platform == "darwin" else 1024)


def command_seconds(*arguments: str) -> float:
    """Times `amgail` with these arguments, from its launch to its exit."""
    return median_seconds(lambda: run(*PROGRAM, *arguments))
