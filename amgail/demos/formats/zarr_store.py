"""Diffusion Policy's replay buffer: a zarr folder or zip with flat arrays in `data`, and `meta/episode_ends`."""

from contextlib import closing
from pathlib import Path
from typing import Any

import zarr
from zarr.storage import LocalStore, ZipStore

from amgail.demos.request import Request
from amgail.demos.tables.arrays import table_of
from amgail.demos.tables.table import Table
from mgail.errors import InputError


def read(path: Path, request: Request) -> Table:
    with closing(LocalStore(path, read_only=True) if path.is_dir() else ZipStore(path, mode="r")) as store:
        # From 3.1, zarr refuses an array whose codec is Python's pickle.
        members = zarr.open_group(store, mode="r").members(max_depth=None)
        arrays = {
            name.removeprefix("data/").removeprefix("meta/"): member
            for name, member in sorted(members, key=lambda each: each[0])
            if isinstance(member, zarr.Array)
        }
        shapes = {name: array.shape for name, array in arrays.items()}
        return table_of(shapes, lambda name: _values(name, arrays[name], request), request)


def _values(name: str, array: Any, request: Request) -> Any:
    # zarr reads an absent chunk as zeros, and may leave out a chunk of zeros when it writes.
    if absent := array.nchunks - array.nchunks_initialized:
        if name in ("state", "obs", "episode_ends"):
            raise InputError(f"its {name} lack {absent:,} of {array.nchunks:,} chunks; expected a complete copy")
        request.warn(f"Its {name} lack {absent:,} of {array.nchunks:,} chunks, whose rows are read as zeros.")
    return array[...]
