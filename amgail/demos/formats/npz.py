"""npz files: ours, stable-baselines' and imitation's."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from amgail.demos.columns import flags, require, table
from amgail.demos.episodes import FLAT_NAMES, split
from amgail.demos.formats import saved
from amgail.demos.limits import check_size
from mgail.episode import Episode
from mgail.errors import InputError
from mgail.types import Array


def read(path: Path) -> list[Episode]:
    with ZipFile(path) as archive:
        names = [name.removesuffix(".npy") for name in archive.namelist()]
        if "format_version" in names:
            return saved.read(_Arrays(archive, saved.NAMES))
        if "acts" in names:
            require(names, "obs", "indices")
            return _imitation(_Arrays(archive, ("obs", "acts", "rews", "indices")))
        if "episode_starts" in names:
            require(names, "obs", "actions")
            return _stable_baselines(_Arrays(archive, ("obs", "actions", "rewards", "episode_starts")))
        require(names, "observations", "actions")
        arrays = _Arrays(archive, FLAT_NAMES)
        return split(**{name: table(name, arrays[name]) for name in arrays})


def _imitation(arrays: Mapping[str, Array]) -> list[Episode]:
    actions = table("acts", arrays["acts"])
    starts = arrays["indices"].astype(np.int64)
    if (np.diff(starts, prepend=0, append=len(actions)) <= 0).any():
        raise InputError(f"its indices do not cut its {len(actions)} steps into episodes; expected rising row numbers")
    # imitation sets `terminal` on time-outs too, so every episode counts as ended.
    ends = np.zeros(len(actions), bool)
    ends[starts - 1] = ends[-1] = True
    observations = table("obs", arrays["obs"], len(actions) + len(starts) + 1)
    return split(observations, actions, arrays.get("rews"), terminals=ends)


def _stable_baselines(arrays: Mapping[str, Array]) -> list[Episode]:
    actions = table("actions", arrays["actions"])
    starts = flags("episode_starts", arrays["episode_starts"], len(actions))
    # Its recorder stops only at the end of an episode.
    ends = np.append(starts[1:], True)
    return split(table("obs", arrays["obs"]), actions, arrays.get("rewards"), terminals=ends)


class _Arrays(Mapping[str, Array]):
    """Those of the named arrays that the archive holds. All headers are checked first, and each is read on demand."""

    def __init__(self, archive: ZipFile, names: Collection[str]) -> None:
        self._archive = archive
        self._names = [name for name in names if f"{name}.npy" in archive.namelist()]
        for name in self._names:
            with archive.open(f"{name}.npy") as file:
                old = np.lib.format.read_magic(file) == (1, 0)
                read_header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
                shape, _, dtype = read_header(file)
            if dtype.kind not in "biuf" and name != "episode_names":
                raise InputError(f"its {name} hold {dtype.name} values; expected numbers, a row for each step")
            check_size(name, shape)

    def __getitem__(self, name: str) -> Array:
        with self._archive.open(f"{name}.npy") as file:
            return np.lib.format.read_array(file, allow_pickle=False)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)
