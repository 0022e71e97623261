"""Upstream's schedule: what is collected and trained in each iteration."""

import logging

import numpy as np

from mgail import checkpoint, common
from mgail.environment import DivergedError, Environment
from mgail.episode import Episode
from mgail.mgail import MGAIL, Rollouts
from mgail.randomness import Draws
from mgail.types import Array

logger = logging.getLogger(__name__)


class Driver:
    """Runs one iteration at a time. `test_env` serves the tests that only measure."""

    saved: checkpoint.Keys = (("", "algorithm"), "test_draws", "discriminator_policy_switch", "stats")

    def __init__(self, algorithm: MGAIL, test_env: Environment) -> None:
        self.algorithm = algorithm
        self.config = algorithm.config
        self.env = algorithm.env
        self.test_env = test_env
        self.test_draws = Draws(self.config.seed, "test_draws")
        self.itr = 0
        self.discriminator_policy_switch = False
        self.stats: dict[str, float] = {}

    def update_stats(self, module: str, attr: str, value: float) -> None:
        common.update_stats(self.stats, module, attr, value)

    def train_forward_model(self) -> None:
        alg, scale = self.algorithm, self.algorithm.normalization
        batch = alg.er_agent.sample(self.config.batch_size)
        loss = alg.forward_model.train(
            scale.states(batch.states), scale.actions(batch.actions), scale.states(batch.next_states)
        )
        self.update_stats("forward_model", "loss", loss)

    def train_discriminator(self) -> None:
        alg, config = self.algorithm, self.config
        agent, expert = alg.er_agent.sample(config.batch_size), alg.er_expert.sample(config.batch_size)
        loss, accuracy = alg.discriminator.train(
            alg.normalization.states(np.concatenate([agent.states, expert.states])),
            alg.normalization.actions(np.concatenate([agent.actions, expert.actions])),
            alg.discriminator_draws.mask((2 * config.batch_size, config.d_size[1]), config.do_keep_prob),
        )
        self.update_stats("discriminator", "loss", loss)
        self.update_stats("discriminator", "accuracy", accuracy)

    def train_policy(self) -> None:
        costs, _ = self.algorithm.train_policy(self.roll_out())
        self.update_stats("policy", "loss", costs.mean())
        self.algorithm.policy.refresh_arrays()

    def roll_out(self) -> Rollouts:
        """Plays one policy update's rollouts in the simulator."""
        alg, quirks = self.algorithm, self.config.quirks
        rollouts = alg.empty_rollouts()
        start = None
        for index in range(self.config.policy_accum_steps):
            # Upstream reads the start state once, and neither resets nor looks again as the simulator moves on.
            if start is None or not quirks:
                start = self.reset() if self.env.get_status() else self.env.get_state()
            elif self.env.get_status() and not self.env.built_in:
                self.reset()  # only Gymnasium's own tasks are known to allow steps after an end
            try:
                self._play_rollout(rollouts, index, start)
            except DivergedError:
                rollouts.taken[index] = False
                rollouts.states[index] = 0
                alg.er_agent.drop_open_episode()
                start = None
            else:
                if not quirks:
                    alg.er_agent.add(self.env.take_steps())
        return rollouts

    def _play_rollout(self, rollouts: Rollouts, index: int, start: Array) -> None:
        alg, env, normalize = self.algorithm, self.env, self.algorithm.normalization.states
        states = rollouts.states[index]
        states[0] = state = normalize(start)
        for t, (mask, noise) in enumerate(zip(rollouts.policy_masks[index], rollouts.noise[index], strict=True), 1):
            states[t] = state = normalize(env.step(alg.action_rollout(state, mask, noise)))
            if env.end:
                break
        rollouts.taken[index, :t] = True

    def reset(self, start_at_zero: bool = True) -> Array:
        """Resets the training simulator: normally, or to a simulator state from the expert buffer if it has one."""
        self.algorithm.er_agent.cut()
        pose = None if start_at_zero else self.algorithm.er_expert.sample_pose()
        return self.env.reset(pose, stale=self.config.quirks)

    def collect_experience(
        self, record: bool = True, n_steps: int | None = None, noise_flag: bool = True, start_at_zero: bool = True
    ) -> Episode:
        """Plays one episode, cut after `n_steps`. One that is not recorded runs apart, and cannot affect learning."""
        alg = self.algorithm
        env, draws = (self.env, alg.policy_draws) if record else (self.test_env, self.test_draws)
        # Upstream's comparison lets two more steps through.
        limit = env.step_limit if n_steps is None else n_steps + 2 * self.config.quirks
        while True:
            state = self.reset(start_at_zero) if record else env.reset()
            try:
                for _ in range(limit):
                    if self.config.render and not noise_flag:
                        env.render()
                    state = env.step(alg.action_test(state, noise_flag, draws))
                    if env.end:
                        break
            except DivergedError:
                continue
            episode = env.take_steps(cut=True)
            if record:
                alg.er_agent.add(episode)
                if not self.config.quirks:
                    env.abandon_episode()
            return episode

    def train_step(self) -> None:
        config, alg = self.config, self.algorithm
        if self.itr == 0:
            while alg.er_agent.current == alg.er_agent.count:
                self.collect_experience(n_steps=config.n_steps_test)
            return

        self.train_forward_model()
        if self.itr < config.prep_time:
            self.train_discriminator()
            return

        if self.discriminator_policy_switch:
            self.train_discriminator()
        else:
            self.train_policy()
        alg.er_expert.refresh(self.itr, alg.er_agent)
        if self.itr % config.collect_experience_interval == 0:
            self.collect_experience(n_steps=config.n_steps_train, start_at_zero=False)
        if self.itr % config.discr_policy_itrvl == 0:
            self.discriminator_policy_switch = not self.discriminator_policy_switch

    def test(self, record: bool = True) -> list[Episode]:
        """With `record`, the episodes run in the training simulator and reach the agent buffer, as upstream's do."""
        episodes = [self.collect_experience(record, noise_flag=False) for _ in range(self.config.n_episodes_test)]
        self.print_info_line([episode.total_reward or 0.0 for episode in episodes])
        return episodes

    def print_info_line(self, returns: list[float]) -> None:
        stats = ", ".join(f"{name} {value:.3g}" for name, value in self.stats.items())
        logger.debug("Iteration %d: return %.1f ± %.1f; %s", self.itr, np.mean(returns), np.std(returns), stats)
