"""Timing `amgail inspect` on the same episodes in every format."""

import shutil
from collections.abc import Iterator

from amgail.tools.benchmark.inputs import Input
from amgail.tools.benchmark.timing import Timing, command_seconds
from amgail.tools.benchmark.writers import WRITERS


def readers(given: Input) -> Iterator[Timing]:
    for name, write in WRITERS.items():
        folder = given.folder / "format"
        folder.mkdir()
        source = write(given.demonstrations, folder)
        yield Timing(f"amgail inspect, {name}", given.name, command_seconds("inspect", f"--demos={source}"))
        shutil.rmtree(folder)
