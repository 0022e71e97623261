"""LeRobot's data sets, v2 and v3. Both keep their frames in Parquet files, with each frame's episode and index."""

import dataclasses
import json
from pathlib import Path
from typing import Any

from amgail.demos.columns import require
from amgail.demos.formats import parquet
from amgail.demos.limits import check_size
from amgail.demos.request import Request
from amgail.demos.tables.names import Role, natural
from amgail.demos.tables.plan import Column, make_plan, matching
from amgail.demos.tables.table import Ids, Table, concatenate
from mgail.errors import InputError

# What LeRobot's own policies observe beside images.
_STATES = ("observation.state", "observation.environment_state")


def read(folder: Path, request: Request) -> Table:
    info = json.loads((folder / "meta" / "info.json").read_bytes())
    require(info, "codebase_version", "features")
    if not info["codebase_version"].startswith(("v2", "v3")):
        raise InputError(f"it is a LeRobot data set of {info['codebase_version']}; expected v2 or v3")
    check_size("steps", [info.get("total_frames", 0)])
    paths = sorted((folder / "data").rglob("[!.]*.parquet"), key=lambda path: natural(str(path)))
    if not paths:
        raise InputError("it has LeRobot's meta/info.json but no Parquet file under data; download that folder too")

    names, _ = parquet.columns_of(paths[0])
    require(names, "episode_index")
    images = [name for name, feature in info["features"].items() if feature["dtype"] in ("image", "video")]
    own = {key: name for feature in info["features"].items() for key, name in _value_names(*feature).items()}
    by_index = dataclasses.replace(
        request,
        observation_columns=_by_index(request.observation_columns, names, own),
        action_columns=_by_index(request.action_columns, names, own),
    )
    plan = make_plan(names, by_index, images, observed=[name for name in _STATES if name in names])
    plan.columns[Role.EPISODE] = [Column("episode_index")]
    plan.report(request)
    table = concatenate(parquet.tables(paths, plan))
    if table.steps != info.get("total_frames", table.steps):
        request.warn(f"It holds {table.steps:,} frames, but its meta/info.json declares {info['total_frames']:,}.")

    return dataclasses.replace(
        table,
        observation_names=tuple(own.get(name, name) for name in table.observation_names or ()),
        action_names=tuple(own.get(name, name) for name in table.action_names or ()),
        ids=Ids.EPISODES,
    )


def _by_index(patterns: tuple[str, ...], columns: list[str], own: dict[str, str]) -> tuple[str, ...]:
    """Turns a value's own name, which `inspect` shows, back into `action[0]`."""
    index_of = {name: indexed for indexed, name in own.items()}
    resolved = []
    for pattern in patterns:
        values = [] if matching(columns, pattern) else matching(list(index_of), pattern)
        resolved += [index_of[name] for name in values] or [pattern]
    return tuple(resolved)


def _value_names(key: str, feature: dict[str, Any]) -> dict[str, str]:
    """Maps `action[0]` to `action.shoulder`. Writers give the names as a list, a nested list or under "motors"."""
    names = feature.get("names")
    if isinstance(names, dict) and len(names) == 1:
        (names,) = names.values()
    if isinstance(names, list) and len(names) == 1 and isinstance(names[0], list):
        (names,) = names
    if not isinstance(names, list) or [len(set(map(str, names)))] != list(feature["shape"]):
        return {}
    return {f"{key}[{index}]": f"{key}.{name}" for index, name in enumerate(names)}
