"""InfoGAIL: GAIL with a code for each episode, and a reward for making that code recognisable."""

import numpy as np

from amgail.algorithms.gail.gail import GAIL, Steps
from amgail.algorithms.gail.learner import GailLearner
from amgail.algorithms.gail.posterior import Posterior
from amgail.algorithms.gail.settings import InfoGailSettings
from mgail.checkpoint import Keys
from mgail.common import update_stats
from mgail.environment import Environment
from mgail.episode import Episode
from mgail.ER import ER
from mgail.randomness import stream
from mgail.types import Array


class InfoGAIL(GAIL):
    """The policy and the baseline see the normalised state, then the one-hot code. The discriminator sees no code.

    Attributes:
        code: The code that the policy is acting on.
        stored_codes: The code of each row of the agent buffer.
    """

    saved: Keys = (*GAIL.saved, "posterior", "code", "stored_codes", "code_rng")
    config: InfoGailSettings

    def __init__(self, config: InfoGailSettings, environment: Environment, er_expert: ER) -> None:
        self.n_codes = config.n_codes
        super().__init__(config, environment, er_expert)
        pair_size = self.env.state_size + self.env.action_size
        self.posterior = Posterior(pair_size, config, stream(config.seed, "posterior"))
        self.code = 0
        self.stored_codes = np.zeros(config.er_agent_size, np.int64)
        self.code_rng = stream(config.seed, "codes")

    @property
    def input_size(self) -> int:
        return self.env.state_size + self.n_codes

    def inputs(self, states: Array) -> Array:
        one_hot = np.zeros((*states.shape[:-1], self.n_codes), np.float32)
        one_hot[..., self.code] = 1
        return np.concatenate([super().inputs(states), one_hot], axis=-1)

    def store(self, played: Episode) -> None:
        self.stored_codes.put(self.er_agent.current + np.arange(len(played.actions)), self.code, mode="wrap")
        super().store(played)

    def rewards(self, steps: Steps) -> Array:
        return super().rewards(steps) + self.config.reward_weight * steps.rewards

    def learned_rewards(self, steps: Steps, log_odds: float) -> Array:
        states, one_hot = np.split(steps.inputs, [self.env.state_size], axis=-1)
        information: Array = self.posterior.information(states, steps.actions, one_hot.argmax(axis=-1))
        return super().learned_rewards(steps, log_odds) + self.config.info_weight * information

    def infer_code(self, episode: Episode) -> int:
        """Returns the code to which the posterior gives the most probability, summed over the episode's steps."""
        states = self.normalization.states(episode.observations[: len(episode.actions)])
        guess = self.posterior.distribution(
            self.posterior.unpack(), states, self.normalization.actions(episode.actions)
        )
        return int(np.sum(guess.probs_parameter(), axis=0).argmax())


class InfoGailLearner(GailLearner):
    """Draws a code at each reset, and trains the posterior with the discriminator."""

    networks_class = InfoGAIL
    networks: InfoGAIL

    def reset(self) -> Array:
        alg = self.networks
        alg.code = int(alg.code_rng.integers(alg.n_codes))
        return super().reset()

    def train_discriminator(self) -> None:
        super().train_discriminator()
        alg = self.networks
        rows, states, actions = self.sample_pairs(alg.er_agent)
        update_stats(self.stats, "posterior", "loss", alg.posterior.fit(states, actions, alg.stored_codes[rows]))
