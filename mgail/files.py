"""Writing a file so that a crash or a full disk leaves the old one whole."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from mgail.errors import TrainingError

PARTIAL_SUFFIX = ".partial"


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a full disk or a refused write into one message."""
    try:
        yield
    except OSError as error:
        raise TrainingError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextlib.contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Yields a file that replaces `path` once it is complete and on disk."""
    partial = path.parent / f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}"
    try:
        with writing(path):
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def write_text(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text.encode())
