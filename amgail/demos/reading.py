"""Telling a file's format from its content, and naming the file when it cannot be read."""

from collections.abc import Callable
from pathlib import Path

from amgail.demos.formats import npz, pickles
from mgail.episode import Episode
from mgail.errors import InputError


def read(path: Path) -> list[Episode]:
    try:
        with path.open("rb") as file:
            reader: Callable[[Path], list[Episode]] = npz.read if file.read(2) == b"PK" else pickles.read
        return reader(path)
    except Exception as error:
        raise InputError(f"{path}: {error}.") from error
