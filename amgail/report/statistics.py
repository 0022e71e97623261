"""Statistics over seeds. A run that never solved has a time known only from below, and enters as that bound."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mgail.types import Array

RESAMPLES = 10_000
# With fewer runs, a bootstrap interval is only their range.
FEWEST_FOR_INTERVAL = 3


class Estimate(NamedTuple):
    """An interquartile mean and its 95% interval. Unless `exact`, the true value is higher. `high` may be infinite."""

    value: float
    exact: bool
    low: float | None
    high: float | None


class Comparison(NamedTuple):
    """The pairs of runs that each side is known to win, and the two-sided p of so large a lead."""

    wins: int
    losses: int
    pairs: int
    p: float


def iqm(values: Array, axis: int = 0) -> Array:
    """The mean without the lowest and the highest quarter, each rounded down to whole runs."""
    count = values.shape[axis]
    return np.asarray(np.sort(values, axis).take(range(count // 4, count - count // 4), axis).mean(axis))


def interval(values: Array, resamples: int = RESAMPLES) -> Array:
    """The 95% percentile bootstrap interval of `iqm`, for runs along the first axis."""
    drawn = np.random.default_rng(0).integers(len(values), size=(resamples, len(values)))
    # This method never interpolates, so it takes infinities.
    return np.asarray(np.quantile(iqm(values[drawn], axis=1), [0.025, 0.975], axis=0, method="inverted_cdf"))


def estimate(values: ArrayLike, known: ArrayLike = True) -> Estimate:
    """Where not `known`, a value may be anything higher. The interval allows for that at both ends."""
    least = np.asarray(values, float)
    most = np.where(known, least, np.inf)
    value, exact = float(iqm(least)), bool(iqm(least) == iqm(most))
    if len(least) < FEWEST_FOR_INTERVAL:
        return Estimate(value, exact, None, None)
    return Estimate(value, exact, float(interval(least)[0]), float(interval(most)[1]))


def compare(ours: tuple[Array, Array], theirs: tuple[Array, Array]) -> Comparison:
    """Gehan's test by permutation, on (values, known) of each side, where lower wins.

    When every value is known, it is the Mann-Whitney test.
    """
    count = len(ours[0])
    values, known = (np.concatenate(each) for each in zip(ours, theirs, strict=True))
    lower = (values[:, None] < values) | ((values[:, None] == values) & ~known)
    beats = (known[:, None] & lower).astype(int)
    scores = (beats - beats.T).sum(axis=1)
    shuffled = np.random.default_rng(0).permuted(np.tile(scores, (RESAMPLES, 1)), axis=1)
    as_large = np.abs(shuffled[:, :count].sum(axis=1)) >= abs(scores[:count].sum())
    wins, losses = beats[:count, count:].sum(), beats[count:, :count].sum()
    return Comparison(int(wins), int(losses), count * len(theirs[0]), float(as_large.sum() + 1) / (RESAMPLES + 1))
