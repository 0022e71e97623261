"""All of a run's state as one npz file, with no pickle.

A class lists its state in `saved`, and may rebuild what follows from it in `restored()`. Arrays, lists of them,
variables and generators come back as they were. All else passes through JSON, where a tuple becomes a list.
"""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from mgail.errors import InputError, TrainingError
from mgail.files import atomic_write

FORMAT_VERSION = 2

State = dict[str, Any]
# These keys are the file format. Each is an attribute's name too, or comes as (key, attribute) where the two differ.
# Under the key "", an object's own keys stand beside its owner's.
Keys = tuple[str | tuple[str, str], ...]


class Saved(Protocol):
    @property
    def saved(self) -> Keys: ...


class DamagedError(InputError):
    """The file is cut off or corrupt."""


def _walk(owner: Saved, prefix: str = "") -> Iterator[tuple[str, Saved, str, Any]]:
    """Yields (key, owner, attribute, value) for each value, and then for the object that holds it."""
    for entry in owner.saved:
        key, name = (entry, entry) if isinstance(entry, str) else entry
        value = getattr(owner, name)
        if hasattr(value, "saved"):
            yield from _walk(value, f"{prefix}{key}/" if key else prefix)
        yield prefix + key, owner, name, value


def state_of(root: Saved) -> State:
    """Returns arrays, which are not copied, and values that JSON can hold."""
    state: State = {}
    for key, _, _, value in _walk(root):
        if isinstance(value, np.random.Generator):
            state[key] = value.bit_generator.state
        elif hasattr(value, "assign"):
            state[key] = np.asarray(value.numpy())
        elif isinstance(value, np.generic):
            state[key] = np.asarray(value)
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
        elif key not in state:
            raise InputError(f"The checkpoint lacks {key}, so it is from another release or another kind of run.")
        elif isinstance(value, np.random.Generator):
            value.bit_generator.state = state[key]
        elif hasattr(value, "assign"):
            value.assign(state[key])
        elif isinstance(value, np.ndarray) and value.shape == getattr(state[key], "shape", None):
            value[...] = state[key]  # in place, so that views of it stay true
        elif isinstance(state[key], np.ndarray) and state[key].ndim == 0:
            setattr(owner, name, state[key][()])
        else:
            setattr(owner, name, list(state[key]) if isinstance(value, list) else state[key])
    getattr(root, "restored", lambda: None)()


def nested(prefix: str, state: State) -> State:
    return {f"{prefix}/{key}": value for key, value in state.items()}


def under(prefix: str, state: State) -> State:
    """The inverse of `nested`. It leaves the other keys out."""
    return {key.removeprefix(f"{prefix}/"): value for key, value in state.items() if key.startswith(f"{prefix}/")}


def write(path: Path, state: State) -> None:
    """Replaces `path` atomically, unless a number in `state` is not finite."""
    for key, value in state.items():
        if not _finite(value):
            raise TrainingError(f"Training diverged: {key} is not finite.")
    arrays: State = {key: value for key, value in state.items() if isinstance(value, np.ndarray)}
    values = json.dumps({key: value for key, value in state.items() if key not in arrays})
    with atomic_write(path) as file:
        # These two come last, because damage to a zip's directory can hide the entries after it.
        np.savez(file, **arrays, values=np.frombuffer(values.encode(), np.uint8), format_version=FORMAT_VERSION)


def _finite(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return all(map(_finite, value.values() if isinstance(value, dict) else value))
    floats = isinstance(value, float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f")
    return not floats or bool(np.isfinite(value).all())


def read(path: Path) -> tuple[State, int]:
    """Returns the state as it was stored, and its format version."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            # NumPy reads as much as an array's header says, so with a damaged header it never reaches the checksum.
            if entry := zipfile.ZipFile(file).testzip():
                raise ValueError(f"bad checksum of {entry}")
            version = int(arrays["format_version"])
            if version <= FORMAT_VERSION:
                state = {key: arrays[key] for key in arrays if key not in ("values", "format_version")}
                return {**state, **json.loads(arrays["values"].tobytes())}, version
    except MemoryError:
        raise
    except Exception as error:  # zipfile and its decompressors raise many kinds
        raise DamagedError(f"{path} is damaged or is not a checkpoint ({error}).") from error
    raise InputError(f"{path} has format version {version}; this release reads up to {FORMAT_VERSION}.")
