"""Timing cloning on the usual inputs, on very wide observations and on very many steps."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from amgail.algorithms.cloning.cloner import BATCH_SIZE
from amgail.settings import resolve
from amgail.tasks.environments import Gym, make_gym
from amgail.tools.benchmark.commands import IMPORTS, TASK, seconds_to_first_test
from amgail.tools.benchmark.inputs import Input
from amgail.tools.benchmark.timing import PROGRAM, Timing, median_seconds, peak_bytes

WIDTH, WIDE_STEPS, LONG_STEPS = 2000, 20_000, 10_000_000
ARITHMETIC = "the first layer's products"
_PRODUCTS = 50
_WIDE_TASK = "WideHalfCheetah-v0"


def _widened(**_: Any) -> Gym:
    """Repeats the task's observed values."""
    space = gymnasium.spaces.Box(-np.inf, np.inf, (WIDTH,), np.float64)
    return gymnasium.wrappers.TransformObservation(make_gym(TASK), lambda values: np.resize(values, WIDTH), space)


gymnasium.register(_WIDE_TASK, _widened)


def without_environment(given: Input) -> Iterator[Timing]:
    for algorithm in ("bc", "filtered_bc"):
        yield Timing(f"amgail train, {algorithm}", given.name, _clone(given, algorithm)[0])


def wide() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as folder:
        given, label = Input(f"{__name__}:{_WIDE_TASK}", WIDE_STEPS, 0, Path(folder)), f"{WIDTH} observed values"
        yield Timing("amgail train, bc", label, _clone(given)[0], ARITHMETIC, _arithmetic(algorithm="bc"))
        seconds = seconds_to_first_test(given.env, given.npz)
        yield Timing("tuned: launch to first test", label, seconds, ARITHMETIC, _arithmetic(recipe="tuned"))


def long() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as folder:
        given = Input(TASK, LONG_STEPS, 0, Path(folder))
        seconds, peak = _clone(given)
        ratio = (peak - peak_bytes(*IMPORTS)) / given.npz.stat().st_size
        yield Timing("amgail train, bc", given.name, seconds, memory_ratio=ratio)


def _clone(given: Input, algorithm: str = "bc") -> tuple[float, int]:
    """Returns the seconds and the peak bytes of a run without an environment."""
    flags = f"--algorithm={algorithm}", f"--demos={given.npz}", f"--run_dir={given.folder / algorithm}"
    started = time.perf_counter()
    peak = peak_bytes(*PROGRAM, "train", *flags)
    return time.perf_counter() - started, peak


def _arithmetic(**given: str) -> float:
    """The seconds that TensorFlow takes for the first layer's two products, which are most of each update."""
    from mgail.stack import on_cpu, tf

    settings = resolve(**given).in_use()
    with on_cpu():
        states, weights = tf.ones((BATCH_SIZE, WIDTH)), tf.ones((WIDTH, settings["p_size"][0]))
        product = tf.function(tf.matmul, jit_compile=True, autograph=False)
        seconds = median_seconds(lambda: [product(states, weights).numpy() for _ in range(_PRODUCTS)]) / _PRODUCTS
    # The gradient's product has the size of the forward one.
    return 2 * seconds * int(settings["clone_steps"])
