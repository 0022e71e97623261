"""Pickles: a list with a dict for each episode as CS285's, a dict of arrays as CS294's, and upstream's buffer."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from amgail.demos.columns import require
from amgail.demos.contents import Contents
from amgail.demos.formats import upstream
from amgail.demos.formats.unpickling import UpstreamBuffer, unpickle
from amgail.demos.request import Request
from amgail.demos.tables.arrays import plan_for, shape_of, table_of_mapping
from amgail.demos.tables.table import Table, concatenate, gather
from mgail.episode import End
from mgail.errors import InputError


def read(path: Path, request: Request) -> Table | Contents:
    content = unpickle(path)
    if isinstance(content, UpstreamBuffer):
        return Contents(upstream.read(vars(content)))
    if isinstance(content, dict):
        arrays = _flatten(content)
        if not _is_ragged(arrays):
            return table_of_mapping(arrays, request)
        content = [dict(zip(arrays, each, strict=True)) for each in zip(*arrays.values(), strict=True)]
    if isinstance(content, list | tuple) and all(isinstance(each, dict) for each in content):
        return _by_episode(content, request) if content else Contents([])
    raise InputError("it holds no demonstrations; expected a dict of arrays, a list of such dicts or upstream's buffer")


def _flatten(arrays: dict[Any, Any], prefix: str = "") -> dict[str, Any]:
    """Names the arrays of an inner dict as HDF5 would, and in its order, which is also Gymnasium's."""
    flat: dict[str, Any] = {}
    for name in sorted(arrays, key=str) if prefix else arrays:
        values = arrays[name]
        flat |= _flatten(values, f"{prefix}{name}/") if isinstance(values, dict) else {f"{prefix}{name}": values}
    return flat


def _is_ragged(arrays: dict[str, Any]) -> bool:
    """Whether each name has a list with an array for each episode, of differing lengths."""
    if not all(isinstance(values, list) for values in arrays.values()):
        return False
    return any(
        len({shape_of(each)[:1] for each in values}) > 1 for values in arrays.values() if len(shape_of(values)) > 2
    )


def _by_episode(episodes: Sequence[dict[Any, Any]], request: Request) -> Table:
    plan = plan_for({name: shape_of(values) for name, values in _flatten(episodes[0]).items()}, request)
    names = plan.names

    def episode(index: int) -> Table:
        arrays = _flatten(episodes[index])
        try:
            require(arrays, *names)
            return gather(plan, arrays.__getitem__).as_episode(index)
        except InputError as error:
            raise InputError(f"episode {index}: {error}") from error

    table = concatenate(map(episode, range(len(episodes))))
    # CS285 sets `terminal` on time-outs too, so an episode without it was cut off.
    return dataclasses.replace(table, unflagged=End.CUT) if "terminal" in names else table
