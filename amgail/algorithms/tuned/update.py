"""One update of the tuned recipe, in one compiled call.

The policy is pushed up the critic's slope with a force of fixed size, and held back by the cloning loss.
"""

from typing import NamedTuple

import numpy as np

from amgail.algorithms.cloning.actor import Actor, cloning_loss
from amgail.algorithms.cloning.examples import Examples
from amgail.algorithms.tuned.adversary import Adversary, Contest
from amgail.algorithms.tuned.batches import Batches, Returns, Sampler
from amgail.algorithms.tuned.critic import Critic
from amgail.algorithms.tuned.model import ForwardModel
from amgail.algorithms.tuned.settings import TunedSettings
from amgail.policies import network
from mgail.checkpoint import Keys
from mgail.randomness import stream
from mgail.stack import compiled, for_each, tf
from mgail.types import Tensor, Weights

LOSSES = ("critic", "forward_model", "cloning", "discriminator")
SLOPE_RATE = 0.02
EXCESS_WEIGHT = 0.1


class Rates(NamedTuple):
    """The policy's learning rate, and the weights of the cloning loss and of the critic's say in choosing a plan."""

    lr: Tensor
    hold: Tensor
    choice: Tensor


class Update:
    """Trains the critic, the forward model, any discriminator, and the policy.

    Attributes:
        slope: A running mean of the squared length of the critic's gradient to the plan.
    """

    def __init__(self, actor: Actor, sampler: Sampler, settings: TunedSettings) -> None:
        self.actor, self.settings, start = actor, settings, actor.start
        rng = stream(settings.seed, "networks")
        self.model = ForwardModel(sampler.outcome_sizes, actor.plan_size, settings, rng) if settings.fm_size else None
        self.critic = Critic(actor, self.model, settings, rng)
        imitates = settings.reward_weight < 1
        self.adversary = Adversary(actor, self.model, sampler.values.gamma, settings) if imitates else None
        self.slope = tf.Variable(0.0)
        self.saved: Keys = ("slope", *(name for name in ("critic", "model", "adversary") if getattr(self, name)))
        bounds = (start.low.ravel(), start.high.ravel()) if start.continuous else (0, 1)
        with np.errstate(over="ignore"):
            scaled = [np.tile(start.normalization.actions(bound), start.plan_steps) for bound in bounds]
            self.low, self.high = np.array(scaled, np.float32)

    @compiled
    def run(self, batches: Batches, contest: Contest | tuple[()], rates: Rates) -> tuple[Tensor, Tensor]:
        """Returns the `LOSSES`, and the policy's new weights."""

        def step(*leaves: Tensor) -> Tensor:
            batch, its_contest = tf.nest.pack_sequence_as((batches, contest), leaves)
            return self._step(batch, its_contest, rates)

        losses = for_each(step, *tf.nest.flatten((batches, contest)), zero=tf.zeros(len(LOSSES)))
        return losses, self.actor.parameters.read_value()

    def _step(self, batch: Batches, contest: Contest, rates: Rates) -> Tensor:
        actor, returns, share = self.actor, batch.returns, self.settings.reward_weight
        targets = self.targets(returns, batch.later_noise, contest)
        for index in range(self.settings.critic_updates):
            critic_loss = self.critic.train(returns.states[index], returns.plans[index], targets[index])
        model_loss = discriminator_loss = adversarial_gradient = 0.0
        if self.model:
            states, plans, outcomes, known = batch.transitions
            model_loss = self.model.train(states, actor.departure(states, plans), outcomes, known)
        if self.adversary:
            discriminator_loss, adversarial_gradient = self.adversary.train(contest, self.low, self.high)

        cloning = []

        def loss(weights: Weights) -> Tensor:
            plans, scores = actor.plans(weights, batch.shown.states)
            cloning.append(tf.reduce_mean(cloning_loss(plans, scores, batch.shown.plans, batch.travels)))
            return rates.hold * cloning[0] + self.improvement_loss(
                batch.shown, plans, scores, batch.gumbel, rates.choice
            )

        gradient = actor.gradient(loss, actor.parameters.read_value())[1] + (1 - share) * adversarial_gradient
        actor.apply(gradient / (1 + rates.hold), rates.lr)
        return tf.stack([critic_loss, model_loss, cloning[0], discriminator_loss])

    def targets(self, returns: Returns, noise: Tensor, contest: Contest) -> Tensor:
        """The rewards and the discounted value after them, [C, B]."""
        actor, share = self.actor, self.settings.reward_weight
        later = tf.reshape(returns.later_states, (-1, actor.start.state_size))
        plans = network.pick(*map(tf.convert_to_tensor, actor.plans(actor.unpack(), later)))
        if actor.continuous:
            plans += tf.tile(tf.reshape(noise, (-1, noise.shape[-1])), (1, actor.start.plan_steps))
        values = self.critic.later_value(later, tf.clip_by_value(plans, self.low, self.high))
        to_come = returns.discounts * tf.reshape(values, returns.discounts.shape)
        if self.adversary:
            return share * returns.rewards + (1 - share) * self.adversary.rewards(returns, contest.end_worth) + to_come
        # A policy that cannot yet follow a demonstration would otherwise hide what that demonstration earned.
        return tf.maximum(returns.rewards + to_come, returns.floors)

    def improvement_loss(
        self, shown: Examples, plans: Tensor, scores: Tensor, gumbel: Tensor, choice: Tensor
    ) -> Tensor:
        """Moves a drawn plan up the critic's slope, and raises the score of the better of it and the favourite."""
        plans, size = tf.convert_to_tensor(plans), self.actor.plan_size
        # A plan that is never chosen was never fitted, but every discrete action is worth a look.
        drawn = gumbel + scores if self.actor.continuous else gumbel
        plan = network.pick(plans, drawn)
        bounded = tf.stop_gradient(tf.clip_by_value(plan, self.low, self.high))
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(bounded)
            value = self.critic.value(shown.states, bounded)
        slopes = tape.gradient(value, bounded)
        squares = tf.reduce_sum(tf.square(slopes), axis=1, keepdims=True)
        usual = self.slope.assign_add(SLOPE_RATE * (tf.reduce_mean(squares) - self.slope)) + 1e-12
        # So the force has one size whatever the rewards' units, and no state's is above the usual.
        force = slopes * tf.math.rsqrt(tf.maximum(squares, usual) * size)
        force = tf.stop_gradient(tf.where((plan - bounded) * force > 0, 0.0, force))
        loss = EXCESS_WEIGHT * tf.reduce_mean(tf.square(plan - bounded)) - tf.reduce_mean(
            tf.reduce_sum(force * plan, 1)
        )
        if self.actor.plan_count == 1:
            return loss

        favourite = tf.clip_by_value(network.pick(plans, scores), self.low, self.high)
        gain = (value - self.critic.value(shown.states, favourite)) * tf.math.rsqrt(usual * size)
        gain = tf.stop_gradient(tf.clip_by_value(gain, -1, 1))
        better = tf.where(gain > 0, tf.argmax(drawn, axis=1), tf.argmax(scores, axis=1))
        likelihood = tf.reduce_sum(tf.one_hot(better, self.actor.plan_count) * tf.nn.log_softmax(scores), axis=1)
        return loss - choice * tf.reduce_mean(tf.abs(gain) * likelihood)
