"""AMGAIL's expert buffer, which overwrites its worst episodes with the agent's better ones."""

import math

import numpy as np

from mgail import ER as base
from mgail.episode import Episode


class ER(base.ER):
    """Ranks whole episodes by score, success and return. Partial demonstrations have no rank, and are never replaced.

    Attributes:
        tried: Ids of the agent's episodes that have been considered for promotion, which happens only once.
        user_scores: By id, the user's own score of a demonstration. It is never compared with a return.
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
        self.user_scores: dict[int, float] = {}

    def add(self, steps: Episode) -> None:
        if steps.score is not None:
            self.user_scores[self.next_id] = steps.score
        super().add(steps)

    def promotes_at(self, itr: int) -> bool:
        return self.replace_expert_interval > 0 and itr % self.replace_expert_interval == 0

    def refresh(self, itr: int, er_agent: base.ER) -> bool:
        return self.promotes_at(itr) and self.promote(er_agent)

    def promote(self, er_agent: base.ER) -> bool:
        """Inserts the best untried agent episode that can replace worse ones, if there is one."""
        self.tried = [episode_id for episode_id in self.tried if episode_id in er_agent.scores]
        for episode_id in self.candidates(er_agent):
            self.tried.append(episode_id)
            if self.insert(er_agent.get_episode(episode_id)):
                return True
        return False

    def candidates(self, er_agent: base.ER) -> list[int]:
        """Returns the ids of the agent's untried episodes that beat one here, best first."""
        tried, played = set(self.tried), er_agent.scores
        outcomes = {score.success for score in played.values()}
        lowest = {success: min(self._bars(success).values(), default=math.inf) for success in outcomes}
        found = [each for each, score in played.items() if score.total > lowest[score.success] and each not in tried]
        return sorted(found, key=lambda each: (not played[each].success, -played[each].total))

    def returns_to_beat(self) -> dict[int, float]:
        return {episode_id: score.total for episode_id, score in self.scores.items()}

    def _bars(self, success: bool | None) -> dict[int, float]:
        """A success beats a failure whatever their returns, and a failure never beats a success."""
        bars = self.returns_to_beat()
        if success is not None:
            opposite = [each for each, score in self.scores.items() if score.success == (not success)]
            bars |= dict.fromkeys(opposite, -math.inf if success else math.inf)
        return bars

    def ranked(self) -> list[int]:
        """Returns the whole episodes' ids, worst first, and oldest first among equals."""

        def worth(episode_id: int) -> tuple[float, bool, float]:
            score = self.scores[episode_id]
            return self.user_scores.get(episode_id, math.inf), score.success is not False, score.total

        return sorted(self.scores, key=worth)

    def insert(self, episode: Episode) -> bool:
        """Makes room by removing the worst episodes, but only those that the new one beats."""
        total, needed = episode.total_reward or 0.0, len(episode.actions)
        free = int(np.count_nonzero(self.episode_ids == base.NO_EPISODE))
        bars, losers = self._bars(episode.success), []
        for episode_id in self.ranked():
            if free < needed and total > bars[episode_id]:
                losers.append(episode_id)
                free += self.scores[episode_id].rows
        if free < needed:
            return False
        self.remove(*losers)
        self._write(np.flatnonzero(self.episode_ids == base.NO_EPISODE)[:needed], episode)
        self.promotions += 1
        return True
