"""What each step and each episode is worth, whether rewards come at every step, at the end, or as a mark."""

import itertools
from typing import NamedTuple

import numpy as np

from amgail.algorithms.cloning.memory import Memory, Record, grown
from amgail.algorithms.tuned import credit
from amgail.algorithms.tuned.settings import TunedSettings
from amgail.policies.policy import Policy
from mgail.types import Array

# The critic looks ahead over this share of a demonstration, within these discounts and `gamma`.
HORIZON_SHARE, LEAST_GAMMA = 0.5, 0.95
# Where a short horizon will do, it starts at the least and gains one step for this many of the agent's.
STEPS_PER_HORIZON_STEP = 200
# An episode that is cut off is taken to go on at the median of its last rewards.
TAIL_STEPS, FLOOR_TAIL_SHARE = 10, 0.25
GOAL_QUANTILE = 0.99
_SAMPLED_EPISODES = 300


class Rank(NamedTuple):
    """Higher is better: the return over the task's time limit, then the sooner of two equal gains."""

    total: float
    haste: int


class Values:
    """Has a column for each row of the memory, and a rank for each whole episode that can be compared.

    Attributes:
        gamma: The critic's discount, which may grow to `most_gamma`.
        rewards: What the critic learns from.
        floors: The discounted return that the episode really had from each step.
        terminal: Whether nothing follows the last step of the row's episode.
        late: The task pays only on an episode's last step.
        dense: The task pays at most steps.
        shaped: The reward changes at most steps, and not only at a few events.
        longest: The length of the longest episode, which stands in for a time limit that is not declared.
        credit: The weights that spread such a payment over the steps, once they explain it.
        goal_reward: What each step after a success counts for, so that lingering beside the goal does not beat it.
        mark_rewards: What the task pays for a failure and for a success, where demonstrations have only those marks.
    """

    saved = ("gamma", "late", "dense", "shaped", "longest", "credit", "goal_reward", "mark_rewards", "reports_success")

    def __init__(self, memory: Memory, policy: Policy, time_limit: int | None, settings: TunedSettings) -> None:
        self.memory, self.time_limit, self.spreads = memory, time_limit, settings.spread_returns
        self.rewards_teach = settings.reward_weight > 0
        # The discriminator's rewards are scaled for one horizon.
        self.adapts = settings.reward_weight == 1
        self.normalization = policy.normalization
        self.gamma = self.most_gamma = settings.gamma
        self.rewards, self.floors = np.zeros(0, np.float32), np.zeros(0, np.float32)
        self.terminal = np.zeros(0, bool)
        self.ranks: dict[Record, Rank] = {}
        self.late = self.dense = self.shaped = self.reports_success = self.knows_demos = False
        self.credit: list[float] = []
        self.goal_reward = 0.0
        self.longest = 0
        self.mark_rewards: list[float] = []

    def fit(self, own: list[Record]) -> None:
        """Learns how the task pays from the demonstrations and the agent's `own` episodes, and values all again."""
        demos = [record for record in self.memory.records[: self.memory.demos] if record.rewarded]
        rewarded = _sample(demos + own)
        early = self._early_rewards(rewarded)
        self.late = not early.any()
        self.dense = bool(np.mean(self._early_rewards(_sample(own)) != 0) > 0.5)
        self.shaped = bool(np.count_nonzero(np.diff(early)) > len(early) / 2)
        self.longest = max(record.length for record in self.memory.records[: self.memory.demos] + own)
        self.mark_rewards = []
        self.goal_reward = max(float(np.quantile(early, GOAL_QUANTILE)), 0.0)
        self.reports_success = any(record.success is not None for record in own)
        if self.late and self.reports_success:
            paid = [[self._paid(each)[-1] for each in own if each.success is mark] for mark in (False, True)]
            failure = float(np.mean(paid[0] or [0]))
            self.mark_rewards = [failure, float(np.mean(paid[1] or [failure + 1]))]
        whole = [record for record in rewarded if record.whole]
        if self.late and self.spreads and whole:
            sums = np.array([self._features(record).sum(axis=0) for record in whole])
            totals = np.array([self._paid(record).sum() for record in whole])
            if self.credit or credit.explains(sums, totals):
                self.credit = credit.fit(sums, totals).tolist()
        self.gamma = self._discount(own)
        self.restored()

    def _discount(self, own: list[Record]) -> float:
        """A short horizon is learned much sooner. It will do if rewards follow each step and no episode terminates."""
        demos = self.memory.records[: self.memory.demos]
        best = max((each for each in own if each in self.ranks), key=self.ranks.__getitem__, default=None)
        # Where the task is to last, the agent may come to last far longer than its demonstrators.
        length = float(np.mean([record.length for record in demos]))
        horizon = HORIZON_SHARE * max(length, best.length if best and self.adapts else 0)
        if self.adapts and (self.credit or self.shaped) and not any(record.terminated for record in demos + own):
            horizon = min(horizon, sum(record.length for record in own) / STEPS_PER_HORIZON_STEP)
        return min(max(1 - 1 / max(horizon, 1), LEAST_GAMMA), self.most_gamma)

    def _early_rewards(self, records: list[Record]) -> Array:
        return np.concatenate([[0], *(self.memory.rewards[record.rows][:-1] for record in records)])

    def restored(self) -> None:
        self.ranks.clear()
        self.rewards, self.floors = np.zeros((2, self.memory.size), np.float32)
        self.terminal = np.zeros(self.memory.size, bool)
        for record in self.memory.records:
            self.add(record)
        self.knows_demos = all(map(self.knows, self.memory.records[: self.memory.demos]))

    def knows(self, record: Record) -> bool:
        """Whether its rewards are on the simulator's scale, and paid as the simulator pays them."""
        rewards = self.memory.rewards[record.rows]
        has_only_a_total = record.length > 1 and rewards[-1] and not rewards[:-1].any()
        if self.dense and has_only_a_total and record.start < self.memory.demo_rows:
            return False
        return record.rewarded or bool(self.mark_rewards and record.success is not None)

    def add(self, record: Record) -> None:
        if not self.knows(record):
            self._write("terminal", record, record.terminated)
            return
        rewards = self._paid(record)
        total, length = float(rewards.sum()), record.length
        if self.late and self.credit:
            rewards = self._features(record) @ self.credit
            rewards[-1] += (total - rewards.sum()) * record.whole
        # A payment for the whole episode leaves nothing to come, even at the time limit.
        terminal = record.terminated or (self.late and not self.credit and record.whole and self.rewards_teach)
        tail = self.goal_reward * self._reached_goal(record) if terminal else float(np.median(rewards[-TAIL_STEPS:]))

        if record.whole:
            limit = self.time_limit or max(self.longest, length)
            if length > limit and (self.credit or not self.late):
                total = float(rewards[:limit].sum())
            self.ranks[record] = Rank(total + max(limit - length, 0) * tail, -length * int(np.sign(total)) * terminal)

        if not terminal:
            # A floor must not count on a lucky last moment to last.
            tail = min(tail, float(rewards[-max(int(FLOOR_TAIL_SHARE * length), 1) :].mean()))
        extended = rewards.copy()
        extended[-1] += self.gamma * tail * self.horizon
        floors = itertools.accumulate(extended[::-1].tolist(), lambda later, reward: reward + self.gamma * later)
        for name, column in ("rewards", extended if terminal else rewards), ("floors", list(floors)[::-1]):
            self._write(name, record, column)
        self._write("terminal", record, terminal)

    @property
    def horizon(self) -> float:
        return 1 / max(1 - self.gamma, 1 / (self.time_limit or 1000))

    def _write(self, name: str, record: Record, values: object) -> None:
        setattr(self, name, grown(getattr(self, name), self.memory.size))
        getattr(self, name)[record.rows] = values

    def _paid(self, record: Record) -> Array:
        rewards = self.memory.rewards[record.rows].astype(np.float64)
        if not record.rewarded:
            rewards[-1] = self.mark_rewards[bool(record.success)]
        elif record.success and not rewards.any():
            rewards[-1] = 1  # the task pays nothing, but says what it wants
        return rewards

    def _reached_goal(self, record: Record) -> bool:
        """An unmarked demonstration did if it ended on a reward as high as any."""
        if record.success is None:
            return self.reports_success and bool(self.memory.rewards[record.rows.stop - 1] >= self.goal_reward)
        return record.success

    def _features(self, record: Record) -> Array:
        states = self.normalization.states(self.memory.observations[record.start : record.rows.stop + 1])
        return credit.features(states, self.memory.actions[record.rows])


def _sample(records: list[Record]) -> list[Record]:
    """Evenly spaced, and ending with the latest."""
    return records[:: -1 - len(records) // (_SAMPLED_EPISODES + 1)]
