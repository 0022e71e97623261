"""The tuned recipe's schedule: every step is stored, belongs to a whole episode, and is learned from many times."""

import numpy as np

from amgail.reward_model import RatingER
from amgail.settings import Settings
from amgail.tuned.algorithm import TunedMGAIL
from amgail.tuned.anchor import Anchor
from amgail.tuned.batches import Sampler
from amgail.tuned.update import Update
from mgail.driver import Driver
from mgail.environment import Environment
from mgail.ER import NO_EPISODE
from mgail.mgail import Rollouts
from mgail.types import Array

# The most iterations that pass between updates, once a run has settled.
LONGEST_GAP = 4
HELD_SLOWDOWN = 3


class TunedDriver(Driver):
    saved = (*Driver.saved, "anchor", "sampler")

    config: Settings
    algorithm: TunedMGAIL

    def __init__(self, algorithm: TunedMGAIL, test_env: Environment) -> None:
        super().__init__(algorithm, test_env)
        self.anchor = Anchor(algorithm.er_expert, ranked=self.config.algorithm == "amgail")
        self.sampler = Sampler(algorithm, demos_rated=not isinstance(algorithm.er_expert, RatingER))
        self.update = Update(algorithm)

    @property
    def stores_tests(self) -> bool:
        return False

    def train_step(self) -> None:
        config, alg = self.config, self.algorithm
        if self.itr == 0:
            self._prepare()
            return
        rollouts = self.roll_out()
        if self.itr % min(int(self._settling), LONGEST_GAP) == 0:
            # A firmly held policy has little to gain from large steps, and much to lose.
            self._learn(rollouts, config.p_lr / self._settling / (1 + HELD_SLOWDOWN * self._hold))
            alg.follow_policy(config.average_rate / self._settling)
        self.anchor.compare(alg.er_agent)
        if alg.er_expert.refresh(self.itr, alg.er_agent):
            self.anchor.choose()

    @property
    def _settling(self) -> float:
        """Grows from 1. It spaces the updates, and divides their size and the anchor's weight."""
        return 1 + self.itr / self.config.settle_iters

    @property
    def _hold(self) -> float:
        return self.anchor.hold if self.config.clone_steps and self.config.anchor_weight else 0.0

    def _prepare(self) -> None:
        """Clones, explores a little, and takes `prep_time` updates without new steps."""
        config, alg, er_expert = self.config, self.algorithm, self.algorithm.er_expert
        unrated = isinstance(er_expert, RatingER)
        self._clone(np.flatnonzero(er_expert.episode_ids != NO_EPISODE) if unrated else self.anchor.rows)
        rollouts = self.roll_out()
        while self.env.steps < config.fill_steps:
            rollouts = self.roll_out()
        if isinstance(er_expert, RatingER):
            er_expert.rate(alg.er_agent)
            self.anchor.choose()
            self._clone(self.anchor.rows)
        if config.reward_weight:
            self.sampler.measure_rewards()
        for _ in range(config.prep_time):
            # Untrained networks would wreck a cloned policy, so it waits for them.
            self._learn(rollouts, 0.0 if config.clone_steps else config.p_lr)
        alg.follow_policy(1.0)

    def _clone(self, rows: Array) -> None:
        if self.config.clone_steps:
            self.update_stats("cloning", "loss", self.update.cloner.clone(rows, self.config.clone_steps))

    def _learn(self, rollouts: Rollouts, lr: float) -> None:
        anchor_weight = self.config.anchor_weight * self._hold / self._settling
        batches = self.sampler.sample(self.anchor.rows)
        losses = self.update.run(rollouts, batches, np.float32(lr), np.float32(anchor_weight))
        for module, loss in zip(("forward_model", "discriminator", "policy", "critic"), losses, strict=True):
            self.update_stats(module, "loss", loss)
        self.stats["anchor_weight"] = anchor_weight

    def restored(self) -> None:
        self.anchor.choose()
