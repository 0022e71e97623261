"""Playing the policy, with noise, in the training environment."""

from collections.abc import Iterator

import numpy as np

from amgail.algorithms.cloning.actor import Actor
from mgail.environment import DivergedError, Environment
from mgail.episode import Episode
from mgail.randomness import stream
from mgail.types import Array

# The chance of a random discrete action, for each unit of noise.
RANDOM_CHOICES = 0.25
# Each episode multiplies the noise by a uniform draw up to this. Quiet ones meet the dead ends that noise would hide.
MOST_NOISE_FACTOR = 1.3


class Explorer:
    """Carries an episode on from one iteration to the next.

    Attributes:
        flat: The weights in NumPy, since one action through TensorFlow costs more than a simulator step.
        planned: The actions that are left of the current plan.
        factor: Of the noise in the current episode.
    """

    saved = ("rng", "flat", "planned", "factor")

    def __init__(self, actor: Actor, env: Environment, seed: int) -> None:
        self.actor, self.env = actor, env
        self.rng = stream(seed, "exploration")
        self.flat: Array = actor.parameters.numpy()
        self._weights = actor.unpack(self.flat)
        self.planned: list[Array] = []
        self.factor = 1.0

    def play(self, steps: int, noise: float) -> Iterator[Episode]:
        """Yields each episode that ends within these steps. One that diverges is dropped."""
        env = self.env
        for _ in range(steps):
            if env.get_status():
                env.reset()
                self.planned, self.factor = [], self.rng.uniform(0, MOST_NOISE_FACTOR)
            if not self.planned:
                self.planned = list(self._plan(env.get_state(), self.factor * noise))
            try:
                env.step(self.planned.pop(0))
            except DivergedError:
                continue
            if env.get_status():
                yield env.take_steps()

    def _plan(self, state: Array, noise: float) -> Array:
        start, rng = self.actor.start, self.rng
        plans, scores = self.actor.plans(self._weights, start.normalization.states(state)[None])
        chosen = (scores[0] + rng.gumbel(size=scores.shape[1])).argmax()
        if not start.continuous:
            return np.array([rng.integers(scores.shape[1]) if rng.random() < RANDOM_CHOICES * noise else chosen])
        # One draw shifts the whole plan, since noise that changes at every step would cancel itself.
        actions = plans[0, chosen].reshape(start.plan_steps, -1)
        raw: Array = start.normalization.raw_actions(
            actions + noise * rng.standard_normal(actions.shape[1], np.float32)
        )
        return raw
