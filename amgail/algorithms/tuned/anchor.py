"""Which demonstrations the policy is held to, and how firmly."""

import numpy as np

from amgail.algorithms.selection import FILTERED_SHARE
from amgail.demos.ranking import best_episodes
from mgail.episode import End
from mgail.ER import ER
from mgail.types import Array

# What is left of the hold when every anchor episode ends in a fall.
LEAST_HOLD = 0.001
# One episode that beats the anchor undoes about three that do not.
LOOSEN, TIGHTEN, LEAST_GRIP = 0.5, 1.25, 0.03
# An episode within this share of the best ones' mean return counts as equally good.
AS_GOOD = 0.05


class Anchor:
    """The best fifth of the expert buffer if rewards rank it, and otherwise all of it.

    Attributes:
        rows: Of the expert buffer.
        grip: Falls while the agent's episodes beat the anchor's, and rises again while they do not.
        started_firm: The hold was whole when the policy was cloned.
        can_fall: A demonstration, or an episode of the agent's, has ended before the time limit.
        ends_may_be_goals: Most of its episodes end before the time limit, and nothing shows that to be a failure.
    """

    saved = ("grip", "started_firm", "can_fall")

    def __init__(self, er_expert: ER, ranked: bool) -> None:
        self.er = er_expert
        self.ranked = ranked
        self.grip = 1.0
        self.started_firm = False
        self.can_fall = bool((er_expert.ends == End.FALL).any())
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
        if self.ranked and self._guards_a_clone and not self.ends_may_be_goals:
            self.rows = np.union1d(self.rows, self._as_good_rows())

    def _as_good_rows(self) -> Array:
        """A clone of a few episodes falls more often than one of many, so it gets every upright one near the best."""
        er, least = self.er, self._return - AS_GOOD * abs(self._return)
        upright = er.scores.keys() & er.episode_ids[er.ends == End.TIME_LIMIT].tolist()
        return np.flatnonzero(np.isin(er.episode_ids, [each for each in upright if er.scores[each].total >= least]))

    def start(self, holds: bool) -> None:
        """Call before cloning, with whether the policy will be held to the anchor at all."""
        self.started_firm = holds and self.hold == 1
        self.choose()

    def restored(self) -> None:
        self.choose()

    def compare(self, total_reward: float, fell: bool) -> None:
        """Call with each episode of the agent's."""
        if self.ranked:
            self.grip = min(max(self.grip * (LOOSEN if total_reward > self._return else TIGHTEN), LEAST_GRIP), 1.0)
        if fell and not self.can_fall:
            self.can_fall = True
            self.choose()

    @property
    def _guards_a_clone(self) -> bool:
        return self.started_firm and self.can_fall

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

        Where the agent can fall and the anchor's episodes do not, a young critic's advice trips a clone that was sound.
        So there it must earn its weight, by episodes that beat the anchor.
        """
        return LEAST_GRIP / self.grip if self._guards_a_clone else 1.0


def _longer_is_better(er: ER) -> bool:
    totals, lengths = np.array([score[:2] for score in er.scores.values()]).T
    return bool(totals.std() > 0 and lengths.std() > 0 and np.corrcoef(totals, lengths)[0, 1] > 0.5)
