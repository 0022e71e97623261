"""Spreading an episode's total over its steps, by a regression from the steps' summed features."""

import numpy as np

from mgail.types import Array

LEAST_EPISODES = 9
# The regression is used only if it leaves less than this share of the variance in episodes that it has not seen.
UNEXPLAINED_SHARE = 0.1
_FOLDS, _ROUNDS, _STATE_LIMIT = 3, 40, 10


def features(states: Array, actions: Array) -> Array:
    """Control rewards are mostly linear in progress, and quadratic in effort and in distance from a goal.

    Takes normalised states [T + 1, S] and raw actions [T, A].
    """
    states = states.clip(-_STATE_LIMIT, _STATE_LIMIT)
    columns = [np.ones((len(actions), 1)), (states[:-1] + states[1:]) / 2, states[1:] ** 2, actions**2]
    return np.hstack(columns, dtype=np.float64)


def explains(sums: Array, totals: Array) -> bool:
    if len(totals) < LEAST_EPISODES:
        return False
    folds = np.arange(len(totals)) % _FOLDS
    misses = [
        sums[folds == fold] @ fit(sums[folds != fold], totals[folds != fold]) - totals[folds == fold]
        for fold in range(_FOLDS)
    ]
    return bool(np.square(np.concatenate(misses)).mean() < UNEXPLAINED_SHARE * totals.var())


def fit(sums: Array, totals: Array) -> Array:
    """Sparse Bayesian regression (Tipping, 2001), which finds the few features that count from few episodes.

    Takes sums [E, F] and totals [E], and returns a weight for each feature.
    """
    scale, unit = np.sqrt(np.square(sums).mean(axis=0)) + 1e-9, np.sqrt(np.square(totals).mean()) + 1e-9
    x, y = sums / scale, totals / unit
    variances, noise = np.ones(x.shape[1]), 0.1
    for _ in range(_ROUNDS):
        solved = np.linalg.solve((x * variances) @ x.T + noise * np.eye(len(y)), x)
        weights, determined = variances * (y @ solved), variances * (x * solved).sum(axis=0)
        variances = (weights**2 / (determined + 1e-6)).clip(1e-8, 1e3)
        noise = max(np.square(y - x @ weights).sum() / max(len(y) - determined.sum(), 1e-3), 1e-5)
    result: Array = weights / scale * unit
    return result
