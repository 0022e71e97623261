"""Turning what a file holds under one name into a checked array with a row for each step."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from amgail.demos.limits import check_size
from mgail.errors import InputError
from mgail.types import Array


def require(found: Collection[object], *names: str) -> None:
    if missing := [name for name in names if name not in found]:
        holds = ", ".join(sorted(map(str, found))[:20]) or "nothing"
        raise InputError(f"it has no {' or '.join(missing)}; it holds {holds}")


def table(name: str, values: ArrayLike, *rows: int) -> Array:
    """Returns float32 [N, size], each row flattened. N must be one of `rows`, if any are given."""
    try:
        with np.errstate(over="ignore"):
            array = np.asarray(values, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"its {name} are not a table of numbers ({error})") from error
    if array.ndim == 0 or array.size == 0:
        raise InputError(f"its {name} are empty; expected a row for each step")
    check_size(name, array.shape)
    if rows and len(array) not in rows:
        expected = " or ".join(map(str, sorted(set(rows))))
        raise InputError(f"its {name} have {len(array)} rows; expected {expected}")
    return array if array.ndim == 2 else array.reshape(len(array), -1)


def column(name: str, values: ArrayLike, rows: int) -> Array:
    """Returns float32 [rows], from that shape or [rows, 1]."""
    array = table(name, values, rows)
    if array.shape[1] != 1:
        raise InputError(f"its {name} have {array.shape[1]} values in a row; expected 1")
    return array[:, 0]


def flags(name: str, values: ArrayLike | None, rows: int) -> Array:
    """Returns bool [rows], all false for None."""
    if values is None:
        return np.zeros(rows, bool)
    array = column(name, values, rows)
    raised: Array = array == 1
    if (wrong := ~raised & (array != 0)).any():
        raise InputError(f"its {name} hold {array[wrong.argmax()]:g} at row {wrong.argmax()}; expected 0 or 1")
    return raised
