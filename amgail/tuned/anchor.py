"""Which demonstrations the policy is held to, and how firmly."""

import numpy as np

from amgail.ranking import FILTERED_SHARE, best_episodes
from mgail.episode import End
from mgail.ER import ER

# What is left of the hold when every anchor episode ends in a fall.
LEAST_HOLD = 0.001
# One episode that beats the anchor undoes about three that do not.
LOOSEN, TIGHTEN, LEAST_GRIP = 0.5, 1.25, 0.03


class Anchor:
    """The best fifth of the expert buffer if rewards rank it, and otherwise all of it.

    Attributes:
        rows: Of the expert buffer.
        grip: Falls while the agent's episodes beat the anchor's, and rises again while they do not.
        ends_may_be_goals: Most of its episodes end before the time limit, and nothing shows that to be a failure.
    """

    saved = ("grip", "next_episode", "started_firm", "agent_has_fallen")

    def __init__(self, er_expert: ER, ranked: bool) -> None:
        self.er = er_expert
        self.ranked = ranked
        self.grip = 1.0
        self.next_episode = 0
        self.started_firm = self.agent_has_fallen = False
        self.choose()

    def choose(self) -> None:
        """Call after the expert buffer has changed."""
        er = self.er
        self.rows = filled = er.filled_rows()
        if self.ranked:
            wanted = FILTERED_SHARE * len(filled)
            best = best_episodes(er.scores, wanted)
            self._return = np.mean([er.scores[episode_id].total for episode_id in best])
            # If the whole episodes are too few, most of what was shown is in pieces, which have no rank.
            if sum(er.scores[episode_id].rows for episode_id in best) >= wanted:
                self.rows = np.flatnonzero(np.isin(er.episode_ids, best))
        ends = er.ends[self.rows]
        self._ended_early = float(np.mean(ends[ends != End.NONE] == End.FALL))
        self.ends_may_be_goals = self._ended_early > 0.5 and not (self.ranked and _longer_is_better(er))

    def restored(self) -> None:
        self.choose()

    def compare(self, er_agent: ER) -> None:
        """Moves the grip by the agent's episodes that have ended since the last call."""
        for episode_id in range(self.next_episode, er_agent.next_id):
            if self.ranked and episode_id in er_agent.scores:
                factor = LOOSEN if er_agent.scores[episode_id].total > self._return else TIGHTEN
                self.grip = min(max(self.grip * factor, LEAST_GRIP), 1.0)
                self.agent_has_fallen = self.agent_has_fallen or bool((er_agent.ends == End.FALL).any())
        self.next_episode = er_agent.next_id

    @property
    def hold(self) -> float:
        """The share of `anchor_weight` that applies. It is loosened only where rewards show a better way."""
        if not self.ranked or self.ends_may_be_goals:
            return self.grip
        # Falls are not worth staying close to. The power keeps a few long episodes from tying the policy to them.
        return max((1 - self._ended_early) ** 4 * self.grip, LEAST_HOLD)

    @property
    def trust(self) -> float:
        """The share of `reward_weight` that applies.

        Where the agent can fall and the demonstrations do not, a young critic's advice trips a clone that was sound.
        So there it must earn its weight, by episodes that beat the anchor.
        """
        return LEAST_GRIP / self.grip if self.started_firm and self.agent_has_fallen else 1.0


def _longer_is_better(er: ER) -> bool:
    totals, lengths = np.array(list(er.scores.values())).T
    return bool(totals.std() > 0 and lengths.std() > 0 and np.corrcoef(totals, lengths)[0, 1] > 0.5)
