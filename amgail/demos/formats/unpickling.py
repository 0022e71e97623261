"""Reading a pickle without letting it run code.

A pickle may name only what `_ALLOWED` lists, and gets our stand-ins instead. NumPy's own constructors are not
safe to hand out: they can build an array of objects from raw bytes, which are then followed as pointers.
"""

import pickle
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np

from amgail.demos.limits import check_size
from mgail.errors import InputError
from mgail.types import Array


class UpstreamBuffer:
    """Takes the attributes of upstream's `ER` object."""


class _Dtype:
    def __init__(self, code: str, *_: object) -> None:
        self.code = code
        self.byte_order: Any = "="

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.byte_order = state[1]

    def decode(self, data: bytes | str) -> Array:
        dtype = np.dtype(self.code)
        if dtype.kind not in "biuf":
            raise ValueError(f"an array holds {dtype.name} values")
        # Python 2's bytes arrive as text.
        raw = data.encode("latin1") if isinstance(data, str) else data
        return np.frombuffer(raw, dtype.newbyteorder(self.byte_order))


class _Array:
    """Decodes its numbers when `np.asarray` asks, so that arrays which we never use may hold anything."""

    __slots__ = ("axes", "data", "dtype", "order", "shape")

    def __init__(self, *_: object) -> None:
        self.axes: tuple[int, ...] | None = None

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.shape, self.dtype, fortran, self.data = state[-4:]
        self.order = "F" if fortran else "C"
        check_size("an array", self.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        values = self.dtype.decode(self.data).reshape(self.shape, order=self.order)
        return np.array(values.transpose(self.axes) if self.axes else values, dtype, copy=copy)


def _frombuffer(data: bytes, dtype: _Dtype, shape: tuple[int, ...], order: str, axes: Any = None) -> _Array:
    array = _Array()
    array.axes = axes
    array.__setstate__((shape, dtype, order == "F", data))
    return array


def _scalar(dtype: _Dtype, data: bytes | str) -> object:
    return dtype.decode(data).item() if dtype.code[0] in "biuf" else None


def _encode(text: str = "", _encoding: str = "latin1") -> str:
    """Protocols 0 to 2 spell bytes as Latin-1 text, which `_Dtype.decode` takes as it is."""
    return text


def _reconstructor(*_: object) -> UpstreamBuffer:
    return UpstreamBuffer()


_ALLOWED: dict[str, Any] = {
    "ER.ER": UpstreamBuffer,
    "er.ER": UpstreamBuffer,
    "_codecs.encode": _encode,
    "__builtin__.bytes": _encode,
    "__builtin__.object": object,
    "copy_reg._reconstructor": _reconstructor,
    "collections.OrderedDict": OrderedDict,
    "numpy.dtype": _Dtype,
    "numpy.ndarray": _Array,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.core.multiarray.scalar": _scalar,
    "numpy.core.numeric._frombuffer": _frombuffer,
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        # NumPy 2 renamed `core`.
        allowed = _ALLOWED.get(f"{module}.{name}".replace("numpy._core.", "numpy.core."))
        if allowed is None:
            raise InputError(
                f"it asks for {module}.{name}, which could run code; "
                "a pickle may hold only lists, dicts, NumPy arrays and upstream's ER buffer"
            )
        return allowed


def unpickle(path: Path) -> object:
    """Returns the content, in which arrays are objects for `np.asarray`."""
    with path.open("rb") as file:
        return _Unpickler(file, encoding="latin1").load()
