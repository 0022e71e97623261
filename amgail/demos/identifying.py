"""Finding a source, and telling its format from its content."""

import os
import re
import zipfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from amgail.demos.request import Request, listing
from amgail.demos.tables.names import natural
from mgail.errors import InputError


class Format(NamedTuple):
    module: str  # under `formats`, imported only when needed
    name: str


CSV = Format("csv_table", "CSV")
PICKLE = Format("pickles", "a pickle")
_MINARI = Format("minari_set", "a Minari data set")
_ZARR = Format("zarr_store", "a zarr store")
_NPZ = Format("npz", "an npz file")
_SIGNATURES = {
    rb"PK[\x00-\x08]": _NPZ,
    rb"\x89HDF": Format("hdf5", "HDF5"),
    rb"PAR1": Format("parquet", "Parquet"),
    # Protocols 0 and 1 have no header. They start with a global, a dict, a list or an instance.
    rb"\x80|c[\w.]+\n[\w.]+\n|\([dl]p\d|[]}]q|\(i[\w.]+\n": PICKLE,
}
_ZARR_MARKERS = (".zgroup", "zarr.json")
# The file that gives a folder away.
_MARKERS = {
    "meta/info.json": Format("lerobot", "a LeRobot data set"),
    "state.json": Format("arrow", "an Arrow folder"),
    **dict.fromkeys(_ZARR_MARKERS, _ZARR),
}
_EPISODE_SUFFIXES = (".csv", ".tsv", ".parquet", ".npz", ".h5", ".hdf5", ".pkl", ".pickle")
_LFS_POINTER = b"version https://git-lfs"
_HEAD_BYTES = 200


def locate(path: Path) -> Path:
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


def identify(path: Path) -> tuple[Format, Path] | None:
    """Returns the format and what its reader opens, or None for a folder of no known layout."""
    if path.is_dir():
        for folder in (path / "data", path):
            if _is_minari(folder):
                return _MINARI, folder
        return next(((kind, path) for marker, kind in _MARKERS.items() if (path / marker).is_file()), None)
    if path.name == "main_data.hdf5" and _is_minari(path.parent):
        return _MINARI, path.parent
    head = _check_present(path, "it")
    kind = next((kind for start, kind in _SIGNATURES.items() if re.match(start, head)), CSV)
    return _ZARR if kind == _NPZ and zarr_roots(path) else kind, path


def episode_files(folder: Path, request: Request) -> dict[str, Path]:
    """Returns the folder's files of its commonest kind in the order of their numbers, by their names in it."""
    relative = (path.relative_to(folder) for path in folder.rglob("*") if path.suffix.lower() in _EPISODE_SUFFIXES)
    # Systems and spreadsheets leave hidden copies beside a file.
    files = [path for path in relative if not any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)]
    files = sorted((path for path in files if (folder / path).is_file()), key=lambda path: natural(path.as_posix()))
    if not files:
        raise InputError(
            f"it is a folder with neither a file for each episode ({', '.join(_EPISODE_SUFFIXES)}) "
            "nor a Minari, LeRobot, zarr or imitation data set"
        )
    ((suffix, _),) = Counter(path.suffix.lower() for path in files).most_common(1)
    if others := [path for path in files if path.suffix.lower() != suffix]:
        request.warn(f"Reading its {suffix} files, and not {listing(others)}.")
    return {path.with_suffix("").as_posix(): folder / path for path in files if path.suffix.lower() == suffix}


def zarr_roots(archive: Path) -> list[str]:
    """Returns where a zip's outermost zarr groups lie: "" for its top, or folders such as "replay.zarr/"."""
    try:
        with zipfile.ZipFile(archive) as file:
            names = file.namelist()
    except zipfile.BadZipFile:
        return []
    groups = {name.removesuffix(end) for name in names for end in _ZARR_MARKERS if name.rpartition("/")[2] == end}
    return sorted(each for each in groups if not any(each.startswith(other) for other in groups - {each}))


def data_sets_within(folder: Path) -> list[Path]:
    """Returns the data sets up to two levels down, as a download or a recorder's cache holds them."""
    inner = (each for pattern in ("[!.]*/", "[!.]*/[!.]*/") for each in folder.glob(pattern))
    found = [each for each in inner if each.is_dir() and identify(each)]
    return sorted(each for each in found if each.parent not in found)


def check_arrived(folder: Path) -> None:
    """Looks for the likeliest reason why a folder cannot be read. Videos are never read, so they may be absent."""
    for file in filter(Path.is_file, folder.rglob("[!.]*")):
        if file.suffix not in (".mp4", ".png", ".jpg", ".md") and file.stat().st_size < _HEAD_BYTES:
            _check_present(file, str(file.relative_to(folder)))


def _is_minari(folder: Path) -> bool:
    """A user's own folder of episodes may have a metadata.json too."""
    return (folder / "metadata.json").is_file() and any((folder / name).exists() for name in ("main_data.hdf5", "0"))


def _check_present(path: Path, subject: str) -> bytes:
    """Returns the file's first bytes, unless its content never arrived."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head:
        raise InputError(f"{subject} is empty; expected demonstrations")
    if head.startswith(_LFS_POINTER):
        raise InputError(f"{subject} is a Git LFS pointer, not the data; run `git lfs pull` in its repository")
    return head
