"""Flattening a raw observation as Gymnasium does, without importing it."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property, lru_cache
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


def gather(columns: tuple[str, ...], observation: Mapping[Any, Any]) -> Array:
    """Returns the state [S], or [B, S], of a policy whose `columns` are named after a dict's keys."""
    leaves = dict(_leaves(observation, ""))
    places = _places(columns, tuple(leaves))
    try:
        arrays = [np.asarray(leaves[key], np.float32) for key in places]
        rows = arrays[0].size // len(next(iter(places.values())))
        is_batch = rows != 1 or (all(a.shape[:1] == (1,) for a in arrays) and any(a.ndim > 1 for a in arrays))
        state = np.empty((rows, len(columns)), np.float32)
        for array, own in zip(arrays, places.values(), strict=True):
            if is_batch and array.shape[:1] != (rows,):
                raise ValueError(f"one has shape {array.shape}")
            state[:, own] = array.reshape(rows, len(own))
    except (TypeError, ValueError) as error:
        sizes = ", ".join(f"{len(own)} for {key}" for key, own in places.items())
        raise InputError(f"The policy needs this many numbers: {sizes} ({error}).") from error
    return state if is_batch else state[0]


def _leaves(observation: Mapping[Any, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in observation.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


@lru_cache
def _places(columns: tuple[str, ...], keys: tuple[str, ...]) -> dict[str, list[int]]:
    from amgail.demos.keys import places_by_key

    places = {key: own for key, own in zip(keys, places_by_key(columns, keys), strict=True) if own}
    found = {place for own in places.values() for place in own}
    if missing := [name for place, name in enumerate(columns) if place not in found]:
        raise InputError(
            f"The policy needs {', '.join(missing)}, and the observation has only {', '.join(keys)}. "
            "Name its keys after those columns, or pass one array in the order of policy.columns."
        )
    return places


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
