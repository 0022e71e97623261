"""Rating demonstrations that have no rewards, with a model of the agent's own."""

import logging
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from amgail.ER import ER
from mgail import ER as base
from mgail.episode import End, Episode
from mgail.types import Array

logger = logging.getLogger(__name__)

# Fitting takes time and memory that grow with the square of this.
MAX_STATE_SIZE = 1000
RIDGE = 1e-3
FITTED_ROWS = 20_000
RATED_AT_ONCE = 20_000
_COMPARED_AT_ONCE = 256


def _features(before: Array, actions: Array, after: Array, terminated: Array) -> Array:
    """Control rewards are mostly linear in progress, quadratic in effort and distance, and a sum paid at the end."""
    return np.column_stack([before, after, after**2, actions, actions**2, terminated]).astype(np.float64)


def _steps(er: base.ER, rows: Array) -> Array:
    return _features(er.prestates[rows], er.actions[rows], er.states[rows], er.ends[rows] == End.TERMINATED)


def _chunks(rows: Array, size: int) -> Iterator[Array]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _thinned(rows: Array, most: int) -> Array:
    return rows[:: 1 + len(rows) // most]


class RewardModel:
    """Ridge regression from the agent's steps to their rewards. Unlike a network, it holds far from those steps."""

    def __init__(self, er_agent: base.ER) -> None:
        self.er = er = er_agent
        filled = er.filled_rows()
        self.terminations = _thinned(filled[er.ends[filled] == End.TERMINATED], FITTED_ROWS)
        self.rows = np.union1d(_thinned(filled, FITTED_ROWS), self.terminations)
        features, rewards = _steps(er, self.rows), er.rewards[self.rows].astype(np.float64)
        mean, scale = features.mean(axis=0), np.maximum(features.std(axis=0), 1e-6)
        features = (features - mean) / scale
        covariance = features.T @ features / len(rewards) + RIDGE * np.eye(len(mean))
        self.slopes = np.linalg.solve(covariance, features.T @ (rewards - rewards.mean()) / len(rewards)) / scale
        self.offset = rewards.mean() - mean @ self.slopes

        errors = er.rewards[filled] - self.predict(er, filled)
        self.step_error = float(np.sqrt(np.mean(errors**2)))
        episodes = np.unique(er.episode_ids[filled], return_inverse=True)[1]
        self.episode_error = max(float(np.bincount(episodes, errors).max()), 0.0)

    def predict(self, er: base.ER, rows: Array) -> Array:
        return np.concatenate([_steps(er, each) @ self.slopes + self.offset for each in _chunks(rows, RATED_AT_ONCE)])

    def idle_returns(self, starts: Array, lengths: Array, terminated: Array) -> Array:
        """Rates episodes that stay at their starts [N, S] with an action of zero, and pay any cost of terminating."""
        actions = np.zeros((len(starts), self.er.actions.shape[1]))
        rewards = _features(starts, actions, starts, np.zeros(len(starts))) @ self.slopes + self.offset
        return np.asarray(lengths * rewards + terminated * min(self.slopes[-1], 0))

    def margins(self, lengths: Array) -> Array:
        """Returns how far the ratings of episodes may fall short: by its worst miss so far, and again at every step."""
        return self.episode_error + lengths * self.step_error

    def has_seen(self, states: Array, terminated: bool) -> Array:
        """Whether each state [N, S] is as near to the agent's as its episodes mostly are to one another.

        If `terminated`, only the states in which the agent terminated count.
        """
        rows = self.terminations if terminated else self.rows
        ids = self.er.episode_ids[rows]
        if len(np.unique(ids)) < 2 or not len(states):
            return np.zeros(len(states), bool)
        visited = self.er.states[self.rows].astype(np.float64)
        mean, scale = visited.mean(axis=0), np.maximum(visited.std(axis=0), 1e-6)
        known = (self.er.states[rows] - mean) / scale

        def squared_distances(points: Array) -> Array:
            return np.asarray(np.sum(points**2, axis=1)[:, None] - 2 * points @ known.T + np.sum(known**2, axis=1))

        probes = _thinned(np.arange(len(rows)), _COMPARED_AT_ONCE)
        usual = np.where(ids[probes, None] == ids, np.inf, squared_distances(known[probes])).min(axis=1)
        nearest = [squared_distances(each).min(axis=1) for each in _chunks((states - mean) / scale, _COMPARED_AT_ONCE)]
        return np.asarray(np.concatenate(nearest) <= np.quantile(usual, 0.9) + 1e-9)


class RatingER(ER):
    """AMGAIL's buffer for demonstrations without rewards. It rates them anew as the agent sees more.

    A rating orders the demonstrations, but is no evidence against one: the model cannot know of a reward that the
    agent has never had.

    Attributes:
        ceilings: (id, the most that it can have earned), for the demonstrations of which that is known.
    """

    saved = (*ER.saved, "unrated", "next_rating", "ceilings")

    def __init__(self, *layout: Any) -> None:
        super().__init__(*layout)
        self.unrated: list[int] = []
        self.next_rating = 0
        self.ceilings: list[tuple[int, float]] = []
        self._has_explained = False

    def add(self, steps: Episode) -> None:
        if steps.rewards is None:
            self.unrated.append(self.next_id)
        super().add(steps)

    def returns_to_beat(self) -> dict[int, float]:
        bars = super().returns_to_beat() | dict.fromkeys(self.unrated, math.inf) | dict(self.ceilings)
        return {episode_id: bars[episode_id] for episode_id in self.scores}

    def refresh(self, itr: int, er_agent: base.ER) -> bool:
        # A candidate may have earned a reward that is new to the model, and that the demonstrations earned too.
        due = itr >= self.next_rating or (self.promotes_at(itr) and bool(self.candidates(er_agent)))
        due = due and len(er_agent.filled_rows()) > 0 and not self.scores.keys().isdisjoint(self.unrated)
        if due:
            self.rate(er_agent)
            self.next_rating = itr + max(100, itr // 4)
        return super().refresh(itr, er_agent) or due

    def rate(self, er_agent: base.ER) -> None:
        model = RewardModel(er_agent)
        rows = np.flatnonzero(np.isin(self.episode_ids, self.unrated))
        self.rewards[rows] = model.predict(self, rows)
        ids, first, lengths = np.unique(self.episode_ids[rows], return_index=True, return_counts=True)
        ratings = np.bincount(self.episode_ids[rows], self.rewards[rows])[ids]
        for episode_id, rating in zip(ids.tolist(), ratings.tolist(), strict=True):
            if episode_id in self.scores:
                self.scores[episode_id] = self.scores[episode_id]._replace(total=rating)

        last = rows[first + lengths - 1]
        # If idling rates higher, the demonstrator may have been after something that the model knows nothing of.
        idle = model.idle_returns(self.prestates[rows[first]], lengths, self.ends[last] == End.TERMINATED)
        ceilings = np.maximum(ratings, idle) + model.margins(lengths)
        # An ending that has left the agent's buffer is still worth what it was.
        earlier = dict(self.ceilings)
        kept = np.maximum(ceilings, [earlier.get(each, math.inf) for each in ids.tolist()])
        ceilings = np.where(self._seen_endings(model, last), ceilings, kept)
        self.ceilings = [pair for pair in zip(ids.tolist(), ceilings.tolist(), strict=True) if pair[1] < math.inf]
        if not self.ceilings and not self._has_explained:
            self._has_explained = True
            logger.info(
                "The agent has not yet been where the demonstrations end, so it cannot know what they earned. For now, "
                "only a success can replace a demonstration, and only one that is marked as failed."
            )

    def _seen_endings(self, model: RewardModel, last: Array) -> Array:
        seen = np.zeros(len(last), bool)
        for terminated in (False, True):
            alike = (self.ends[last] == End.TERMINATED) == terminated
            seen[alike] = model.has_seen(self.states[last[alike]], terminated)
        return seen
