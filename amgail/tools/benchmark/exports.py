"""Timing `amgail export`."""

import functools
import itertools
from collections.abc import Iterator

import amgail.policies.onnx_model  # noqa: F401 (without the extra, this part is skipped before it starts)
from amgail.tools.benchmark.inputs import Input
from amgail.tools.benchmark.timing import PROGRAM, Timing, median_seconds, run


def exports(given: Input) -> Iterator[Timing]:
    policy, numbers = f"--policy={given.run_dir}", itertools.count()

    def export(suffix: str) -> None:
        run(*PROGRAM, "export", policy, f"--out={given.folder / f'exported{next(numbers)}{suffix}'}")

    for kind, suffix in ("ONNX", ".onnx"), ("SavedModel", ""):
        yield Timing(f"amgail export, {kind}", given.env, median_seconds(functools.partial(export, suffix)))
