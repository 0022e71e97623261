"""AMGAIL's expert buffer, which overwrites its worst episodes with the agent's better ones."""

import math

import numpy as np

from mgail import ER as base
from mgail.episode import Episode


class ER(base.ER):
    """Ranks whole episodes by total reward. Cut pieces of demonstrations have no rank, and stay.

    Attributes:
        tried: Ids of the agent's episodes that have had their one chance.
    """

    saved = (*base.ER.saved, "promotions", "tried")

    def __init__(
        self,
        memory_size: int,
        state_dim: int,
        action_dim: int,
        pose_dim: int,
        rng: np.random.Generator,
        replace_expert_interval: int = 15,
    ) -> None:
        super().__init__(memory_size, state_dim, action_dim, pose_dim, rng)
        self.replace_expert_interval = replace_expert_interval
        self.promotions = 0
        self.tried: list[int] = []

    def refresh(self, itr: int, er_agent: base.ER) -> bool:
        interval = self.replace_expert_interval
        return interval > 0 and itr % interval == 0 and self.promote(er_agent)

    def promote(self, er_agent: base.ER) -> bool:
        """Writes in the best untried agent episode that earns a place, if there is one."""
        self.tried = [episode_id for episode_id in self.tried if episode_id in er_agent.scores]
        tried = set(self.tried)
        worst = min((score.total for score in self.scores.values()), default=math.inf)
        candidates = [each for each, score in er_agent.scores.items() if score.total > worst and each not in tried]
        for episode_id in sorted(candidates, key=lambda each: -er_agent.scores[each].total):
            self.tried.append(episode_id)
            if self.insert(er_agent.get_episode(episode_id)):
                return True
        return False

    def ranked(self) -> list[int]:
        """Returns the whole episodes' ids, worst first, and oldest first among equals."""
        return sorted(self.scores, key=lambda episode_id: self.scores[episode_id].total)

    def insert(self, episode: Episode) -> bool:
        """Makes room from the worst end, unless that would cost an episode at least as good."""
        total, needed = episode.total_reward or 0.0, len(episode.actions)
        free = int(np.count_nonzero(self.episode_ids == base.NO_EPISODE))
        losers = []
        for episode_id in self.ranked():
            if free >= needed or self.scores[episode_id].total >= total:
                break
            losers.append(episode_id)
            free += self.scores[episode_id].rows
        if free < needed:
            return False
        self.remove(*losers)
        self._write(np.flatnonzero(self.episode_ids == base.NO_EPISODE)[:needed], episode)
        self.promotions += 1
        return True
