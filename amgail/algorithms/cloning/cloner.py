"""Behaviour cloning: the `bc` and `filtered_bc` baselines, and the tuned recipe's start."""

import numpy as np

from amgail.algorithms.cloning.actor import Actor, cloning_loss
from amgail.algorithms.cloning.examples import WIDE, Pool, blurred, examples, travels
from amgail.algorithms.cloning.measures import Measures
from amgail.algorithms.cloning.memory import Memory
from amgail.algorithms.cloning.progress import Progress
from amgail.algorithms.cloning.settings import ClonerSettings
from amgail.algorithms.cloning.start import untrained_policy
from amgail.policies.policy import Policy
from mgail.environment import Environment
from mgail.randomness import stream
from mgail.stack import compiled, for_each, tf
from mgail.types import Array, Tensor, Weights

BATCH_SIZE = 256
FIRST_LR, FINE_TUNING_LR = 3e-3, 5e-4
WARM_UP_STEPS = 100
UPDATES_PER_CALL = 50
# Wide batches come fewer to a call, with about this many values in all, so that they stay in the processor's cache.
VALUES_PER_CALL = 2_500_000


class Cloner:
    """Measures the demonstrations, and fits a new policy or the `given` one to them.

    Attributes:
        noise: On the normalised states that are cloned.
    """

    def __init__(self, memory: Memory, env: Environment, settings: ClonerSettings, given: Policy | None) -> None:
        self.memory = memory
        self.rng = stream(settings.seed, "cloning")
        measures = Measures(memory, self.rng)
        self.actions_std = measures.actions_std
        # A controller pauses for a reason, and blurring its states would weaken its feedback.
        if settings.skip_pauses and not measures.by_controller:
            measures.mark_pauses()
        self.noise = 0.0 if measures.by_controller else settings.observation_noise * measures.spacing()
        self.actor = Actor(given or untrained_policy(measures, env, settings, self.noise))
        steps = np.arange(settings.clone_steps)
        shape = np.minimum(1 - steps / max(len(steps), 1), (steps + 1) / WARM_UP_STEPS)
        self.rates = (shape * (FINE_TUNING_LR if given else FIRST_LR)).astype(np.float32)
        self._progress = Progress(len(steps))

    def policy(self) -> Policy:
        return self.actor.policy(self.actor.parameters.numpy())

    def clone(self, pool: Pool, rates: Array) -> float:
        """Takes an update at each rate, and returns the mean loss of the last few."""
        start, loss = self.actor.start, 0.0
        width = start.state_size
        count = UPDATES_PER_CALL if width <= WIDE else max(VALUES_PER_CALL // (BATCH_SIZE * width), 1)
        for some in self._progress.over([rates[first : first + count] for first in range(0, len(rates), count)]):
            rows = pool.draw(self.rng, (count, BATCH_SIZE), start.plan_steps)
            states, plans = examples(self.memory, rows, start)
            # Every call has one shape, so the last is padded with updates of rate zero.
            padded = np.pad(some, (0, count - len(some)))
            states = blurred(states, self.noise, self.rng)
            loss = float(self._update(states, plans, travels(self.memory, rows, start), padded))
        return loss

    @compiled
    def _update(self, states: Tensor, plans: Tensor, distances: Tensor, rates: Tensor) -> Tensor:
        actor = self.actor

        def update(states: Tensor, shown: Tensor, travelled: Tensor, rate: Tensor) -> Tensor:
            def loss(weights: Weights) -> Tensor:
                losses = cloning_loss(*actor.plans(weights, states), shown, travelled)
                # A single plan should learn the mean, which averages the demonstrator's noise away.
                return tf.reduce_mean(tf.square(losses) if actor.plan_count == 1 else losses)

            return actor.backward(loss, rate)

        return for_each(update, states, plans, distances, rates)
