"""Rating demonstrations that have no rewards, with a model of the agent's own."""

from collections.abc import Callable
from typing import Any

import numpy as np

from amgail.ER import ER
from mgail import ER as base
from mgail.episode import Episode
from mgail.types import Array

# Fitting takes time and memory that grow with the square of this.
MAX_STATE_SIZE = 1000
RIDGE = 1e-3
FITTED_ROWS = 20_000
RATED_AT_ONCE = 20_000


def _features(er: base.ER, rows: Array) -> Array:
    """Control rewards are mostly linear in progress, and quadratic in effort and in distance from a goal."""
    before, actions, after = er.prestates[rows], er.actions[rows], er.states[rows]
    return np.hstack([before, after, after**2, actions, actions**2], dtype=np.float64)


def fit_rewards(er_agent: base.ER) -> Callable[[Array], Array]:
    """Ridge regression from features to rewards. Unlike a network, it holds far from the steps that it saw."""
    rows = er_agent.filled_rows()
    rows = rows[:: 1 + len(rows) // FITTED_ROWS]
    features, rewards = _features(er_agent, rows), er_agent.rewards[rows]
    mean, scale = features.mean(axis=0), np.maximum(features.std(axis=0), 1e-6)
    features = (features - mean) / scale
    covariance = features.T @ features / len(rows) + RIDGE * np.eye(len(mean))
    slopes = np.linalg.solve(covariance, features.T @ (rewards - rewards.mean()) / len(rows)) / scale
    return lambda others: (others - mean) @ slopes + rewards.mean()


class RatingER(ER):
    """AMGAIL's buffer for demonstrations without rewards. It rates them anew as the agent sees more."""

    saved = (*ER.saved, "unrated", "next_rating")

    def __init__(self, *layout: Any) -> None:
        super().__init__(*layout)
        self.unrated: list[int] = []
        self.next_rating = 0

    def add(self, steps: Episode) -> None:
        if steps.rewards is None:
            self.unrated.append(self.next_id)
        super().add(steps)

    def refresh(self, itr: int, er_agent: base.ER) -> bool:
        due = itr >= self.next_rating and len(er_agent.filled_rows()) > 0
        if due:
            self.rate(er_agent)
            self.next_rating = 2 * itr + 100
        return super().refresh(itr, er_agent) or due

    def rate(self, er_agent: base.ER) -> None:
        predict = fit_rewards(er_agent)
        rows = np.flatnonzero(np.isin(self.episode_ids, self.unrated))
        for start in range(0, len(rows), RATED_AT_ONCE):
            chunk = rows[start : start + RATED_AT_ONCE]
            self.rewards[chunk] = predict(_features(self, chunk))
        totals = np.bincount(self.episode_ids[rows], self.rewards[rows])
        for episode_id in self.scores.keys() & self.unrated:
            self.scores[episode_id] = self.scores[episode_id]._replace(total=float(totals[episode_id]))
