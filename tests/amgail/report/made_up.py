"""Run folders with made-up returns, written by the code that writes real ones."""

import numpy as np

from amgail.runs.history import Measurement, outcome
from amgail.runs.run_folder import RESULT, RunFolder
from amgail.settings import resolve
from amgail.sweep.names import run_name


def write_run(
    sweep_dir, returns, *, every=100, finished=True, demos_returns=(100, 200, 900), origin=None, successes=None, **given
):
    """Tests come `every` so many iterations, each of which costs 10 steps and 0.01 s."""
    settings = resolve(**{"env": "InvertedPendulum-v5", "demos": ("tier1",), **given})
    folder = RunFolder(sweep_dir / run_name(settings, str(origin or "")))
    folder.path.mkdir(parents=True)
    folder.begin(settings)
    tests = []
    for i, value in enumerate(returns):
        buffer = (
            np.quantile(sorted([*demos_returns, *returns[:i]])[-len(demos_returns) :], np.linspace(0, 1, 5)).tolist()
            if demos_returns
            else []
        )
        tests.append(Measurement(i * every, 10 * i * every, i * every / 100, float(value), 0.0, i, buffer, {}))
    if successes:
        tests = [test._replace(success_rate=rate) for test, rate in zip(tests, successes, strict=True)]
    folder.write_tests(tests)
    if finished:
        result = {
            "iterations": tests[-1].iteration + 1,
            "env_steps": tests[-1].env_steps,
            "seconds": tests[-1].seconds,
            **outcome(tests, settings.target_return),
            "demos_return": float(np.mean(demos_returns)) if demos_returns else None,
            "demos_returns": list(demos_returns),
            **(origin._asdict() if origin else {}),
            "settings": settings.in_use(),
        }
        folder.write_json(RESULT, result)
    return folder.path
