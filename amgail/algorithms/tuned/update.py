"""One update of the tuned recipe, in one compiled call.

The policy's loss is the adversarial cost + anchor weight × the cloning loss − critic weight × Q.
"""

import numpy as np

from amgail.algorithms.cloning.cloner import Cloner
from amgail.algorithms.tuned.algorithm import TunedMGAIL
from amgail.algorithms.tuned.batches import Batches, Pairs
from amgail.algorithms.tuned.returns import Returns
from mgail.discriminator import EXPERT
from mgail.mgail import Rollouts
from mgail.stack import compiled, for_each, tf, tfp
from mgail.types import Tensor, Weights

# A few real rollouts give a far noisier gradient than many imagined ones.
REAL_SHARE_OF_COST = 0.1
# In units of policy_al_w. A gradient through an unstable loop can grow a hundredfold in each step.
ADVERSARIAL_NORM_LIMIT = 3.0
EXCESS_WEIGHT = 0.1
SPREAD_WEIGHT = 0.03


class Update:
    """Trains the forward model, the discriminator, the critic and the policy."""

    def __init__(self, algorithm: TunedMGAIL) -> None:
        self.algorithm = algorithm
        self.config = algorithm.config
        self.cloner = Cloner(
            algorithm.policy, algorithm.er_expert, algorithm.normalization, algorithm.env.continuous_actions
        )

    @compiled
    def run(self, rollouts: Rollouts, batches: Batches, lr: Tensor, anchor_weight: Tensor, trust: Tensor) -> Tensor:
        """Returns the losses of the forward model, the discriminator, the policy (adversarial) and the critic."""
        alg, policy = self.algorithm, self.algorithm.policy
        critic_weight = alg.critic_weight * (trust if self.config.reward_weight else 1.0)
        losses, adversarial_gradient = [0.0, 0.0, 0.0], 0.0
        if self.config.policy_al_w:
            losses, adversarial_gradient = self._adversarial_update(rollouts, batches)

        def policy_step(anchor_states: Tensor, anchor_actions: Tensor, noise: Tensor, *returns: Tensor) -> Tensor:
            critic_loss = for_each(self._train_critic, noise, *returns) if returns else 0.0
            states = returns[0][-1] if returns else batches.agent.states

            def loss(weights: Weights) -> Tensor:
                total = self._regularizer(weights, states)
                if self.config.anchors_policy:
                    total += anchor_weight * self.cloner.loss(weights, anchor_states, anchor_actions)
                if returns:
                    actions = alg.sample_action(weights, states, None, noise[0])
                    total -= critic_weight * tf.reduce_mean(alg.critic.forward(alg.critic.unpack(), states, actions))
                return total

            policy.apply(policy.gradient(loss, policy.parameters.read_value())[1] + adversarial_gradient, lr)
            return critic_loss

        return tf.stack([*losses, for_each(policy_step, *batches.anchors, batches.critic_noise, *batches.returns)])

    def _adversarial_update(self, rollouts: Rollouts, batches: Batches) -> tuple[list[Tensor], Tensor]:
        """Trains the forward model and the discriminator. Returns three losses and the policy's gradient."""
        alg, config = self.algorithm, self.config
        model_loss = alg.forward_model.backward(lambda weights: alg.forward_model.loss(weights, *batches.transitions))
        imagined: list[Pairs] = []

        def cost_of_a_step(weights: Weights) -> Tensor:
            real = tf.reduce_mean(alg.policy_loop(weights, rollouts)) / config.n_steps_train
            if not config.imagined_rollouts:
                return real
            imagined.append(self._imagine(weights, batches.starts, batches.imagined_noise))
            logits = alg.discriminator.forward(alg.discriminator.unpack(), *imagined[0])
            return REAL_SHARE_OF_COST * real + (1 - REAL_SHARE_OF_COST) * tf.reduce_mean(alg.al_loss(logits))

        cost, gradient = alg.policy.gradient(cost_of_a_step, alg.policy.parameters.read_value())
        gradient = tf.clip_by_norm(gradient, ADVERSARIAL_NORM_LIMIT * config.policy_al_w)
        return [model_loss, self._train_discriminator(batches, *imagined), cost], gradient

    def _imagine(self, weights: Weights, starts: Tensor, noise: Tensor) -> Pairs:
        """Runs the policy in the forward model. Returns all steps' rows, one step after another."""
        alg = self.algorithm
        model_weights = alg.forward_model.unpack()
        states, actions = [starts], [alg.sample_action(weights, starts, None, noise[0])]
        for step in range(1, self.config.imagined_steps):
            states.append(alg.forward_model.forward(model_weights, states[-1], actions[-1]))
            actions.append(alg.sample_action(weights, states[-1], None, noise[step]))
        return Pairs(tf.concat(states, axis=0), tf.concat(actions, axis=0))

    def _train_discriminator(self, batches: Batches, imagined: Pairs | None = None) -> Tensor:
        """Imagined rows are half of the agent's, or the policy could exploit what the discriminator never sees."""
        discriminator, agent = self.algorithm.discriminator, batches.agent
        if imagined:
            rows = np.linspace(0, imagined.states.shape[0] - 1, self.config.batch_size // 2).astype(int)
            mixed = zip(imagined, agent, strict=True)
            agent = Pairs(*(tf.concat([tf.gather(made, rows), real[len(rows) :]], axis=0) for made, real in mixed))
        states, actions = (tf.concat(both, axis=0) for both in zip(agent, batches.expert, strict=True))
        return discriminator.backward(
            lambda weights: (
                discriminator.loss(weights, states, actions, None)
                + self.config.gradient_penalty * discriminator.penalty(weights, states, actions, batches.blend)
            )
        )

    def _train_critic(self, noise: Tensor, *columns: Tensor) -> Tensor:
        alg, batch = self.algorithm, Returns(*columns)
        if not self.config.reward_weight:
            # The first row's score, 1 where the discriminator cannot tell, stands for the few steps after it.
            logits = alg.discriminator.forward(alg.discriminator.unpack(), batch.states, batch.actions)
            batch = batch._replace(rewards=2 * tf.nn.softmax(logits)[:, EXPERT] * batch.durations)
        return alg.critic.train(batch, alg.sample_action(alg.policy.unpack(), batch.later_states, None, noise))

    def _regularizer(self, weights: Weights, states: Tensor) -> Tensor:
        """Draws a mean beyond the bounds, where no gradient reaches it, back; and a learned spread toward the fixed."""
        alg, total = self.algorithm, tf.constant(0.0)
        if alg.env.continuous_actions:
            mean = alg.policy.forward(weights, states)
            total += EXCESS_WEIGHT * tf.reduce_mean(tf.square(mean - tf.stop_gradient(alg.clip(mean))))
        if alg.learns_spread:
            learned = tfp.distributions.Normal(0.0, tf.exp(alg.policy.log_spread(weights, states)))
            total += SPREAD_WEIGHT * tf.reduce_mean(learned.kl_divergence(tfp.distributions.Normal(0.0, 1.0)))
        return total
