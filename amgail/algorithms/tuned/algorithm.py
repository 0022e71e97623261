"""MGAIL with the tuned recipe's networks, bounded actions and an averaged policy."""

from typing import Any

import numpy as np

from amgail import ER as adaptive
from amgail.algorithms.networks import SmoothDiscriminator
from amgail.algorithms.tuned.anchor import Anchor
from amgail.algorithms.tuned.critic import Critic
from amgail.algorithms.tuned.networks import DifferenceModel, SpreadPolicy
from amgail.algorithms.tuned.settings import TunedSettings
from mgail import common
from mgail.environment import Environment
from mgail.ER import ER
from mgail.mgail import MGAIL
from mgail.randomness import stream
from mgail.stack import tf
from mgail.types import Array, Tensor, Weights

# In units of a state's deviation. It keeps the model's targets finite where the demonstrations never move.
LEAST_STEP_SIZE = 0.01
# A range this many times the demonstrations' deviation says nothing about the size of a sensible action.
_NO_REAL_BOUND = 100


class TunedMGAIL(MGAIL):
    """Tests and saves `average`, a running average of the policy's weights."""

    saved = (*MGAIL.saved, "average", "critic", "anchor")

    config: TunedSettings
    discriminator: SmoothDiscriminator
    policy: SpreadPolicy

    def __init__(self, settings: TunedSettings, environment: Environment, er_expert: ER) -> None:
        super().__init__(settings, environment, er_expert)
        self.average = self.policy.flat.copy()
        self.average_weights = self.policy.unpack(self.average)
        self.critic = Critic(self.env.state_size + self.env.action_size, settings, stream(settings.seed, "critic"))
        self.anchor = Anchor(er_expert, ranked=isinstance(er_expert, adaptive.ER))
        # The discriminator's score is positive, so a critic of it would pay the policy to stay away from a goal.
        imitates = settings.policy_al_w > 0 and not self.anchor.ends_may_be_goals
        self.critic_weight = settings.reward_weight or settings.imitation_weight * imitates
        self.learns_spread = settings.learn_spread and self.env.continuous_actions
        if self.env.continuous_actions:
            space: Any = self.env.action_space
            self._low, self._high = (bound.ravel().astype(np.float32) for bound in (space.low, space.high))
            half_range = self._high / 2 - self._low / 2
            bounded = half_range < _NO_REAL_BOUND * self.normalization.actions_std
            self.sigma = settings.action_noise * np.where(bounded, half_range, self.normalization.actions_std)

    def build_forward_model(self, rng: np.random.Generator) -> DifferenceModel:
        er = self.er_expert
        changes = (er.states[er.has_state] - er.prestates[er.has_state]) / self.normalization.states_std
        return DifferenceModel(np.maximum(changes.std(axis=0), LEAST_STEP_SIZE), self.env.action_size, self.config, rng)

    def build_discriminator(self, rng: np.random.Generator) -> SmoothDiscriminator:
        return SmoothDiscriminator(self.env.state_size + self.env.action_size, self.config, rng)

    def build_policy(self, rng: np.random.Generator) -> SpreadPolicy:
        return SpreadPolicy(self.env.state_size, self.env.action_size, self.config, rng)

    def follow_policy(self, rate: float) -> None:
        """Call after an update. Moves the average that share of the way to the new weights."""
        self.policy.refresh_arrays()
        self.average += rate * (self.policy.flat - self.average)

    def action_rollout(self, state: Array, mask: Array, noise: Array) -> Any:
        if self.learns_spread:
            noise = noise * np.exp(self.policy.log_spread(self.policy.arrays, state))
        return self._bounded(super().action_rollout(state, mask, noise))

    def _bounded(self, action: Any) -> Any:
        return np.minimum(np.maximum(action, self._low), self._high) if self.env.continuous_actions else action

    def sample_action(self, weights: Weights, state: Tensor, mask: Tensor, noise: Tensor) -> Tensor:
        """Has the value of the action that the simulator gets: clipped, or one-hot with the soft sample's gradient."""
        if self.learns_spread:
            noise = noise * tf.exp(self.policy.log_spread(weights, state))
        action = super().sample_action(weights, state, mask, noise)
        if self.env.continuous_actions:
            return self.clip(action)
        return common.re_parametrization(tf.one_hot(tf.argmax(action, axis=-1), self.env.action_size), action)[0]

    def clip(self, action: Tensor) -> Tensor:
        """Bounds a normalised action."""
        return tf.clip_by_value(action, self.normalization.actions(self._low), self.normalization.actions(self._high))
