"""All of a run's state as one npz file, with no pickle.

A class lists its state in `saved`, and may rebuild what follows from it in `restored()`.
"""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from mgail.errors import InputError, TrainingError
from mgail.files import atomic_write

FORMAT_VERSION = 1

State = dict[str, Any]


class Saved(Protocol):
    @property
    def saved(self) -> tuple[str, ...]: ...


class DamagedError(InputError):
    """The file is cut off or corrupt."""


def _walk(owner: Saved, prefix: str = "") -> Iterator[tuple[str, Saved, str, Any]]:
    """Yields (key, owner, attribute, value) for each value, and then for the object that holds it."""
    for name in owner.saved:
        value = getattr(owner, name)
        if hasattr(value, "saved"):
            yield from _walk(value, f"{prefix}{name}/")
        yield prefix + name, owner, name, value


def state_of(root: Saved) -> State:
    """Returns arrays, which are not copied, and values that JSON can hold."""
    state = {}
    for key, _, _, value in _walk(root):
        if isinstance(value, np.random.Generator):
            state[key] = value.bit_generator.state
        elif hasattr(value, "assign"):
            state[key] = np.asarray(value.numpy())
        elif isinstance(value, list) and value and isinstance(value[0], np.ndarray | np.generic):
            state[key] = np.array(value)
        elif not hasattr(value, "saved"):
            state[key] = value
    return state


def restore(root: Saved, state: State) -> None:
    """Puts `state` back into objects built with the same settings."""
    for key, owner, name, value in _walk(root):
        if hasattr(value, "saved"):
            getattr(value, "restored", lambda: None)()
        elif isinstance(value, np.random.Generator):
            value.bit_generator.state = state[key]
        elif hasattr(value, "assign"):
            value.assign(state[key])
        elif isinstance(value, np.ndarray) and value.shape == np.shape(state[key]):
            value[...] = state[key]  # in place, so that views of it stay true
        else:
            setattr(owner, name, list(state[key]) if isinstance(value, list) else state[key])
    getattr(root, "restored", lambda: None)()


def write(path: Path, state: State) -> None:
    arrays: State = {key: value for key, value in state.items() if isinstance(value, np.ndarray)}
    for key, array in arrays.items():
        if not np.isfinite(array).all():
            raise TrainingError(f"Training diverged: {key} is not finite.")
    values = json.dumps({key: value for key, value in state.items() if key not in arrays}, allow_nan=False)
    with atomic_write(path) as file:
        np.savez(file, format_version=FORMAT_VERSION, values=np.frombuffer(values.encode(), np.uint8), **arrays)


def read(path: Path) -> State:
    """Reads the whole file, so that zip's checksums find any damage before it is used."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            state = dict(arrays)
        version = int(state.pop("format_version"))
        values = json.loads(state.pop("values").tobytes())
    except (OSError, ValueError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile) as error:
        raise DamagedError(f"{path} is damaged or is not a checkpoint ({error}).") from error
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}; this release reads up to {FORMAT_VERSION}.")
    return {**state, **values}
