"""npz files: ours, imitation's, and any other with arrays of steps."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from amgail.demos.columns import column, flags, require, table
from amgail.demos.contents import Contents
from amgail.demos.episodes import spans
from amgail.demos.formats import imitation, saved
from amgail.demos.limits import check_size
from amgail.demos.request import Request
from amgail.demos.tables.arrays import table_of
from amgail.demos.tables.table import Table
from mgail.errors import InputError
from mgail.types import Array


def read(path: Path, request: Request) -> Table | Contents:
    with ZipFile(path) as archive:
        arrays = _Arrays(archive)
        if "format_version" in arrays:
            return saved.read(arrays)
        if "acts" in arrays and "indices" in arrays:
            return _imitation(arrays)
        return table_of(arrays.shapes, arrays.__getitem__, request)


def _imitation(arrays: Mapping[str, Array]) -> Contents:
    require(arrays, "obs")
    actions = table("acts", arrays["acts"])
    stops = np.append(arrays["indices"].astype(np.int64), len(actions))
    if (np.diff(stops, prepend=0) <= 0).any():
        raise InputError(f"its indices do not cut its {len(actions)} steps into episodes; expected rising row numbers")
    observations = table("obs", arrays["obs"], len(actions) + len(stops))
    rewards = column("rews", arrays["rews"], len(actions)) if "rews" in arrays else None
    terminal = flags("terminal", arrays.get("terminal", np.ones(len(stops))), len(stops))
    return imitation.contents(
        imitation.Trajectory(
            observations[start + index : stop + index + 1],
            actions[start:stop],
            None if rewards is None else rewards[start:stop],
            terminal[index],
        )
        for index, (start, stop) in enumerate(spans(stops))
    )


class _Arrays(Mapping[str, Array]):
    """An archive's arrays, each read on demand once its header has been checked."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self.shapes: dict[str, tuple[int, ...]] = {}
        self._dtypes = {}
        for name in (each.removesuffix(".npy") for each in archive.namelist() if each.endswith(".npy")):
            with archive.open(f"{name}.npy") as file:
                old = np.lib.format.read_magic(file) == (1, 0)
                read_header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
                self.shapes[name], _, self._dtypes[name] = read_header(file)

    def __getitem__(self, name: str) -> Array:
        if self._dtypes[name].hasobject:
            raise InputError(f"its {name} hold object values; expected numbers, a row for each step")
        check_size(name, self.shapes[name])
        with self._archive.open(f"{name}.npy") as file:
            return np.lib.format.read_array(file, allow_pickle=False)

    def __contains__(self, name: object) -> bool:
        return name in self.shapes

    def __iter__(self) -> Iterator[str]:
        return iter(self.shapes)

    def __len__(self) -> int:
        return len(self.shapes)
