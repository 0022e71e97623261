"""GAIL's networks, how it acts, and what it is rewarded for."""

from typing import Any, NamedTuple

import numpy as np

from amgail.algorithms.gail import absorbing
from amgail.algorithms.gail.baseline import Baseline
from amgail.algorithms.gail.discriminator import RewardDiscriminator
from amgail.algorithms.gail.policy import StochasticPolicy
from amgail.algorithms.gail.settings import GailSettings
from mgail.checkpoint import Keys
from mgail.environment import Environment
from mgail.episode import End, Episode
from mgail.ER import ER
from mgail.imitator import Imitator
from mgail.randomness import stream
from mgail.types import Array


class Steps(NamedTuple):
    """N consecutive steps of the current policy, normalised. I is the size of the policy's input."""

    inputs: Array  # [N, I]
    next_inputs: Array  # [N, I]
    samples: Array  # [N, A], as the policy drew them
    actions: Array  # [N, A], as the simulator got them: within its bounds
    rewards: Array  # [N], the simulator's
    ends: Array  # [N]


class GAIL(Imitator):
    """Learns from the discriminator's reward alone, with no forward model."""

    saved: Keys = (*Imitator.saved, "baseline")
    config: GailSettings
    discriminator: RewardDiscriminator
    policy: StochasticPolicy

    def __init__(self, config: GailSettings, environment: Environment, er_expert: ER) -> None:
        super().__init__(config, environment, er_expert)
        self.baseline = Baseline(self.input_size, self.env.step_limit, config, stream(config.seed, "baseline"))

    def build_discriminator(self, rng: np.random.Generator) -> RewardDiscriminator:
        return RewardDiscriminator(self.env.state_size + self.env.action_size, self.config, rng)

    def build_policy(self, rng: np.random.Generator) -> StochasticPolicy:
        return StochasticPolicy(self.input_size, self.env.action_size, self.env.continuous_actions, self.config, rng)

    @property
    def input_size(self) -> int:
        return self.env.state_size

    def inputs(self, states: Array) -> Array:
        """Returns what the policy and the baseline see of raw states [..., S]."""
        normalized: Array = self.normalization.states(states)
        return normalized

    def simulator_action(self, output: Array) -> Any:
        """Turns the policy's output or sample [A] into a raw action within the bounds, or an index."""
        if not self.env.continuous_actions:
            return output.argmax()
        space: Any = self.env.action_space
        return np.minimum(np.maximum(self.normalization.raw_actions(output), space.low.ravel()), space.high.ravel())

    def store(self, played: Episode) -> None:
        self.er_agent.add(played)

    def rewards(self, steps: Steps) -> Array:
        """Returns what the policy is to maximise [N]. A terminating step also earns its absorbing state's value."""
        absorbed = absorbing.log_odds(self.er_expert, self.er_agent, self.env.step_limit)
        afterwards = self.config.gamma * self.baseline.horizon * self.learned_rewards(steps, absorbed)
        return self.learned_rewards(steps, 0.0) + np.where(steps.ends == End.TERMINATED, afterwards, 0)

    def learned_rewards(self, steps: Steps, log_odds: float) -> Array:
        states = steps.inputs[:, : self.env.state_size]
        rewards: Array = self.discriminator.reward(states, steps.actions, np.array(log_odds, np.float32))
        return rewards
