"""Flattening a raw observation as Gymnasium does, without importing it."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mgail.errors import InputError
from mgail.types import Array


@dataclass(frozen=True)
class Part:
    """One array of an observation.

    Attributes:
        path: The keys and indices that lead to it through Dict and Tuple spaces.
        choices: The first value and the number of values of each entry, if entries are one-hot encoded.
    """

    path: tuple[str | int, ...]
    shape: tuple[int, ...]
    choices: tuple[tuple[int, int], ...] = ()

    @property
    def entries(self) -> int:
        return math.prod(self.shape)

    @property
    def size(self) -> int:
        """How many values of the flat state it fills."""
        return sum(count for _, count in self.choices) or self.entries

    @cached_property
    def one_hot(self) -> tuple[Array, Array]:
        """`columns` and `values` such that the encoding is `entries[..., columns] == values`."""
        columns = np.repeat(np.arange(self.entries), [count for _, count in self.choices])
        return columns, np.concatenate([np.arange(start, start + count) for start, count in self.choices])

    def flatten(self, observation: Any) -> Array:
        try:
            for key in self.path:
                observation = observation[key]
            array = np.asarray(observation, np.float64 if self.choices else np.float32)
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"The policy needs {self._wanted()} ({error!r}).") from error
        batch = array.shape[: array.ndim - len(self.shape)]
        if array.shape != batch + self.shape:
            raise InputError(f"The policy needs {self._wanted()}, not of shape {array.shape}.")
        entries = array.reshape(*batch, self.entries)
        if not self.choices:
            return entries
        columns, values = self.one_hot
        hot: Array = entries[..., columns] == values
        if (hot.sum(axis=-1) != self.entries).any():
            raise InputError(f"The policy needs {self._wanted()}, each one of its space's choices, not {array}.")
        return hot.astype(np.float32)

    def _wanted(self) -> str:
        place = "".join(f"[{key!r}]" for key in self.path)
        return f"observation{place} to hold numbers of shape {self.shape}"


def flatten(parts: Sequence[Part], observation: Any) -> Array:
    """Returns the float32 state [S], or [B, S] if every array has a leading axis B."""
    if len(parts) == 1:
        return parts[0].flatten(observation)
    pieces = [part.flatten(observation) for part in parts]
    if len({piece.shape[:-1] for piece in pieces}) > 1:
        raise InputError("The observation's arrays are batches of different sizes.")
    return np.concatenate(pieces, axis=-1)


def parts_of(space: Any) -> tuple[Part, ...]:
    """Describes a Gymnasium space."""
    return tuple(_parts(space, ()))


def _parts(space: Any, path: tuple[str | int, ...]) -> Iterator[Part]:
    from gymnasium import spaces

    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, inner in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
            yield from _parts(inner, (*path, key))
    elif isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        counts = np.asarray(space.n if isinstance(space, spaces.Discrete) else space.nvec)
        choices = zip(np.ravel(space.start).tolist(), counts.ravel().tolist(), strict=True)
        yield Part(path, counts.shape, tuple(choices))
    elif isinstance(space, spaces.Box | spaces.MultiBinary):
        yield Part(path, space.shape)
    else:
        # Text, OneOf and users' own spaces: the caller flattens this part.
        yield Part(path, (spaces.flatdim(space),))


def to_json(parts: Sequence[Part]) -> str:
    return json.dumps([astuple(part) for part in parts])


def from_json(text: str) -> tuple[Part, ...]:
    return tuple(
        Part(tuple(path), tuple(map(int, shape)), tuple((int(start), int(count)) for start, count in choices))
        for path, shape, choices in json.loads(text)
    )
