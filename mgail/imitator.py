"""The part of upstream's MGAIL class that needs no forward model."""

import functools
from typing import Any

import numpy as np

from mgail import common
from mgail.config import Config
from mgail.discriminator import Discriminator
from mgail.environment import Environment
from mgail.ER import ER
from mgail.policy import Policy
from mgail.randomness import Draws, stream
from mgail.types import Array, Weights


class Imitator:
    """A policy, a discriminator, the two buffers, and acting outside rollouts."""

    saved: tuple[str, ...] = (
        "discriminator", "policy", "er_agent", "er_expert", "normalization", "policy_draws", "discriminator_draws"
    )  # fmt: skip

    def __init__(self, config: Config, environment: Environment, er_expert: ER) -> None:
        self.config = config
        self.env = env = environment
        self.er_expert = er_expert
        self.er_agent = ER(
            config.er_agent_size, env.state_size, env.action_size, env.pose_size, stream(config.seed, "er_agent")
        )
        self.normalization = common.set_er_stats(er_expert, env.continuous_actions)
        self.policy_draws = Draws(config.seed, "policy_draws")
        self.discriminator_draws = Draws(config.seed, "discriminator_draws")
        self.discriminator = self.build_discriminator(stream(config.seed, "discriminator"))
        self.policy = self.build_policy(stream(config.seed, "policy"))

    def build_discriminator(self, rng: np.random.Generator) -> Discriminator:
        return Discriminator(self.env.state_size + self.env.action_size, self.config, rng)

    def build_policy(self, rng: np.random.Generator) -> Policy:
        return Policy(self.env.state_size, self.env.action_size, self.config, rng)

    @functools.cached_property
    def sigma(self) -> Array:
        """The exploring noise's deviation, in raw units."""
        return self.normalization.actions_std / self.config.noise_intensity

    @property
    def tested_weights(self) -> Weights:
        """The policy as it stands, for tests and for saving."""
        return self.policy.arrays

    def draw_noise(self, draws: Draws, *shape: int) -> Array:
        draw = draws.normal if self.env.continuous_actions else draws.uniform
        return draw((*shape, self.env.action_size))

    def action_test(self, state: Array, noise_flag: bool, draws: Draws) -> Any:
        """Returns the simulator's action for a raw state [S], outside rollouts."""
        mask = draws.mask(self.config.p_size[1:], self.config.do_keep_prob) if noise_flag else None
        weights = self.policy.arrays if noise_flag else self.tested_weights
        output = self.policy.forward(weights, self.normalization.states(state), mask)
        if not self.env.continuous_actions:
            return common.gumbel_softmax(output, self.draw_noise(draws))
        action = self.normalization.raw_actions(output)
        return action + self.sigma * self.draw_noise(draws) if noise_flag else action
