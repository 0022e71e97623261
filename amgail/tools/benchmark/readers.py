"""Timing `amgail inspect` on the same episodes in every format."""

import shutil
from collections.abc import Iterator

from amgail.tools.benchmark.inputs import Input
from amgail.tools.benchmark.timing import Timing, command_seconds
from amgail.tools.benchmark.writers import COLUMNS, WRITERS


def readers(given: Input) -> Iterator[Timing]:
    for name, write in WRITERS.items():
        folder = given.folder / "format"
        folder.mkdir()
        source = write(given.demonstrations, folder)
        flags = [f"--{flag}={value}" for flag, value in {"demos": source, **COLUMNS.get(name, {})}.items()]
        yield Timing(f"amgail inspect, {name}", given.name, command_seconds("inspect", *flags))
        shutil.rmtree(folder)
    plotting = "inspect", f"--demos={given.npz}", f"--plot={given.folder / 'episodes.png'}", "--overwrite"
    yield Timing("amgail inspect --plot", given.name, command_seconds(*plotting))
