"""Putting observations in the order of an environment's space, and checking that they fit it."""

import dataclasses
import logging
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, permutations
from typing import Any, NamedTuple

import numpy as np

from amgail.demos import continuity
from amgail.demos.contents import Contents
from amgail.demos.keys import Key, columns_by_key, keys_of
from amgail.demos.request import listing
from amgail.demos.tables.names import first_places
from mgail.errors import InputError, TrainingError
from mgail.types import Array

logger = logging.getLogger(__name__)

# A column strays if this share of its rows lies beyond a bound by this share of its range.
_STRAYING = 0.05
_MOST_KEYS_TO_PERMUTE = 7
_FEWEST_STARTS = 3
_MANY_STARTS = 5
_ROWS_TO_CHECK = 20_000
# A reset that resembles the data lies within this many deviations of its mean.
_DEVIATIONS = 5


class Layout(NamedTuple):
    """For each value of a flat observation: its column, the choice that it marks or else NaN, and its name."""

    places: list[int]
    choices: list[float]
    names: tuple[str, ...]

    @classmethod
    def of(cls, places: Sequence[int], names: Sequence[str]) -> Layout:
        return cls(list(places), [np.nan] * len(places), tuple(names))


def key_layout(
    source: str,
    names: Sequence[str],
    keys: Sequence[Key],
    remedy: str = "Name the right columns with --observation_columns.",
) -> Layout | None:
    """Returns how Gymnasium would flatten the columns, or None unless all are named after a Dict's keys."""
    by_key = columns_by_key(names, keys)
    if by_key is None or sum(map(len, by_key)) != len(names):
        return None
    place_of = first_places(names)
    places: list[int] = []
    choices: list[float] = []
    flat_names: list[str] = []
    for key, columns in zip(keys, by_key, strict=True):
        # A file holds a Discrete key as its value, and the flat observation holds it one-hot.
        values = _choices(key) if len(columns) != key.size else [[np.nan]] * key.size
        if len(columns) != len(values):
            raise InputError(
                f"{source}: it has {listing(columns)} for the observation's {key.name}; expected {len(values)} "
                f"value(s). {remedy}"
            )
        for column, options in zip(columns, values, strict=True):
            places += [place_of[column]] * len(options)
            choices += options
            flat_names += [column] if len(options) == 1 else [f"{column}[{index}]" for index in range(len(options))]
    return Layout(places, choices, tuple(flat_names))


def in_key_order(source: str, contents: Contents, keys: Sequence[Key]) -> Contents:
    """Flattens columns that are named after a Dict's keys as Gymnasium would. Any others stay as they are."""
    layout = key_layout(source, contents.observation_names or (), keys)
    if layout is None or layout.places == list(range(len(layout.places))):
        return contents
    places, choices, names = layout

    def flatten(observations: Array) -> Array:
        return np.where(np.isnan(choices), observations[:, places], observations[:, places] == choices)

    episodes = [dataclasses.replace(each, observations=flatten(each.observations)) for each in contents.episodes]
    return dataclasses.replace(contents, episodes=episodes, observation_names=names)


def _choices(key: Key) -> list[list[float]]:
    """The values that each of a key's entries can take, or NaN for an entry that is not a choice."""
    from gymnasium import spaces

    if not isinstance(key.space, spaces.Discrete | spaces.MultiDiscrete):
        return [[np.nan]] * key.size
    counts = np.ravel(key.space.n if isinstance(key.space, spaces.Discrete) else key.space.nvec)
    return [list(range(start, start + count)) for start, count in zip(np.ravel(key.space.start), counts, strict=True)]


class SpaceCheck:
    """Declared bounds are often loose or wrong, so they alone refuse nothing that the environment could have shown."""

    def __init__(self, gym: Any, may_reset: bool) -> None:
        from gymnasium.spaces import flatten_space

        self._gym, self._may_reset = gym, may_reset
        self._keys = keys_of(gym.observation_space)
        flat: Any = flatten_space(gym.observation_space)
        self._low, self._high = flat.low.astype(np.float64), flat.high.astype(np.float64)

    def run(self, source: str, contents: Contents) -> None:
        """Refuses observations in another order or other units than the environment's, and warns if they stray."""
        if contents.provenance is not None and contents.provenance.env == getattr(self._gym.spec, "id", None):
            return
        stride = 1 + contents.steps // _ROWS_TO_CHECK
        rows = np.concatenate(
            [each.observations[index % stride :: stride] for index, each in enumerate(contents.episodes)]
        )
        starts = continuity.sample(np.array([each.observations[0] for each in contents.episodes if each.from_reset]))
        names = contents.observation_names or _numbered(rows.shape[1])
        # The share of rows beyond each bound is that beyond these two quantiles.
        extremes = np.quantile(rows, [_STRAYING, 1 - _STRAYING], axis=0)
        if 1 < len(self._keys) <= _MOST_KEYS_TO_PERMUTE and not columns_by_key(names, self._keys):
            self._check_order(source, names, extremes, _range_of_starts(starts, rows))
        straying = np.asarray(self._outside(extremes).any(axis=0))
        if not straying.any():
            return
        misplaced = straying & self._start_outside(starts)
        if misplaced.any() and self._reset is not None and (misplaced := misplaced & ~self._outside(self._reset)).any():
            raise InputError(
                f"{source}: its episodes start where the environment cannot: {self._describe(names, rows, misplaced)}. "
                "Check the columns' order and units."
            )
        logger.warning(
            "%s: Some observations lie outside the space: %s.", source, self._describe(names, rows, straying)
        )

    def run_on_moments(self, source: str, mean: Array, std: Array) -> None:
        """Refuses another order of a Dict's keys, where only each value's mean and deviation are known."""
        if len(self._keys) <= _MOST_KEYS_TO_PERMUTE:
            reach = _DEVIATIONS * std
            self._check_order(source, _numbered(len(mean)), mean[None], np.array([mean - reach, mean + reach]))

    @cached_property
    def _reset(self) -> Array | None:
        from gymnasium.spaces import flatten

        if not self._may_reset:
            return None
        try:
            return np.asarray(flatten(self._gym.observation_space, self._gym.reset(seed=0)[0]), np.float64)
        except Exception as error:
            raise TrainingError(f"The environment raised {error!r} in reset.") from error

    def _start_outside(self, starts: Array) -> Array:
        """Returns bool [S]: whether most episodes start far beyond a bound, or each of many starts beyond it."""
        if not len(starts):
            return np.zeros(len(self._low), bool)
        far = self._outside(starts, by=1).mean(axis=0) > 0.5
        return np.asarray(far | (self._outside(starts).all(axis=0) & (len(starts) >= _MANY_STARTS)))

    def _outside(self, rows: Array, by: float = _STRAYING) -> Array:
        with np.errstate(invalid="ignore", over="ignore"):
            span = self._high - self._low
        bounds = np.nan_to_num([self._low, self._high], posinf=0, neginf=0)
        margin = by * np.where(span < np.finfo(np.float32).max, span, np.abs(bounds).min(axis=0).clip(min=1))
        outside: Array = (rows < self._low - margin) | (rows > self._high + margin)
        return outside

    def _check_order(self, source: str, names: Sequence[str], extremes: Array, starts: Array) -> None:
        """Refuses if the columns do not fit in Gymnasium's order of the keys, but all do in another."""

        def misfits(places: list[int]) -> Array:
            unfit = np.asarray(self._outside(extremes[:, places]).any(axis=0))
            if self._reset is not None:
                unfit &= ~self._outside(self._reset)
                unfit |= (self._reset < starts[0, places]) | (self._reset > starts[1, places])
            return unfit

        if not (unfit := misfits(list(range(len(names))))).any():
            return
        fitting = []
        for order in permutations(self._keys):
            stops = dict(zip((key.name for key in order), accumulate(key.size for key in order), strict=True))
            places = [place for key in self._keys for place in range(stops[key.name] - key.size, stops[key.name])]
            if not misfits(places).any():
                fitting.append((order, places))
        if not fitting:
            return
        order, places = fitting[0]
        owners = [key.name for key in self._keys for _ in range(key.size)]
        remedy = "Put them in Gymnasium's order, or name them after the keys"
        if len(fitting) == 1 and not names[0].startswith("column "):
            remedy = f"If so, add --observation_columns={','.join(names[place] for place in places)}"
        culprits = listing(f"{names[place]} (as {owners[place]})" for place in np.flatnonzero(unfit).tolist())
        raise InputError(
            f"{source}: these columns do not fit the environment: {culprits}. "
            f"Gymnasium flattens the observation as {listing(key.name for key in self._keys)}, "
            f"and all would fit if they were {listing(key.name for key in order)}. {remedy}."
        )

    def _describe(self, names: Sequence[str], rows: Array, columns: Array) -> str:
        return listing(
            (
                f"{names[place]} runs from {rows[:, place].min():.4g} to {rows[:, place].max():.4g} "
                f"with bounds of {self._low[place]:.4g} to {self._high[place]:.4g}"
                for place in np.flatnonzero(columns).tolist()
            ),
            most=8,
        )


def _numbered(size: int) -> tuple[str, ...]:
    return tuple(f"column {index}" for index in range(size))


def _range_of_starts(starts: Array, rows: Array) -> Array:
    """Returns [2, S]: generous limits on where a reset that resembles the demonstrations' could lie."""
    known = starts if len(starts) >= _FEWEST_STARTS else rows
    room = np.ptp(known, axis=0) + 0.5 * rows.std(axis=0) + 1e-3
    return np.array([known.min(axis=0) - room, known.max(axis=0) + room])
