"""Telling a source's format from its content, and naming the source when it cannot be read."""

import importlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from mgail.episode import Episode
from mgail.errors import InputError


class Format(NamedTuple):
    module: str  # under `formats`, imported only when needed
    name: str


_MINARI = Format("minari_set", "a Minari data set")
_ARROW = Format("arrow", "an Arrow folder")
_CSV = Format("csv_table", "CSV")
_SIGNATURES = {
    rb"PK": Format("npz", "an npz file"),
    rb"\x89HDF": Format("hdf5", "HDF5"),
    # Protocols 0 and 1 have no header. They start with a global, a dict, a list or an instance.
    rb"\x80|c[\w.]+\n[\w.]+\n|\([dl]p\d|[]}]q|\(i[\w.]+\n": Format("pickles", "a pickle"),
}
_LFS_POINTER = b"version https://git-lfs"
_HEAD_BYTES = 200


def read(path: Path) -> list[Episode]:
    """Returns at least one episode, or raises an InputError that starts with the path."""
    try:
        episodes = _read_as(*_identify(_locate(path)))
    except InputError as error:
        raise InputError(f"{path}: {error}.") from error
    except OSError as error:
        raise InputError(f"{path}: it cannot be opened: {error.strerror}.") from error
    if not episodes:
        raise InputError(f"{path}: it holds no steps; expected at least one episode.")
    return episodes


def _locate(path: Path) -> Path:
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises for an unknown user)
    if path.exists():
        return path
    if not re.search(r"-v\d+$", path.name):
        raise InputError("there is no such file or folder; expected one, a local Minari id, tier1, tier2 or tier3")
    # Minari's own look-up would create this folder.
    root = Path(os.environ.get("MINARI_DATASETS_PATH") or Path.home() / ".minari" / "datasets")
    if not (root / path).exists():
        raise InputError(f"there is no such file, nor a Minari data set in {root}; `minari download {path}` gets one")
    return root / path


def _identify(path: Path) -> tuple[Format, Path]:
    if path.is_dir():
        for folder in (path / "data", path):
            if (folder / "metadata.json").is_file():
                return _MINARI, folder
        if (path / "state.json").is_file():
            return _ARROW, path
        raise InputError("it is a folder with neither Minari's data/metadata.json nor imitation's state.json")
    if path.name == "main_data.hdf5" and path.with_name("metadata.json").is_file():
        return _MINARI, path.parent
    head = _check_present(path, "it")
    return next((kind for start, kind in _SIGNATURES.items() if re.match(start, head)), _CSV), path


def _check_present(path: Path, subject: str) -> bytes:
    """Returns the file's first bytes, unless its content never arrived."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head:
        raise InputError(f"{subject} is empty; expected demonstrations")
    if head.startswith(_LFS_POINTER):
        raise InputError(f"{subject} is a Git LFS pointer, not the data; run `git lfs pull` in its repository")
    return head


def _read_as(kind: Format, path: Path) -> list[Episode]:
    try:
        episodes: list[Episode] = importlib.import_module(f"amgail.demos.formats.{kind.module}").read(path)
    except InputError:
        raise
    except ImportError as error:
        raise InputError(
            f"reading {kind.name} needs an extra: pip install '.[formats]' in the checkout ({error})"
        ) from error
    except MemoryError as error:
        raise InputError("it declares more data than fits in memory") from error
    # On a damaged file the libraries raise nearly anything.
    except Exception as error:
        for file in filter(Path.is_file, path.rglob("[!.]*")):
            _check_present(file, str(file.relative_to(path)))
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"it is cut off or damaged; expected the whole of {kind.name} ({cause})") from error
    return episodes
