"""HDF5 files: D4RL's, and d3rlpy's old and new layouts."""

from pathlib import Path

import h5py
import numpy as np

from amgail.demos.columns import column, require, table
from amgail.demos.episodes import FLAT_NAMES, build_each, split
from amgail.demos.limits import check_size
from mgail.episode import End, Episode
from mgail.errors import InputError
from mgail.types import Array

# Where else a file may keep a flat table. d3rlpy flags every end in `episode_terminals`, and falls in both.
_OTHER_NAMES = {"qpos": "infos/qpos", "qvel": "infos/qvel", "timeouts": "episode_terminals"}


def read(path: Path) -> list[Episode]:
    # Locking fails on many network file systems, and we only read.
    with h5py.File(path, "r", locking=False) as file:
        return _by_episode(file) if "num_episodes" in file else _flat(file)


def check_declared_sizes(path: Path) -> None:
    """For a file that another library is about to read."""
    with h5py.File(path, "r", locking=False) as file:
        file.visititems(lambda name, item: check_size(name, getattr(item, "shape", None) or ()))


def _flat(file: h5py.File) -> list[Episode]:
    require(file, "observations", "actions")
    places = {name: name if name in file else _OTHER_NAMES.get(name, name) for name in FLAT_NAMES}
    datasets = {name: _dataset(file, place) for name, place in places.items() if place in file}
    return split(**{name: table(name, dataset[()]) for name, dataset in datasets.items()})


def _by_episode(file: h5py.File) -> list[Episode]:
    count = int(_dataset(file, "num_episodes")[()])
    check_size("episodes", [count])

    def numbers(name: str) -> Array:
        return np.asarray(_dataset(file, name)[()])

    def build(index: int) -> Episode:
        actions = table("actions", numbers(f"actions_{index}"))
        return Episode(
            observations=table("observations", numbers(f"observations_{index}")),
            actions=actions,
            rewards=column("rewards", numbers(f"rewards_{index}"), len(actions)),
            end=End.FALL if numbers(f"terminated_{index}") else End.TIME_LIMIT,
        )

    return build_each(build, range(count))


def _dataset(file: h5py.File, name: str) -> h5py.Dataset:
    dataset = file.get(name)
    if not isinstance(dataset, h5py.Dataset) or dataset.dtype.kind not in "biuf":
        raise InputError(f"it has no table of numbers named {name}")
    check_size(name, dataset.shape)
    return dataset
