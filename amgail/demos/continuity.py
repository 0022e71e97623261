"""Telling from the observations whether one row follows from the row before it, or from a reset."""

import numpy as np

from mgail.types import Array

_SAMPLE = 20_000
_ROWS_AT_ONCE = 20_000
# Half precision keeps three digits.
_RELATIVE_ROUNDING = 1e-3
_ABSOLUTE_ROUNDING = 1e-6
# Differences below this share of a column's deviation are too small to be resets.
_NOISE_SHARE = 0.02
_ORDINARY_PERCENTILE = 99
_SUDDEN = 3
# In mean steps. Setting off from rest is not sudden until it is larger than this.
_STILL = 0.5


def sample(rows: Array) -> Array:
    """Returns enough of the rows for statistics."""
    return rows if len(rows) <= _SAMPLE else rows[np.random.default_rng(0).integers(len(rows), size=_SAMPLE)]


def breaks(observations: Array, next_observations: Array) -> Array:
    """Returns bool [N]: whether a row's outcome differs from the following observation by more than rounding."""
    outcomes, following = next_observations[:-1], observations[1:]
    unequal = np.flatnonzero((outcomes != following).any(axis=1))
    found = np.zeros(len(observations), bool)
    if not len(unequal):
        return found
    # The two may have been stored with different precision. Rounding errors reach twice their median.
    some = sample(unequal)
    typical = np.median(np.abs(outcomes[some] - following[some]), axis=0)
    spread = observations[sample(np.arange(len(observations)))].std(axis=0)
    noise = np.where(typical <= _NOISE_SHARE * spread, 4 * typical, 0) if len(unequal) > len(found) / 4 else 0
    for rows in np.array_split(unequal, 1 + len(unequal) // _ROWS_AT_ONCE):
        tolerance = _ABSOLUTE_ROUNDING + noise + _RELATIVE_ROUNDING * np.abs(following[rows])
        found[rows] = (np.abs(outcomes[rows] - following[rows]) > tolerance).any(axis=1)
    return found


class Pace:
    """How far observations move in one step, measured on changes [M, S] that lie within episodes."""

    def __init__(self, changes: Array) -> None:
        changes = np.abs(changes)
        self._known = len(changes) > 0
        self._scale = np.maximum(changes.mean(axis=0), _ABSOLUTE_ROUNDING) if self._known else 1.0
        sizes = self._sizes(changes) if self._known else np.zeros(1)
        self._ordinary = max(float(np.percentile(sizes, _ORDINARY_PERCENTILE, method="higher")), 1.0)

    @classmethod
    def within(cls, observations: Array, ends: Array) -> Pace:
        """Measures all steps but those from the rows that `ends` flags."""
        rows = sample(np.flatnonzero(~ends[:-1]))
        return cls(observations[rows + 1] - observations[rows])

    def jumps(self, changes: Array, times: float = 1.0) -> Array:
        """Returns whether each change is that many times larger than nearly every step."""
        if not self._known:
            return np.ones(len(changes), bool)
        return self._sizes(np.abs(changes)) > times * self._ordinary

    def sudden(self, recent: Array) -> Array:
        """Given changes [M, K, S] over K steps in a row, returns whether the last is a jump or dwarfs the others."""
        sizes = self._sizes(np.abs(recent))
        return np.asarray(
            self.jumps(recent[:, -1]) | (sizes[:, -1] > _SUDDEN * sizes[:, :-1].max(axis=1, initial=_STILL))
        )

    def _sizes(self, changes: Array) -> Array:
        sizes: Array = (changes / self._scale).max(axis=-1)
        return sizes
