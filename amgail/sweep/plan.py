"""Which runs a sweep holds."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from amgail.settings import FIELDS, Settings, resolve, to_text
from amgail.sweep.syntax import MAX_RUNS, Axes
from mgail.errors import InputError


def plan(axes: Axes, also: Sequence[Axes] = (), when: Sequence[tuple[Axes, Axes]] = ()) -> list[Settings]:
    """Returns each distinct run once, seed by seed, so that a sweep cut short has every cell.

    Args:
        axes: The runs are the product of these values.
        also: Each adds the product of `axes` with some of them replaced.
        when: Conditions, and the changes to the runs that meet them, applied in order.
    """
    combinations = [each for changes in ({}, *also) for each in _product({**axes, **changes})]
    for condition, changes in when:
        combinations = [
            {**given, **change}
            for given in combinations
            for change in (_product(changes) if meets(_defaults(given) | given, condition) else [{}])
        ]
    return sorted(dict.fromkeys(map(_resolve, combinations)), key=lambda settings: settings.seed)


def _product(axes: Axes) -> list[dict[str, Any]]:
    count = math.prod(map(len, axes.values()))
    if count > MAX_RUNS:
        raise InputError(f"These values make {count:,} runs; the limit is {MAX_RUNS:,}.")
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _defaults(given: dict[str, Any]) -> dict[str, Any]:
    """Returns what a run's task, algorithm and recipe fill in."""
    return _resolve({name: given[name] for name in ("env", "algorithm", "recipe") if name in given}).in_use()


def meets(given: dict[str, Any], condition: Axes) -> bool:
    return all(given.get(name, FIELDS[name].default) in values for name, values in condition.items())


def _resolve(given: dict[str, Any]) -> Settings:
    try:
        return resolve(**given)
    except InputError as error:
        words = " ".join(f"{name}={to_text(value)}" for name, value in given.items())
        raise InputError(f"{error} The run: {words}") from error
