"""Everything that one update reads from the memory."""

from typing import NamedTuple

import numpy as np

from amgail.algorithms.cloning.examples import Examples, blurred, examples, travels
from amgail.algorithms.cloning.memory import Memory
from amgail.algorithms.tuned.expert import ExpertBuffer
from amgail.algorithms.tuned.settings import TunedSettings
from amgail.algorithms.tuned.values import Values
from amgail.policies.policy import Policy
from mgail.randomness import stream
from mgail.types import Array

POLICY_STEPS = 5
# Of the critic's rows, this share comes from the demonstrations, and as many from the expert buffer.
DEMOS_SHARE = 0.15
# Of the policy's rows. It so improves in states that no expert has seen, and its own past actions keep it steady there.
AGENT_SHARE = 0.25
# Of the other rows, from the original demonstrations. The agent's best episodes leave out the starts that it fails at.
FIRST_SHARE = 0.5
# The root mean square that returns are scaled to. Values near 1 would drown in the noise of Adam's steps.
VALUE_SIZE = 8.0
# In units of a state's deviation. It keeps the model's targets finite where the demonstrations never move.
LEAST_CHANGE = 0.01
NO_FLOOR = -1e9
# Where a few events decide the return, floors under more of the agent's rows would favour luck over reliability.
FLOORED_ROWS = 15_000
_MEASURED_ROWS = 5000


class Returns(NamedTuple):
    """For the critic: rows, and what followed each within a few steps."""

    states: Array  # [..., S]
    plans: Array  # [..., H·A]
    rewards: Array  # discounted and summed
    durations: Array  # the same sum if every reward were 1
    later_states: Array  # [..., S]
    discounts: Array  # of the later state's value; 0 if nothing follows
    floors: Array


class Transitions(NamedTuple):
    """For the forward model."""

    states: Array  # [..., S]
    plans: Array  # [..., H·A]
    outcomes: Array  # [..., S + 1], the state's change and the plan's reward
    known: Array  # [..., S + 1]


class Batches(NamedTuple):
    """Each array's first axis is the policy's steps. C is the number of critic updates before each."""

    returns: Returns  # [·, C, B]
    later_noise: Array  # [·, C, B, A]
    transitions: Transitions  # [·, B]
    shown: Examples  # [·, B], expert rows and then agent rows
    travels: Array  # [·, B]
    gumbel: Array  # [·, B, K]


class Sampler:
    """Draws the batches from its own random stream.

    Attributes:
        reward_unit: Rewards are divided by it and by the horizon, so that values keep their size as that grows.
        outcome_sizes: The usual size of each part of a transition's outcome.
        outdone: For each demonstration, whether the policy that the run was given does at least as well.
    """

    saved = ("rng", "reward_unit", "outcome_sizes", "outdone")

    def __init__(
        self, values: Values, expert: ExpertBuffer, start: Policy, blur: float, settings: TunedSettings
    ) -> None:
        self.memory: Memory = values.memory
        self.values, self.expert, self.start, self.blur, self.settings = values, expert, start, blur, settings
        self.rng = stream(settings.seed, "batches")
        self.steps = start.plan_steps * max(round(settings.critic_steps / start.plan_steps), 1)
        self.reward_unit = 1.0
        self.outcome_sizes = np.ones(start.state_size + 1, np.float32)
        demos = self.memory.records[: self.memory.demos]
        self.outdone = np.zeros(len(demos), bool)
        self._demo_stops = np.array([record.rows.stop for record in demos])
        self._demos_observed = np.array([record.observed for record in demos])

    def measure(self) -> None:
        """Call once, after the first exploring episodes."""
        memory = self.memory
        rows = memory.draw(self.rng, 0 if self.values.knows_demos else memory.demo_rows, memory.size, _MEASURED_ROWS)
        self.reward_unit = _size(self.values.floors[rows]) / VALUE_SIZE / self.values.horizon
        rewards = self._transitions(rows).outcomes[:, -1]
        changes = self._transitions(memory.draw(self.rng, 0, memory.demo_rows, _MEASURED_ROWS)).outcomes[:, :-1]
        self.outcome_sizes[:] = np.append(changes.std(axis=0) + LEAST_CHANGE, _size(rewards))

    def sample(self, noise: float, plans: int) -> Batches:
        size, rng = self.settings.batch_size, self.rng
        shape = (POLICY_STEPS, self.settings.critic_updates)
        rows = self._critic_rows(shape, size)
        later_noise = rng.standard_normal((*shape, size, self.memory.actions.shape[1]), np.float32) * np.float32(noise)
        model_rows = rows[:, 0]
        if not self.values.knows_demos:
            model_rows = np.hstack([self._demo_rows(POLICY_STEPS, size // 3), model_rows[:, size // 3 :]])
        gumbel = rng.gumbel(size=(POLICY_STEPS, size, plans)).astype(np.float32)
        return Batches(self.returns(rows), later_noise, self._transitions(model_rows), *self._shown(size), gumbel)

    def _critic_rows(self, shape: tuple[int, int], size: int) -> Array:
        share, parts = int(DEMOS_SHARE * size), []
        if self.values.knows_demos or not self.settings.reward_weight:
            parts.append(self._demo_rows(*shape, share))
        if self.expert.ranked_pool:
            parts.append(self.expert.ranked_pool.draw(self.rng, (*shape, share), 1)[..., 0])
        return np.concatenate([*parts, self.agent_rows(*shape, size - share * len(parts))], axis=-1)

    def _demo_rows(self, *shape: int) -> Array:
        return self.memory.draw(self.rng, 0, self.memory.demo_rows, shape)

    def agent_rows(self, *shape: int, latest: int | None = None) -> Array:
        memory = self.memory
        return memory.draw(self.rng, max(memory.demo_rows, memory.size - (latest or memory.size)), memory.size, shape)

    def examples_at(self, rows: Array) -> Examples:
        return examples(self.memory, self.memory.following(rows, self.start.plan_steps), self.start)

    def expert_rows(self, count: int, size: int, first_share: float = 0.0) -> Array:
        first = int(first_share * size)
        pools = (self.expert.first_pool, first), (self.expert.pool, size - first)
        return np.hstack([pool.draw(self.rng, (count, part), self.start.plan_steps) for pool, part in pools])

    def to_clone(self, rows: Array) -> Examples:
        states, plans = examples(self.memory, rows, self.start)
        if self.outdone.any():
            # Cloning worse demonstrations would undo the given policy, so its own plans stand in for theirs.
            taught = np.append(self.outdone, False)[self._demo_stops.searchsorted(rows[..., 0])]
            if taught.any():
                plans[taught] = self._plans_of_start(self.memory.observations[rows[taught, 0]])
        return Examples(states, plans)

    def _plans_of_start(self, states: Array) -> Array:
        start = self.start
        actions = start.plan(states).reshape(len(states), start.plan_steps, -1)
        if not start.continuous:
            actions = np.eye(self.memory.actions.shape[1])[actions[..., 0] - start.low]
        plans: Array = start.normalization.actions(actions).reshape(len(states), -1)
        return plans

    def _shown(self, size: int) -> tuple[Examples, Array]:
        own = int(AGENT_SHARE * size)
        experts = self.expert_rows(POLICY_STEPS, size - own, FIRST_SHARE)
        rows = np.hstack([experts, self.memory.following(self.agent_rows(POLICY_STEPS, own), self.start.plan_steps)])
        states, plans = self.to_clone(rows)
        return Examples(blurred(states, self.blur, self.rng), plans), travels(self.memory, rows, self.start)

    def returns(self, rows: Array) -> Returns:
        memory, values = self.memory, self.values
        stops = memory.stops[rows]
        later = np.minimum(rows + self.steps, stops)
        powers = (values.gamma ** np.arange(self.steps + 1)).astype(np.float32)
        unit = np.float32(self.reward_unit * values.horizon)
        floored = (rows < memory.demo_rows) | (values.shaped or memory.size - memory.demo_rows <= FLOORED_ROWS)
        return Returns(
            *self.examples_at(rows),
            rewards=self._rewards(rows, self.steps) @ powers[:-1] / unit,
            durations=np.cumsum(powers)[later - rows - 1],
            later_states=self.start.normalization.states(memory.observations.take(later, axis=0)),
            discounts=powers[later - rows] * ~(values.terminal[rows] & (later == stops)),
            floors=np.where(floored & self.settings.return_floor, values.floors[rows] / unit, NO_FLOOR),
        )

    def _rewards(self, rows: Array, steps: int) -> Array:
        """[...] -> [..., steps], with zeros after the episode's end."""
        within = rows[..., None] + np.arange(steps) < self.memory.stops[rows][..., None]
        rewards: Array = self.values.rewards[self.memory.following(rows, steps)] * within
        return rewards

    def _transitions(self, rows: Array) -> Transitions:
        memory, steps = self.memory, self.start.plan_steps
        (states, plans), stops = self.examples_at(rows), memory.stops[rows]
        changes = self.start.normalization.states(memory.observations[np.minimum(rows + steps, stops)]) - states
        outcomes = np.concatenate([changes, self._rewards(rows, steps).sum(axis=-1, keepdims=True)], axis=-1)
        demos = self._demo_stops.searchsorted(rows)
        known = np.empty_like(outcomes)
        known[...] = (rows + steps < stops + np.append(self._demos_observed, True)[demos])[..., None]
        known[..., -1] = ((rows >= memory.demo_rows) | self.values.knows_demos) & bool(self.settings.reward_weight)
        return Transitions(states, plans, outcomes, known)


def _size(values: Array) -> float:
    return float(np.sqrt(np.square(values).mean())) or 1.0
