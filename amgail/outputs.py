"""Writing where the user asked, without losing what is there."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from mgail.errors import InputError, TrainingError


@contextlib.contextmanager
def new_output(path: Path, overwrite: bool) -> Iterator[Path]:
    """Yields a place to build a file or folder, which moves to `path` when complete. Enter it before long work."""
    try:
        _check_free(path, overwrite)
        path.parent.mkdir(parents=True, exist_ok=True)
        workshop = tempfile.TemporaryDirectory(prefix=".amgail-", dir=path.parent)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror} ({error.filename}).") from error
    with workshop:
        draft = Path(workshop.name).absolute() / path.name
        try:
            yield draft
            _check_free(path, overwrite)
            draft.replace(path)
        except OSError as error:
            raise TrainingError(f"Cannot write {path}: {error.strerror or error}.") from error


def _check_free(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder, and a folder is never replaced. Remove it, or choose another name.")
    if os.path.lexists(path) and not (overwrite and path.is_file()):
        hint = ", or add --overwrite" if path.is_file() else ""
        raise InputError(f"{path} exists. Choose another name{hint}.")
