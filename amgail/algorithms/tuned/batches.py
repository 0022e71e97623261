"""Everything that one update reads from the buffers."""

import copy
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from amgail.algorithms.reward_model import RatingER
from amgail.algorithms.tuned.horizon import Horizon
from amgail.algorithms.tuned.returns import Returns, sample_returns
from mgail.ER import ER, NO_EPISODE
from mgail.randomness import Draws
from mgail.types import Array

if TYPE_CHECKING:
    from amgail.algorithms.tuned.algorithm import TunedMGAIL

# The discriminator should judge the policy as it is now.
RECENT_ROWS = 5000
EXPERT_SHARE_OF_STARTS = 0.75
DEMOS_SHARE_OF_RETURNS = 0.1


class Pairs(NamedTuple):
    states: Array
    actions: Array


class Batches(NamedTuple):
    """All normalised. P is the number of policy steps, and C of critic updates before each."""

    transitions: tuple[Array, Array, Array]  # [B, ·] states, actions, next states; half agent, half expert
    agent: Pairs  # [B, ·]
    expert: Pairs  # [B, ·]
    blend: Array  # [B, 1], for the gradient penalty
    starts: Array  # [imagined_rollouts, S]
    imagined_noise: Array  # [imagined_steps, imagined_rollouts, A]
    anchors: Pairs  # [P, B, ·]
    returns: Returns | tuple[()]  # [P, C, B, ·], if there is a critic
    critic_noise: Array  # [P, C, B, A]


class Sampler:
    """Draws the batches from its own random stream."""

    saved = ("draws", "reward_unit", "horizon")

    def __init__(self, algorithm: "TunedMGAIL") -> None:
        self.algorithm = algorithm
        self.draws = Draws(algorithm.config.seed, "batches")
        self.reward_unit = 1.0
        self.horizon = Horizon(algorithm.config.gamma, algorithm.config.least_horizon)
        self._demos = None
        lacks_rewards = algorithm.config.reward_weight and isinstance(algorithm.er_expert, RatingER)
        if algorithm.critic_weight and not lacks_rewards:
            # The critic needs episodes in order, and learns from the overwritten ones too.
            self._demos = copy.deepcopy(algorithm.er_expert)
            self._demos.rng = self.draws.rng

    def measure_rewards(self) -> None:
        er = self.algorithm.er_expert
        self.reward_unit = float(np.abs(er.rewards[er.filled_rows()]).mean()) or 1.0

    def sample(self) -> Batches:
        alg, config, rng = self.algorithm, self.algorithm.config, self.draws.rng
        size, er_agent, anchor_rows = config.batch_size, alg.er_agent, alg.anchor.rows

        def anchors(*shape: int) -> Pairs:
            return self._pairs(alg.er_expert, anchor_rows[rng.integers(len(anchor_rows), size=shape)])

        def recent(count: int) -> Pairs:
            rows = (er_agent.current - 1 - rng.integers(min(er_agent.count, RECENT_ROWS), size=count)) % er_agent.count
            dropped = er_agent.episode_ids[rows] == NO_EPISODE
            rows[dropped] = er_agent.sample_rows(int(dropped.sum()))
            return self._pairs(er_agent, rows)

        from_expert = round(EXPERT_SHARE_OF_STARTS * config.imagined_rollouts)
        shape = (config.policy_steps, config.critic_updates, size) if alg.critic_weight else (1, 1, size)
        return Batches(
            transitions=self._transitions(size),
            agent=recent(size),
            expert=anchors(size),
            blend=self.draws.uniform((size, 1)),
            starts=np.concatenate([anchors(from_expert).states, recent(config.imagined_rollouts - from_expert).states]),
            imagined_noise=alg.draw_noise(self.draws, config.imagined_steps, config.imagined_rollouts),
            anchors=anchors(shape[0], size),
            returns=self._returns(*shape) if alg.critic_weight else (),
            critic_noise=alg.draw_noise(self.draws, *shape),
        )

    def _pairs(self, er: ER, rows: Array) -> Pairs:
        return Pairs(*self.algorithm.normalization.pairs(er, rows))

    def _transitions(self, size: int) -> tuple[Array, Array, Array]:
        alg = self.algorithm
        expert_rows = alg.er_expert.sample_rows(size // 2)
        expert_rows = expert_rows[alg.er_expert.has_state[expert_rows]]
        sources = (alg.er_expert, expert_rows), (alg.er_agent, alg.er_agent.sample_rows(size - len(expert_rows)))
        parts = [(*self._pairs(er, rows), alg.normalization.states(er.get_state(rows))) for er, rows in sources]
        states, actions, next_states = map(np.concatenate, zip(*parts, strict=True))
        return states, actions, next_states

    def _returns(self, policy_steps: int, critic_updates: int, size: int) -> Returns:
        alg, config, scale = self.algorithm, self.algorithm.config, self.algorithm.normalization
        from_demos = int(DEMOS_SHARE_OF_RETURNS * size) if self._demos else 0
        parts, gamma = [], self.horizon.gamma
        for er, count in (self._demos, from_demos), (alg.er_agent, size - from_demos):
            if er and count:
                drawn = sample_returns(er, policy_steps * critic_updates * count, config.critic_steps, gamma)
                parts.append([x.reshape(policy_steps, critic_updates, count, *x.shape[1:]) for x in drawn])
        raw = Returns(*(np.concatenate(columns, axis=2) for columns in zip(*parts, strict=True)))
        return raw._replace(
            states=scale.states(raw.states),
            actions=scale.actions(raw.actions),
            # Over a shorter horizon each reward counts for more, so that the critic's values keep their size.
            rewards=raw.rewards / (self.reward_unit * self.horizon.share),
            later_states=scale.states(raw.later_states),
        )
