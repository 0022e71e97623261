"""SIGKILL at seeded moments, and each time the resumed run is the uninterrupted one."""

import contextlib
import multiprocessing
import pkgutil
import signal
from unittest import mock

import numpy as np
import pytest

from tests.runs import assert_same_run, resume, run, tiny

# A kill comes just before a random call of one of these.
MOMENTS = {
    "in the middle of a write": "numpy.lib.format.write_array",
    "in the simulator": "mgail.environment.Environment.step",
    "before a written file is renamed": "pathlib.Path.replace",
    "between updates": "mgail.common.update_stats",
    "before a test is logged": "amgail.runs.run_folder.RunFolder.add_test",
}


def settings(recipe):
    return tiny(recipe, checkpoint_seconds=0, n_train_iters=47)


@contextlib.contextmanager
def counted(target, fatal_call=None):
    original, calls = pkgutil.resolve_name(target), []

    def spy(*arguments, **options):
        if len(calls) == fatal_call:
            signal.raise_signal(signal.SIGKILL)
        calls.append(None)
        return original(*arguments, **options)

    with mock.patch(target, spy):
        yield calls


def die(recipe, run_dir, target, fatal_call):
    with counted(target, fatal_call):
        run(settings(recipe), run_dir)


@pytest.fixture(scope="module")
def references(tmp_path_factory):
    """Gives a recipe's uninterrupted run, and how often it came to each moment."""
    made = {}

    def reference(recipe):
        if recipe not in made:
            path = tmp_path_factory.mktemp(recipe)
            with contextlib.ExitStack() as stack:
                calls = {moment: stack.enter_context(counted(target)) for moment, target in MOMENTS.items()}
                run(settings(recipe), path)
            made[recipe] = path, {moment: len(each) for moment, each in calls.items()}
        return made[recipe]

    return reference


@pytest.fixture(scope="module")
def processes():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["amgail.runs.training", "mgail.driver"])  # TensorFlow is imported once for all
    return context


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[pytest.mark.slow] * (seed >= 2)) for seed in range(20)])
def test_a_killed_run_resumes_to_the_uninterrupted_one(tmp_path, references, processes, seed):
    recipe, moment = "upstream" if seed < 10 else "tuned", list(MOMENTS)[seed % len(MOMENTS)]
    reference, calls = references(recipe)
    # The first rename makes the flagfile, before which there is no run.
    fatal_call = int(np.random.default_rng(seed).integers(1, calls[moment]))

    victim = processes.Process(target=die, args=(recipe, tmp_path, MOMENTS[moment], fatal_call))
    victim.start()
    victim.join()
    assert victim.exitcode == -signal.SIGKILL
    assert bool(list(tmp_path.glob(".*.partial"))) == ("writ" in moment)

    resume(tmp_path)
    assert_same_run(tmp_path, reference)
    assert not list(tmp_path.glob(".*.partial"))
