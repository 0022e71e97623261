"""Timing the report, on the paper's 21 cells filled with copies of one run."""

import itertools
from collections.abc import Iterator

import numpy as np

from amgail.demos.tiers import TIERS
from amgail.report.paper import TASKS
from amgail.runs.run_folder import RESULT, RunFolder
from amgail.settings import resolve
from amgail.tools.benchmark.inputs import Input
from amgail.tools.benchmark.timing import Timing, command_seconds

TESTS = 100
_CELLS = [*itertools.product(TIERS, ("mgail", "amgail")), ("tier2", "half_mgail")]


def report(given: Input) -> Iterator[Timing]:
    real, sweep_dir, rng = RunFolder(given.run_dir), given.folder / "sweep", np.random.default_rng(0)
    test, result = real.read_tests()[0], real.read_json(RESULT) or {}
    runs = list(itertools.product(TASKS, _CELLS, range(given.report_seeds)))
    for number, (env_id, (tier, algorithm), seed) in enumerate(runs):
        folder = RunFolder(sweep_dir / str(number))
        folder.path.mkdir(parents=True)
        returns = rng.uniform(0, 60, TESTS).cumsum().tolist()
        steps = rng.integers(5000, 10_000, TESTS).cumsum().tolist()
        folder.write_tests(
            [test._replace(iteration=200 * i, env_steps=steps[i], return_mean=returns[i]) for i in range(TESTS)]
        )
        settings = resolve(env=env_id, demos=(tier,), algorithm=algorithm, seed=seed)
        folder.write_json(RESULT, result | {"settings": settings.in_use()})
    label = f"{len(runs)} runs of {TESTS} tests"
    yield Timing("amgail report", label, command_seconds("report", f"--sweep_dir={sweep_dir}"))
