"""Diffusion Policy's replay buffer: a zarr folder or zip with flat arrays in `data`, and `meta/episode_ends`."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import zarr
from zarr.storage import LocalStore, ZipStore

from amgail.demos.identifying import zarr_roots
from amgail.demos.request import Request, listing
from amgail.demos.tables.arrays import table_of
from amgail.demos.tables.table import Table
from mgail.errors import InputError


def read(path: Path, request: Request) -> Table:
    if path.is_dir():
        return _table(zarr.open_group(LocalStore(path, read_only=True), mode="r"), path, request)
    root, *others = zarr_roots(path)
    if others:
        raise InputError(f"it holds the zarr stores {listing([root, *others])}; unpack it, and name those to read")
    with zipfile.ZipFile(path) as archive, closing(ZipStore(path, mode="r")) as store:
        return _table(zarr.open_group(store, path=root, mode="r"), zipfile.Path(archive, root), request)


def _table(group: zarr.Group, folder: Path | zipfile.Path, request: Request) -> Table:
    found = dict(sorted(_shapes(folder)))
    places = {place.removeprefix("data/").removeprefix("meta/"): place for place in found}
    shapes = {name: found[place] for name, place in places.items()}
    # From 3.1, zarr refuses an array whose codec is Python's pickle.
    return table_of(shapes, lambda name: _values(name, group[places[name]], request), request)


def _shapes(folder: Path | zipfile.Path, prefix: str = "") -> Iterator[tuple[str, tuple[int, ...]]]:
    """zarr cannot list a store unless it has every array's codec, and images often need one from another package."""
    for child in folder.iterdir():
        files = [child / name for name in (".zarray", "zarr.json") if (child / name).is_file()]
        if files and "shape" in (metadata := json.loads(files[0].read_bytes())):
            yield prefix + child.name, tuple(metadata["shape"])
        elif child.is_dir():
            yield from _shapes(child, f"{prefix}{child.name}/")


def _values(name: str, array: Any, request: Request) -> Any:
    # zarr reads an absent chunk as zeros, and may leave out a chunk of zeros when it writes.
    if absent := array.nchunks - array.nchunks_initialized:
        if name in ("state", "obs", "episode_ends"):
            raise InputError(f"its {name} lack {absent:,} of {array.nchunks:,} chunks; expected a complete copy")
        request.warn(f"Its {name} lack {absent:,} of {array.nchunks:,} chunks, whose rows are read as zeros.")
    return array[...]
