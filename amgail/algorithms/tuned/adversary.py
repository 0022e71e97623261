"""Learning without rewards, as in MGAIL: a discriminator, and its gradient through the forward model."""

from typing import NamedTuple

import numpy as np

from amgail.algorithms.cloning.actor import Actor
from amgail.algorithms.cloning.examples import Examples
from amgail.algorithms.networks import SmoothDiscriminator
from amgail.algorithms.tuned.batches import POLICY_STEPS, VALUE_SIZE, Returns, Sampler
from amgail.algorithms.tuned.model import ForwardModel
from amgail.algorithms.tuned.settings import TunedSettings
from mgail import common
from mgail.discriminator import EXPERT
from mgail.randomness import stream
from mgail.stack import tf
from mgail.types import Array, Tensor, Weights

IMAGINED_STEPS = 4
# The discriminator should judge the policy as it is now.
RECENT_ROWS = 5000
EXPERT_SHARE_OF_STARTS = 0.75
# A gradient through an unstable loop can grow a hundredfold in each step.
NORM_LIMIT = 3.0


class Contest(NamedTuple):
    """The discriminator's part of an update. Each array's first axis is the policy's steps."""

    agent: Examples  # [·, B]
    expert: Examples  # [·, B]
    blend: Array  # [·, B, 1], for the gradient penalty
    noise: Array  # [·, IMAGINED_STEPS, rollouts, H·A]
    gumbel: Array  # [·, IMAGINED_STEPS, rollouts, K]
    end_worth: Array  # [·]


class Adversary:
    saved = ("discriminator",)

    def __init__(self, actor: Actor, model: ForwardModel | None, gamma: float, settings: TunedSettings) -> None:
        self.actor, self.model, self.settings = actor, model, settings
        self.horizon = 1 / max(1 - gamma, 1e-3)
        self.rollouts = min(settings.imagined_rollouts, settings.batch_size)
        inputs = actor.start.state_size + actor.plan_size
        self.discriminator = SmoothDiscriminator(inputs, settings, stream(settings.seed, "discriminator"))

    def draw(self, sampler: Sampler, noise: float) -> Contest:
        rng, shape = sampler.rng, (POLICY_STEPS, self.settings.batch_size)
        imagined = (POLICY_STEPS, IMAGINED_STEPS, max(self.rollouts, 1))
        return Contest(
            agent=sampler.examples_at(sampler.agent_rows(*shape, latest=RECENT_ROWS)),
            expert=sampler.to_clone(sampler.expert_rows(*shape)),
            blend=rng.random((*shape, 1), np.float32),
            noise=rng.standard_normal((*imagined, self.actor.plan_size), np.float32) * np.float32(noise),
            gumbel=rng.gumbel(size=(*imagined, self.actor.plan_count)).astype(np.float32),
            end_worth=np.full(POLICY_STEPS, sampler.expert.ending_share, np.float32),
        )

    def _logits(self, states: Tensor, plans: Tensor) -> Tensor:
        return self.discriminator.forward(self.discriminator.unpack(), states, self.actor.departure(states, plans))

    def rewards(self, batch: Returns, end_worth: Tensor) -> Tensor:
        """The first row's score, 1 where the discriminator cannot tell, stands for the few steps after it.

        It is positive, which would pay the policy to avoid a goal. So it goes on after an end that experts seek too.
        """
        scores = 2 * tf.nn.softmax(self._logits(batch.states, batch.plans))[..., EXPERT]
        after_end = tf.where(batch.discounts == 0, end_worth * self.horizon, 0.0)
        return scores * (batch.durations + after_end) * VALUE_SIZE / self.horizon

    def train(self, contest: Contest, low: Array, high: Array) -> tuple[Tensor, Tensor]:
        """Trains the discriminator. Returns its loss, and the gradient of the policy's adversarial cost."""
        actor, agent, gradient = self.actor, contest.agent, 0.0
        if self.rollouts and self.settings.policy_al_w:
            imagined = []

            def cost(weights: Weights) -> Tensor:
                imagined.append(self._imagine(weights, contest, low, high))
                return -tf.reduce_mean(tf.nn.log_softmax(self._logits(*imagined[0]))[:, EXPERT])

            gradient = tf.clip_by_norm(actor.gradient(cost, actor.parameters.read_value())[1], NORM_LIMIT)
            # Imagined rows are half of the agent's, or the policy could exploit what the discriminator never sees.
            rows = np.linspace(0, imagined[0].states.shape[0] - 1, self.settings.batch_size // 2).astype(int)
            mixed = zip(imagined[0], agent, strict=True)
            agent = Examples(*(tf.concat([tf.gather(made, rows), real[len(rows) :]], 0) for made, real in mixed))

        states, plans = (tf.concat(both, axis=0) for both in zip(agent, contest.expert, strict=True))
        pairs, judge = (states, actor.departure(states, plans)), self.discriminator
        penalty = self.settings.gradient_penalty
        loss = judge.backward(lambda w: judge.loss(w, *pairs, None) + penalty * judge.penalty(w, *pairs, contest.blend))
        return loss, self.settings.policy_al_w * gradient

    def _imagine(self, weights: Weights, contest: Contest, low: Array, high: Array) -> Examples:
        """Runs the policy in the forward model. Returns the rows of all steps, one step after another."""
        from_expert = round(EXPERT_SHARE_OF_STARTS * self.rollouts)
        states = [
            tf.concat([contest.expert.states[:from_expert], contest.agent.states[from_expert : self.rollouts]], 0)
        ]
        plans: list[Tensor] = []
        for step in range(IMAGINED_STEPS if self.model else 1):
            if step and self.model:
                states.append(self.model.predict(states[-1], self.actor.departure(states[-1], plans[-1]))[0])
            options, scores = self.actor.plans(weights, states[-1])
            soft = tf.nn.softmax(scores + contest.gumbel[step])
            chosen, _ = common.re_parametrization(tf.one_hot(tf.argmax(soft, axis=1), soft.shape[1]), soft)
            plan = tf.reduce_sum(chosen[..., None] * options, axis=1)
            plans.append(tf.clip_by_value(plan + contest.noise[step], low, high) if self.actor.continuous else plan)
        return Examples(tf.concat(states, axis=0), tf.concat(plans, axis=0))
