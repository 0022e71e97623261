"""Minari data sets, through Minari's own storage classes."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from minari.dataset.minari_storage import MinariStorage

from amgail.demos.columns import column, require, table
from amgail.demos.contents import Contents
from amgail.demos.episodes import build_each
from amgail.demos.formats.hdf5 import check_declared_sizes, naming_locks
from amgail.demos.keys import keys_of
from amgail.demos.limits import check_size
from amgail.demos.provenance import Provenance
from amgail.demos.request import Request
from amgail.demos.tables.plan import select
from amgail.demos.time_limits import without_false_timeouts
from mgail.episode import End, Episode
from mgail.errors import InputError
from mgail.types import Array


def read(folder: Path, request: Request) -> Contents:
    metadata = MinariStorage.read_raw_metadata(folder)
    for space in ("observation_space", "action_space"):
        if not isinstance(metadata.get(space), str):
            raise InputError(
                f"its metadata.json has no {space}, so Minari would run the code that its env_spec names; "
                "expected both spaces"
            )
    require(metadata, "total_steps", "total_episodes", "data_format")
    check_size("steps", [metadata["total_steps"]])
    with naming_locks(folder / "main_data.hdf5"):
        if metadata["data_format"] == "hdf5":
            check_declared_sizes(folder / "main_data.hdf5")
        storage = MinariStorage.read(folder)
        if not isinstance(storage.action_space, spaces.Box | spaces.Discrete):
            raise InputError(f"it has actions of {storage.action_space}; expected Box or Discrete")
        observed = _chosen(storage.observation_space, request)
        stored = storage.get_episodes(range(storage.total_episodes))
        episodes = build_each(lambda each: _episode(each, observed), stored)

    provenance = _provenance(metadata)
    names = [f"{key.name}[{index}]" for key in keys_of(observed) for index in range(key.size)]
    return Contents(
        # Minari's collector flags an episode that was reset early as truncated.
        without_false_timeouts(episodes, provenance.env_kwargs["max_episode_steps"] if provenance else None),
        observation_names=tuple(names) or None,
        discrete_actions=isinstance(storage.action_space, spaces.Discrete),
        provenance=provenance,
    )


def _chosen(space: spaces.Space[Any], request: Request) -> spaces.Space[Any]:
    """Keeps the keys of a Dict that the user named, in that order."""
    if not (request.observation_columns and isinstance(space, spaces.Dict)):
        return space
    request.honoured.add("observation_columns")
    keys = select(list(space), request.observation_columns, "--observation_columns")
    if any(key.part for key in keys):
        raise InputError("--observation_columns names a part of a key; expected whole keys for a Minari data set")
    return spaces.Dict([(key.name, space[key.name]) for key in keys])


def _episode(stored: dict[str, Any], space: spaces.Space[Any]) -> Episode:
    actions = table("actions", stored["actions"])
    terminated, timed_out = stored["terminations"][-1], stored["truncations"][-1]
    infos = stored.get("infos") or {}
    successes = np.ravel(infos.get("is_success", infos.get("success", [])))
    return Episode(
        observations=_flatten(space, stored["observations"]),
        actions=actions,
        rewards=column("rewards", stored["rewards"], len(actions)),
        end=End.TERMINATED if terminated else End.TIME_LIMIT if timed_out else End.CUT,
        success=bool(successes[-1]) if len(successes) else None,
        name=str(stored["id"]),
    )


def _provenance(metadata: dict[str, Any]) -> Provenance | None:
    """Reads the spec as plain JSON, since Gymnasium's own class could go on to import what it names."""
    if not isinstance(metadata.get("env_spec"), str):
        return None
    spec = json.loads(metadata["env_spec"])
    arguments = {**(spec.get("kwargs") or {}), "max_episode_steps": spec.get("max_episode_steps")}
    pinned = (re.fullmatch(r"([\w.-]+)\s*==\s*(\S+)", each) for each in metadata.get("requirements") or ())
    versions = {match[1].replace("-", "_"): match[2] for match in pinned if match}
    return Provenance(spec["id"], arguments, versions, str(spec.get("entry_point") or ""))


def _flatten(space: spaces.Space[Any], rows: Any) -> Array:
    """What `spaces.flatten` gives for each row, with one call for all the rows of a Box."""
    if isinstance(space, spaces.Dict):
        return np.hstack([_flatten(part, rows[key]) for key, part in space.items()])
    if isinstance(space, spaces.Tuple):
        return np.hstack([_flatten(part, each) for part, each in zip(space, rows, strict=True)])
    if not isinstance(space, spaces.Box):
        rows = [spaces.flatten(space, row) for row in rows]
    return table("observations", rows)
