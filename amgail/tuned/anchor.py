"""Which demonstrations the policy is held to, and how firmly."""

import numpy as np

from amgail.ranking import FILTERED_SHARE, best_episodes
from mgail.episode import End
from mgail.ER import ER, NO_EPISODE
from mgail.types import Array

# What is left of the hold when every anchor episode ends in a fall.
LEAST_HOLD = 0.001
# One episode that beats the anchor undoes about three that do not.
LOOSEN, TIGHTEN, LEAST_GRIP = 0.5, 1.25, 0.03


class Anchor:
    """The best fifth of the expert buffer if rewards rank it, and otherwise all of it.

    Attributes:
        rows: Of the expert buffer.
        grip: Falls while the agent's episodes beat the anchor's, and rises again while they do not.
    """

    saved = ("grip", "next_episode")

    def __init__(self, er_expert: ER, ranked: bool) -> None:
        self.er = er_expert
        self.ranked = ranked
        self.grip = 1.0
        self.next_episode = 0
        self.choose()

    def choose(self) -> None:
        """Call after the expert buffer has changed."""
        er = self.er
        self.rows: Array = np.flatnonzero(er.episode_ids != NO_EPISODE)
        if self.ranked:
            best = best_episodes(er.scores, FILTERED_SHARE * len(self.rows))
            self.rows = np.flatnonzero(np.isin(er.episode_ids, best))
            self._return = np.mean([er.scores[episode_id].total for episode_id in best])
        ends = er.ends[self.rows]
        # The power keeps a few long episodes from tying the policy to many that fall.
        self._unfallen = float(np.mean(ends[ends != End.NONE] != End.FALL)) ** 4

    def compare(self, er_agent: ER) -> None:
        """Moves the grip by the agent's episodes that have ended since the last call."""
        for episode_id in range(self.next_episode, er_agent.next_id):
            if self.ranked and episode_id in er_agent.scores:
                factor = LOOSEN if er_agent.scores[episode_id].total > self._return else TIGHTEN
                self.grip = min(max(self.grip * factor, LEAST_GRIP), 1.0)
        self.next_episode = er_agent.next_id

    @property
    def hold(self) -> float:
        """The share of `anchor_weight` that applies. Episodes that end in a fall are not worth staying close to."""
        return max(self._unfallen * self.grip, LEAST_HOLD)
