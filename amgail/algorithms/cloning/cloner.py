"""The cloning loss, and its updates."""

import numpy as np

from mgail.common import Normalization
from mgail.ER import ER
from mgail.policy import Policy
from mgail.stack import compiled, for_each, tf, tfp
from mgail.types import Array, Tensor, Weights

BATCH_SIZE = 256
FIRST_LR = 3e-3
UPDATES_PER_CALL = 50


class Cloner:
    """Fits a policy to rows of an expert buffer."""

    def __init__(self, policy: Policy, er_expert: ER, normalization: Normalization, continuous: bool) -> None:
        self.policy = policy
        self.er_expert = er_expert
        self.normalization = normalization
        self.continuous = continuous

    def loss(self, weights: Weights, states: Tensor, actions: Tensor) -> Tensor:
        """Mean squared error in normalised actions, or the cross-entropy of one-hot ones."""
        output = self.policy.forward(weights, states)
        if self.continuous:
            return tf.reduce_mean(tf.square(output - actions))
        return -tf.reduce_mean(tfp.distributions.OneHotCategorical(logits=output, dtype=tf.float32).log_prob(actions))

    def clone(self, rows: Array, steps: int) -> float:
        """Takes `steps` updates at a rate that falls to zero, and returns the last loss."""
        rates = np.linspace(FIRST_LR, 0, steps, endpoint=False, dtype=np.float32)
        # Every call has one shape, so the last is padded with updates of rate zero.
        for call_rates in np.pad(rates, (0, -steps % UPDATES_PER_CALL)).reshape(-1, UPDATES_PER_CALL):
            drawn = self.er_expert.rng.choice(rows, (UPDATES_PER_CALL, BATCH_SIZE))
            states, actions = self.normalization.pairs(self.er_expert, drawn)
            loss = self._update(states, actions, call_rates)
        self.policy.refresh_arrays()
        return float(loss)

    @compiled
    def _update(self, states: Tensor, actions: Tensor, rates: Tensor) -> Tensor:
        def update(states: Tensor, actions: Tensor, rate: Tensor) -> Tensor:
            return self.policy.backward(lambda weights: self.loss(weights, states, actions), rate)

        return for_each(update, states, actions, rates)
