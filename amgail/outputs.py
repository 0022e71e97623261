"""Writing where the user asked, without losing what is there."""

import contextlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from mgail.errors import InputError, TrainingError


@contextlib.contextmanager
def new_output(path: Path, overwrite: bool, inputs: Iterable[str | os.PathLike[str]] = ()) -> Iterator[Path]:
    """Yields a place to build a file or folder, which moves to `path` when complete. Enter it before long work.

    Even with `overwrite`, it replaces none of `inputs`, the files and folders that the output is made from.
    """
    try:
        for source in inputs:
            if _lies_in(path, Path(os.path.expanduser(source))):  # noqa: PTH111 (pathlib's raises for an unknown user)
                raise InputError(f"{path} is read by this command, so it is never replaced. Choose another name.")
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


def _lies_in(path: Path, source: Path) -> bool:
    return path.is_file() and source.exists() and any(map(source.samefile, (path, *path.resolve().parents)))


def _check_free(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder, and a folder is never replaced. Remove it, or choose another name.")
    if os.path.lexists(path) and not (overwrite and path.is_file()):
        hint = ", or add --overwrite" if path.is_file() else ""
        raise InputError(f"{path} exists. Choose another name{hint}.")
