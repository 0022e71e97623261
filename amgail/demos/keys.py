"""The keys of a Dict observation space, and the columns that are named after them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from amgail.demos.tables.names import OBSERVATION_PREFIXES, first_places, in_order, words


class Key(NamedTuple):
    name: str
    space: Any
    size: int  # how many values of the flat observation it fills


def keys_of(space: Any) -> list[Key]:
    """Returns the keys in the order in which Gymnasium flattens them, or none unless the space is a Dict."""
    return list(_leaves(space, "")) if isinstance(space, Mapping) else []


def _leaves(space: Mapping[str, Any], prefix: str) -> Iterator[Key]:
    from gymnasium.spaces import flatdim

    for name, inner in space.items():
        if isinstance(inner, Mapping):
            yield from _leaves(inner, f"{prefix}{name}.")
        else:
            yield Key(f"{prefix}{name}", inner, flatdim(inner))


def columns_by_key(names: Sequence[str], keys: Sequence[Key]) -> list[list[str]] | None:
    """Returns each key's columns, such as `pos_x`, `pos.0` or `obs/pos[0]`, or None unless every key has some."""
    by_key = places_by_key(names, [key.name for key in keys]) if keys else []
    return [[names[place] for place in places] for places in by_key] if keys and all(by_key) else None


def places_by_key(names: Sequence[str], keys: Sequence[str]) -> list[list[int]]:
    """Returns where each key's columns stand among `names`. A key may have none."""
    found: dict[str, list[str]] = {key: [] for key in keys}
    # `goal_vel_x` belongs to `goal_vel`, not to `goal`.
    longest_first = sorted(found, key=len, reverse=True)
    prefix = f"(?:(?:{'|'.join(OBSERVATION_PREFIXES)}) )?"
    patterns = {key: re.compile(f"{prefix}{re.escape(words(key))}(?: .+|[xyzw])?") for key in longest_first}
    for name in names:
        spelled = words(name)
        owner = next((key for key, pattern in patterns.items() if pattern.fullmatch(spelled)), None)
        if owner is not None and "next" not in spelled.removeprefix(words(owner)).split():
            found[owner].append(name)
    places = first_places(names)
    return [[places[name] for name in in_order(columns)] for columns in found.values()]
