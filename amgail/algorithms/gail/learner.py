"""GAIL's schedule: play a batch of steps, then train the discriminator, the baseline and the policy."""

import math

import numpy as np

from amgail.algorithms import buffers, warm_start
from amgail.algorithms.gail.baseline import estimate_advantages
from amgail.algorithms.gail.gail import GAIL, Steps
from amgail.algorithms.gail.settings import GailSettings
from amgail.algorithms.interface import Learner, Metrics, Setup
from amgail.policies.policy import Policy
from mgail.common import update_stats
from mgail.environment import DivergedError
from mgail.episode import End
from mgail.ER import ER
from mgail.types import Array


class GailLearner(Learner):
    """An episode runs on from one iteration into the next, so that each has the same number of steps."""

    saved = (("", "networks"), "stats")
    networks_class: type[GAIL] = GAIL

    def __init__(self, setup: Setup, settings: GailSettings) -> None:
        buffers.refuse_single_steps(setup)
        self.config = settings = warm_start.sized_for(setup.init_policy, settings)
        self.env = setup.env
        self.networks = self.networks_class(settings, setup.env, buffers.expert_buffer(setup, settings.seed))
        warm_start.start_from(setup.init_policy, self.networks)
        self.stats: dict[str, float] = {}

    def train_step(self, iteration: int) -> None:
        steps = self.collect_steps()
        self.train_discriminator()
        self.improve_policy(steps)

    def policy(self) -> Policy:
        return Policy.of(self.networks.policy.arrays, self.networks.normalization, self.env)

    def metrics(self) -> Metrics:
        return buffers.metrics_of(self.stats, self.networks.er_expert)

    def reset(self) -> Array:
        self.networks.er_agent.cut()
        return self.env.reset()

    def collect_steps(self) -> Steps:
        parts, missing = [], self.config.steps_per_iteration
        while missing:
            try:
                parts.append(self.play(missing))
                missing -= len(parts[-1].ends)
            except DivergedError:
                self.networks.er_agent.drop_open_episode()
        return Steps(*map(np.concatenate, zip(*parts, strict=True)))

    def play(self, limit: int) -> Steps:
        """Plays and stores at most `limit` steps of the current episode, or of a new one if that has ended."""
        alg, env = self.networks, self.env
        state = self.reset() if env.get_status() else env.get_state()
        samples: list[Array] = []
        while len(samples) < limit and not env.end:
            samples.append(alg.policy.sample(alg.inputs(state), alg.draw_noise(alg.policy_draws)))
            state = env.step(alg.simulator_action(samples[-1]))
        played = env.take_steps()
        alg.store(played)
        inputs = alg.inputs(played.observations)
        return Steps(
            inputs=inputs[:-1],
            next_inputs=inputs[1:],
            samples=np.array(samples),
            actions=alg.normalization.actions(played.actions),
            rewards=np.asarray(played.rewards),
            ends=np.array([End.NONE] * (len(samples) - 1) + [played.end]),
        )

    def sample_pairs(self, er: ER) -> tuple[Array, Array, Array]:
        """Draws an iteration's batches: row numbers [U, B], and their normalised states and actions."""
        updates, scale = self.config.gail_d_updates, self.networks.normalization
        rows = er.sample_rows(updates * self.config.batch_size).reshape(updates, -1)
        return rows, *scale.pairs(er, rows)

    def train_discriminator(self) -> None:
        alg = self.networks
        rows, agent_states, agent_actions = self.sample_pairs(alg.er_agent)
        _, expert_states, expert_actions = self.sample_pairs(alg.er_expert)
        loss = alg.discriminator.fit(
            np.concatenate([agent_states, expert_states], axis=1),
            np.concatenate([agent_actions, expert_actions], axis=1),
            alg.discriminator_draws.uniform((*rows.shape, 1)),
        )
        update_stats(self.stats, "discriminator", "loss", loss)

    def improve_policy(self, steps: Steps) -> None:
        alg, config = self.networks, self.config
        rewards = alg.rewards(steps)
        values, next_values = alg.baseline.predict(steps.inputs), alg.baseline.predict(steps.next_inputs)
        advantages = estimate_advantages(rewards, values, next_values, steps.ends, config.gamma, config.gae_lambda)
        batches = self.shuffled_batches()
        update_stats(self.stats, "policy", "reward", rewards.mean())
        update_stats(self.stats, "baseline", "loss", alg.baseline.fit(steps.inputs, values + advantages, batches))
        standardized = (advantages - advantages.mean()) / (advantages.std() or 1)
        update_stats(
            self.stats, "policy", "loss", alg.policy.improve(steps.inputs, steps.samples, standardized, batches)
        )
        alg.policy.refresh_arrays()

    def shuffled_batches(self) -> Array:
        """Returns row numbers [U, B] that pass `ppo_epochs` times over the steps. Repeats fill the last batch."""
        config, rng = self.config, self.networks.policy_draws.rng
        rows = np.concatenate([rng.permutation(config.steps_per_iteration) for _ in range(config.ppo_epochs)])
        return np.resize(rows, (math.ceil(len(rows) / config.batch_size), config.batch_size))
