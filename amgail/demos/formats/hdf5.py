"""HDF5 files: flat as D4RL's, with arrays for each episode as d3rlpy 2's, or with a group for each as robomimic's."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from amgail.demos.columns import column, table
from amgail.demos.contents import Contents
from amgail.demos.episodes import build_each
from amgail.demos.limits import check_size
from amgail.demos.request import Request, listing
from amgail.demos.tables.arrays import SMALLEST_IMAGE, Shapes, is_image, plan_for, table_of
from amgail.demos.tables.names import OBSERVATION_PREFIXES, Role, natural
from amgail.demos.tables.table import Table, concatenate, gather
from amgail.demos.time_limits import without_false_timeouts
from mgail.episode import End, Episode
from mgail.errors import InputError
from mgail.types import Array

# robomimic's and Isaac Lab's own bookkeeping, which is not worth a mention.
_ATTRIBUTES = ("num_samples", "model_file", "seed", "camera_info", "ep_meta")


def read(path: Path, request: Request) -> Table | Contents:
    with naming_locks(path), _open(path) as file:
        if "num_episodes" in file:
            return _d3rlpy(file)
        parent = file["data"] if isinstance(file.get("data"), h5py.Group) else file
        if not len(parent):
            raise InputError("it holds no steps; expected at least one episode")
        if names := _episode_groups(parent):
            return _by_group(parent, _filtered(file, names, request), request)
        return table_of(_shapes(parent), lambda name: _values(parent, name), request)


def check_declared_sizes(path: Path) -> None:
    """For a file that another library is about to read."""
    with _open(path) as file:
        for name, shape in _dataset_shapes(file).items():
            check_size(name, shape)


@contextlib.contextmanager
def naming_locks(path: Path) -> Iterator[None]:
    """A file that is still being written looks damaged or incomplete. This says so instead."""
    try:
        yield
    except Exception as error:
        try:
            h5py.File(path, "r").close()
        except OSError as probe:
            if isinstance(probe, BlockingIOError) or "already open for write" in str(probe):
                raise InputError(
                    "another program has it open for writing, or stopped without closing it; "
                    "close it there, or clear the mark with `h5clear -s`"
                ) from error
        raise


def _open(path: Path) -> h5py.File:
    try:
        # Locking fails on many network file systems, and we only read.
        return h5py.File(path, "r", locking=False)
    except OSError:
        # If this process has the file open already, HDF5 insists on the same locking.
        return h5py.File(path, "r")


def _dataset_shapes(group: h5py.Group) -> dict[str, tuple[int, ...]]:
    """Uses HDF5's own calls, since h5py's objects cost more than reading a short episode does."""
    shapes = {}

    def note(name: bytes, info: Any) -> None:
        if info.type == h5py.h5o.TYPE_DATASET:
            shapes[name.decode()] = h5py.h5d.open(group.id, name).shape or ()

    h5py.h5o.visit(group.id, note, info=True)
    return shapes


def _shapes(group: h5py.Group) -> dict[str, tuple[int, ...]]:
    """A mark for the whole group, such as Isaac Lab's `success`, is an attribute."""
    return {name: () for name in group.attrs if name not in _ATTRIBUTES} | _dataset_shapes(group)


def _values(group: h5py.Group, name: str, is_optional: bool = False) -> Array:
    try:
        dataset = h5py.h5d.open(group.id, name.encode())
    except KeyError:
        if name in group.attrs:
            return np.asarray(group.attrs[name])
        if is_optional:
            return np.asarray(np.nan)
        raise InputError(f"it has no array named {name}") from None
    shape, dtype = dataset.shape, dataset.dtype
    check_size(name, shape)
    if dtype.kind not in "biuf":
        return np.asarray(group[name][()])
    # A table of doubles is converted as it is read. A single column may be a time, which needs every digit.
    values = np.empty(shape, np.float32 if dtype == np.float64 and len(shape) > 1 and shape[-1] > 1 else dtype)
    dataset.read(h5py.h5s.ALL, h5py.h5s.ALL, values)
    return values


def _episode_groups(parent: h5py.Group) -> list[str]:
    """Returns the names of the groups that hold an episode each, such as `demo_0`, in the order of their numbers."""
    names = sorted((name for name in parent if name[-1].isdecimal()), key=natural)
    return names if names and isinstance(parent.get(names[0]), h5py.Group) else []


def _filtered(file: h5py.File, names: list[str], request: Request) -> list[str]:
    """robomimic lists subsets of the episodes under `mask`."""
    keys = list(file["mask"]) if isinstance(file.get("mask"), h5py.Group) else []
    if not request.filter_key:
        if keys:
            request.tell(f"Reading all episodes. --filter_key would choose {listing(keys)}.")
        return names
    if request.filter_key not in keys:
        raise InputError(f"it has no filter key {request.filter_key}; it has {listing(keys) or 'none'}")
    request.honoured.add("filter_key")
    wanted = set(file["mask"][request.filter_key].asstr()[()])
    if absent := wanted.difference(names):
        raise InputError(f"its filter key {request.filter_key} names {listing(sorted(absent))}, which it lacks")
    return [name for name in names if name in wanted]


def _by_group(parent: h5py.Group, names: list[str], request: Request) -> Table:
    filled: list[str] = []
    # Isaac Lab writes `success` only for the episodes that were judged.
    attributes: dict[str, tuple[int, ...]] = {}
    for name in names:
        own = parent[name].attrs
        # It also writes a group for an episode that was reset before its first step.
        if own.get("num_samples", 1):
            filled.append(name)
            attributes |= {key: () for key in own if key not in _ATTRIBUTES}
    if len(filled) < len(names):
        request.tell(f"Leaving out {len(names) - len(filled):,} episode(s) without steps.")
    if not filled:
        raise InputError("it holds no steps; expected at least one episode")
    first = parent[filled[0]]
    shapes = attributes | _dataset_shapes(first)
    plan = plan_for(shapes if request.observation_columns else _without_extras(first, shapes, request), request)
    marks = {each.name for role in (Role.SUCCESS, Role.SCORE) for each in plan.columns.get(role, ())}

    def episode(name: str) -> Table:
        group = parent[name]
        try:
            return gather(plan, lambda key: _values(group, key, is_optional=key in marks)).as_episode(name)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error

    return concatenate(map(episode, filled))


def _without_extras(episode: h5py.Group, shapes: Shapes, request: Request) -> Shapes:
    """Leaves out what recorders keep under `obs` beside the state. Plain images are left to the plan."""
    # Isaac Lab Mimic's annotations include the pose that the action aims at, which no policy could observe.
    if annotations := [name for name in shapes if "/datagen_info/" in name]:
        request.tell("Leaving out the annotations under obs/datagen_info.")
    observed = [name for name in shapes if "/" in name and name.partition("/")[0] in OBSERVATION_PREFIXES]
    candidates = [name for name in observed if name not in annotations and not is_image(name, shapes[name])]
    if extras := [name for name in candidates if name in episode and not _is_state(episode[name])]:
        request.tell(f"Leaving out {listing(extras)}, as images, text or empty arrays.")
    return {name: shape for name, shape in shapes.items() if name not in (*annotations, *extras)}


def _is_state(dataset: h5py.Dataset) -> bool:
    if dataset.dtype.kind not in "biuf" or not dataset.size:
        return False
    row = dataset.shape[1:]
    is_grid = sum(size >= SMALLEST_IMAGE for size in row) >= 2
    is_encoded = dataset.dtype == np.uint8 and math.prod(row) >= SMALLEST_IMAGE**2
    return not (is_grid or is_encoded)


def _d3rlpy(file: h5py.File) -> Contents:
    count = int(_values(file, "num_episodes"))
    check_size("episodes", [count])

    def build(index: int) -> Episode:
        actions = table("actions", _values(file, f"actions_{index}"))
        return Episode(
            observations=table("observations", _values(file, f"observations_{index}")),
            actions=actions,
            rewards=column("rewards", _values(file, f"rewards_{index}"), len(actions)),
            end=End.TERMINATED if _values(file, f"terminated_{index}") else End.TIME_LIMIT,
        )

    return Contents(without_false_timeouts(build_each(build, range(count))))
