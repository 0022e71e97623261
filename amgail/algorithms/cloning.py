"""Behaviour cloning: the `bc` and `filtered_bc` baselines, and the tuned recipe's start and anchor."""

import numpy as np

from amgail.settings import Settings
from mgail.driver import Driver
from mgail.mgail import MGAIL
from mgail.stack import compiled, for_each, tf, tfp
from mgail.types import Array, Tensor, Weights

BATCH_SIZE = 256
FIRST_LR = 3e-3
UPDATES_PER_CALL = 50


class Cloner:
    """Fits an algorithm's policy to rows of its expert buffer."""

    def __init__(self, algorithm: MGAIL) -> None:
        self.algorithm = algorithm

    def loss(self, weights: Weights, states: Tensor, actions: Tensor) -> Tensor:
        """Mean squared error in normalised actions, or the cross-entropy of one-hot ones."""
        output = self.algorithm.policy.forward(weights, states)
        if self.algorithm.env.continuous_actions:
            return tf.reduce_mean(tf.square(output - actions))
        return -tf.reduce_mean(tfp.distributions.OneHotCategorical(logits=output, dtype=tf.float32).log_prob(actions))

    def clone(self, rows: Array, steps: int) -> float:
        """Takes `steps` updates at a rate that falls to zero, and returns the last loss."""
        alg, er = self.algorithm, self.algorithm.er_expert
        rates = np.linspace(FIRST_LR, 0, steps, endpoint=False, dtype=np.float32)
        # Every call has one shape, so the last is padded with updates of rate zero.
        for call_rates in np.pad(rates, (0, -steps % UPDATES_PER_CALL)).reshape(-1, UPDATES_PER_CALL):
            drawn = er.rng.choice(rows, (UPDATES_PER_CALL, BATCH_SIZE))
            states, actions = alg.normalization.pairs(er, drawn)
            loss = self._update(states, actions, call_rates)
        alg.policy.refresh_arrays()
        return float(loss)

    @compiled
    def _update(self, states: Tensor, actions: Tensor, rates: Tensor) -> Tensor:
        def update(states: Tensor, actions: Tensor, rate: Tensor) -> Tensor:
            return self.algorithm.policy.backward(lambda weights: self.loss(weights, states, actions), rate)

        return for_each(update, states, actions, rates)


class CloningDriver(Driver):
    """Clones in iteration 0. No simulator step reaches learning."""

    config: Settings

    def train_step(self) -> None:
        rows = self.algorithm.er_expert.filled_rows()
        self.update_stats("policy", "loss", Cloner(self.algorithm).clone(rows, self.config.clone_steps))

    @property
    def stores_tests(self) -> bool:
        return False
