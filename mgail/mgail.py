"""The multi-step policy gradient: from the discriminator, back through the forward model."""

import functools
from typing import Any, NamedTuple

import numpy as np

from mgail import common
from mgail.checkpoint import Keys
from mgail.config import Config
from mgail.discriminator import EXPERT
from mgail.environment import Environment
from mgail.ER import ER
from mgail.forward_model import ForwardModel
from mgail.imitator import Imitator
from mgail.randomness import Draws, stream
from mgail.stack import compiled, tf, tfp
from mgail.types import Array, Tensor, Weights


class Rollouts(NamedTuple):
    """R rollouts, padded to T steps with finite values, and the draws that were used in them."""

    states: Array  # [R, T + 1, S], normalised
    taken: Array  # [R, T], whether the step happened
    noise: Array  # [R, T, A], unit normal, or uniform for discrete actions
    policy_masks: Array  # [R, T, p_size[1]]
    discriminator_masks: Array  # [R, T, d_size[1]]


class MGAIL(Imitator):
    """Acts in NumPy, then differentiates the recorded rollouts in one compiled pass."""

    saved: Keys = (*Imitator.saved, "forward_model")
    config: Config

    def __init__(self, config: Config, environment: Environment, er_expert: ER) -> None:
        super().__init__(config, environment, er_expert)
        self.forward_model = self.build_forward_model(stream(config.seed, "forward_model"))

    def build_forward_model(self, rng: np.random.Generator) -> ForwardModel:
        return ForwardModel(self.env.state_size, self.env.action_size, self.config.fm_size, self.config.fm_lr, rng)

    @functools.cached_property
    def sigma(self) -> Array:
        """The exploring noise's deviation, in raw units."""
        return self.normalization.actions_std / self.config.noise_intensity

    @functools.cached_property
    def rollout_sigma(self) -> Array:
        """The noise's deviation on normalised actions. Upstream leaves it in raw units."""
        return self.sigma if self.config.quirks else self.sigma / self.normalization.actions_std

    def action_test(self, state: Array, noise_flag: bool, draws: Draws) -> Any:
        """Returns the simulator's action for a raw state [S], outside rollouts."""
        mask = draws.mask(self.config.p_size[1:], self.config.do_keep_prob) if noise_flag else None
        output = self.policy.forward(self.policy.arrays, self.normalization.states(state), mask)
        if not self.env.continuous_actions:
            return common.gumbel_softmax(output, self.draw_noise(draws))
        action = self.normalization.raw_actions(output)
        return action + self.sigma * self.draw_noise(draws) if noise_flag else action

    def action_rollout(self, state: Array, mask: Array, noise: Array) -> Any:
        """Returns the simulator's action for a normalised state [S]: `sample_action`'s value, in NumPy."""
        output = self.policy.forward(self.policy.arrays, state, mask)
        if not self.env.continuous_actions:
            return common.gumbel_softmax(output, noise)
        return self.normalization.raw_actions(output + self.rollout_sigma * noise)

    def sample_action(self, weights: Weights, state: Tensor, mask: Tensor, noise: Tensor) -> Tensor:
        """Turns logged noise into the normalised action, or the soft sample, differentiably."""
        output = self.policy.forward(weights, state, mask)
        if not self.env.continuous_actions:
            return common.gumbel_softmax_sample(output, noise, self.config.temp)
        return tfp.bijectors.Shift(output)(tfp.bijectors.Scale(self.rollout_sigma)(noise))

    def empty_rollouts(self) -> Rollouts:
        """Draws for one policy update, with the states still to be filled in."""
        config = self.config
        shape = config.policy_accum_steps, config.n_steps_train
        return Rollouts(
            states=np.zeros((shape[0], shape[1] + 1, self.env.state_size), np.float32),
            taken=np.zeros(shape, bool),
            noise=self.draw_noise(self.policy_draws, *shape),
            policy_masks=self.policy_draws.mask((*shape, config.p_size[1]), config.do_keep_prob),
            discriminator_masks=self.discriminator_draws.mask((*shape, config.d_size[1]), config.do_keep_prob),
        )

    def policy_loop(self, weights: Weights, rollouts: Rollouts) -> Tensor:
        """Returns each rollout's discounted adversarial cost [R], as a function of the policy's weights."""
        model_weights, held_weights = self.forward_model.unpack(), self.policy.unpack()
        # An action depends on the weights directly, and through its state. The states' values are known, so the
        # direct part of all steps is one pass, and only the other part needs the loop.
        direct = self.sample_action(weights, rollouts.states[:, :-1], rollouts.policy_masks, rollouts.noise)
        direct = tf.unstack(direct - tf.stop_gradient(direct), axis=1)
        state = rollouts.states[:, 0]
        states, actions, errors = [], [], []
        for t in range(rollouts.taken.shape[1]):
            action = self.sample_action(held_weights, state, rollouts.policy_masks[:, t], rollouts.noise[:, t])
            action += direct[t]
            states.append(state)
            actions.append(action)
            predicted = self.forward_model.forward(model_weights, state, action)
            state, gap = common.re_parametrization(state_e=rollouts.states[:, t + 1], state_a=predicted)
            errors.append(tf.reduce_mean(tf.abs(gap), axis=-1))

        logits = self.discriminator.forward(
            self.discriminator.unpack(), tf.stack(states, 1), tf.stack(actions, 1), rollouts.discriminator_masks
        )
        counted = self.policy_stop_condition(rollouts.taken, tf.stack(errors, 1))
        discounts = self.config.gamma ** np.arange(len(states), dtype=np.float32)
        return tf.reduce_sum(tf.where(counted, discounts * self.al_loss(logits), 0.0), axis=1)

    def policy_stop_condition(self, taken: Tensor, errors: Tensor) -> Tensor:
        """Which steps [R, T] count: those taken while the model's summed error was still under the limit."""
        return taken & (tf.cumsum(errors, axis=1, exclusive=True) < self.config.total_trans_err_allowed)

    def al_loss(self, logits: Tensor) -> Tensor:
        """The weighted cross-entropy of the discriminator's logits [..., 2] against "expert"."""
        return -self.config.policy_al_w * tf.nn.log_softmax(logits)[..., EXPERT]

    @compiled
    def train_policy(self, rollouts: Rollouts) -> tuple[Tensor, Tensor]:
        return self.policy.train(lambda weights: self.policy_loop(weights, rollouts), self.config.policy_accum_steps)
