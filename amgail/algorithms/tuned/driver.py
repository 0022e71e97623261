"""The tuned recipe's schedule: every step is stored, belongs to a whole episode, and is learned from many times."""

import numpy as np

from amgail.algorithms.reward_model import RatingER
from amgail.algorithms.tuned.algorithm import TunedMGAIL
from amgail.algorithms.tuned.batches import Sampler
from amgail.algorithms.tuned.settings import TunedSettings
from amgail.algorithms.tuned.update import Update
from mgail.driver import Driver
from mgail.environment import Environment
from mgail.episode import End
from mgail.mgail import Rollouts
from mgail.types import Array

# The most iterations that pass between updates, once a run has settled.
LONGEST_GAP = 4
HELD_SLOWDOWN = 3


class TunedDriver(Driver):
    saved = (*Driver.saved, "sampler", "next_episode")

    config: TunedSettings
    algorithm: TunedMGAIL

    def __init__(self, algorithm: TunedMGAIL, test_env: Environment) -> None:
        super().__init__(algorithm, test_env)
        self.anchor = algorithm.anchor
        self.sampler = Sampler(algorithm)
        self.update = Update(algorithm)
        self.next_episode = 0

    def train_step(self) -> None:
        config, alg = self.config, self.algorithm
        if self.itr == 0:
            self._prepare()
            return
        diverged = self.env.diverged
        rollouts = self.roll_out()
        if self.env.diverged > diverged:
            rollouts = self._fill(rollouts)
        if self.itr % min(int(self._settling), LONGEST_GAP) == 0:
            # A firmly held policy has little to gain from large steps, and much to lose.
            self._learn(rollouts, config.p_lr / self._settling / (1 + HELD_SLOWDOWN * self._hold))
            alg.follow_policy(config.average_rate / self._settling)
        self._review_episodes()
        if alg.er_expert.refresh(self.itr, alg.er_agent):
            self.anchor.choose()

    def _review_episodes(self) -> None:
        """Shows the anchor and the horizon each episode that has ended since the last call."""
        config, er_agent, anchor = self.config, self.algorithm.er_agent, self.anchor
        for episode_id in filter(er_agent.scores.__contains__, range(self.next_episode, er_agent.next_id)):
            fell = bool((er_agent.ends[er_agent.episode_ids == episode_id] == End.FALL).any())
            anchor.compare(er_agent.scores[episode_id].total, fell)
            settled = self.itr >= config.settle_iters
            if config.reward_weight and settled and anchor.can_fall and not anchor.ends_may_be_goals:
                self.sampler.horizon.adapt(fell)
        self.next_episode = er_agent.next_id

    @property
    def _settling(self) -> float:
        """Grows from 1. It spaces the updates, and divides their size and the anchor's weight."""
        return 1 + self.itr / self.config.settle_iters

    @property
    def _hold(self) -> float:
        return self.anchor.hold if self.config.anchors_policy else 0.0

    def _prepare(self) -> None:
        """Clones, explores a little, and takes `prep_time` updates without new steps."""
        config, alg, er_expert = self.config, self.algorithm, self.algorithm.er_expert
        if isinstance(er_expert, RatingER):
            # The best fifth is not known until some steps have taught the reward model.
            self._clone(er_expert.filled_rows())
            self._fill(self.roll_out())
            er_expert.rate(alg.er_agent)
            self.anchor.choose()
        self.anchor.start(config.anchors_policy)
        self._clone(self.anchor.rows)
        rollouts = self._fill(self.roll_out())
        if config.reward_weight:
            self.sampler.measure_rewards()
        for _ in range(config.prep_time):
            # Untrained networks would wreck a cloned policy, so it waits for them.
            self._learn(rollouts, 0.0 if config.clone_steps else config.p_lr)
        alg.follow_policy(1.0)

    def _fill(self, rollouts: Rollouts) -> Rollouts:
        """Plays on until `fill_steps` are stored, which a dropped episode's are not. Returns the latest rollouts."""
        er_agent = self.algorithm.er_agent
        while len(er_agent.filled_rows()) < min(self.config.fill_steps, er_agent.memory_size):
            rollouts = self.roll_out()
        return rollouts

    def _clone(self, rows: Array) -> None:
        if self.config.clone_steps:
            self.update_stats("cloning", "loss", self.update.cloner.clone(rows, self.config.clone_steps))

    def _learn(self, rollouts: Rollouts, lr: float) -> None:
        anchor_weight = self.config.anchor_weight * self._hold / self._settling
        factors = np.array([lr, anchor_weight, self.anchor.trust], np.float32)
        losses = self.update.run(rollouts, self.sampler.sample(), *factors)
        for module, loss in zip(("forward_model", "discriminator", "policy", "critic"), losses, strict=True):
            self.update_stats(module, "loss", loss)
        self.stats["anchor_weight"] = anchor_weight
