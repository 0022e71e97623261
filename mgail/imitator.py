"""The part of upstream's MGAIL class that needs no forward model."""

import numpy as np

from mgail import common
from mgail.checkpoint import Keys
from mgail.config import ImitatorConfig
from mgail.discriminator import Discriminator
from mgail.environment import Environment
from mgail.ER import ER
from mgail.policy import Policy
from mgail.randomness import Draws, stream
from mgail.types import Array


class Imitator:
    """A policy, a discriminator, and the two buffers."""

    saved: Keys = (
        "discriminator", "policy", "er_agent", "er_expert", "normalization", "policy_draws", "discriminator_draws"
    )  # fmt: skip

    def __init__(self, config: ImitatorConfig, environment: Environment, er_expert: ER) -> None:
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

    def draw_noise(self, draws: Draws, *shape: int) -> Array:
        draw = draws.normal if self.env.continuous_actions else draws.uniform
        return draw((*shape, self.env.action_size))
