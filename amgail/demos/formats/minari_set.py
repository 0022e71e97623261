"""Minari data sets, through Minari's own storage classes."""

from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from minari.dataset.minari_storage import MinariStorage

from amgail.demos.columns import column, require, table
from amgail.demos.episodes import build_each
from amgail.demos.formats.hdf5 import check_declared_sizes
from amgail.demos.limits import check_size
from mgail.episode import End, Episode
from mgail.errors import InputError
from mgail.types import Array


def read(folder: Path) -> list[Episode]:
    metadata = MinariStorage.read_raw_metadata(folder)
    for space in ("observation_space", "action_space"):
        if not isinstance(metadata.get(space), str):
            raise InputError(
                f"its metadata.json has no {space}, so Minari would run the code that its env_spec names; "
                "expected both spaces"
            )
    require(metadata, "total_steps", "total_episodes", "data_format")
    check_size("steps", [metadata["total_steps"]])
    if metadata["data_format"] == "hdf5":
        check_declared_sizes(folder / "main_data.hdf5")
    storage = MinariStorage.read(folder)
    if not isinstance(storage.action_space, spaces.Box | spaces.Discrete):
        raise InputError(f"it has actions of {storage.action_space}; expected Box or Discrete")

    def build(episode: dict[str, Any]) -> Episode:
        actions = table("actions", episode["actions"])
        fell, timed_out = episode["terminations"][-1], episode["truncations"][-1]
        return Episode(
            observations=_flatten(storage.observation_space, episode["observations"]),
            actions=actions,
            rewards=column("rewards", episode["rewards"], len(actions)),
            end=End.FALL if fell else End.TIME_LIMIT if timed_out else End.CUT,
        )

    return build_each(build, storage.get_episodes(range(storage.total_episodes)))


def _flatten(space: spaces.Space[Any], rows: Any) -> Array:
    """What `spaces.flatten` gives for each row, with one call for all the rows of a Box."""
    if isinstance(space, spaces.Dict):
        return np.hstack([_flatten(part, rows[key]) for key, part in space.items()])
    if isinstance(space, spaces.Tuple):
        return np.hstack([_flatten(part, each) for part, each in zip(space, rows, strict=True)])
    if not isinstance(space, spaces.Box):
        rows = [spaces.flatten(space, row) for row in rows]
    return table("observations", rows)
