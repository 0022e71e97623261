"""The tuned recipe's schedule: clone, explore, and then learn from every step many times."""

import bisect

import numpy as np

from amgail.algorithms.buffers import LEAST_CAPACITY
from amgail.algorithms.cloning.actor import Actor
from amgail.algorithms.cloning.cloner import Cloner
from amgail.algorithms.cloning.memory import Memory, Record
from amgail.algorithms.interface import Learner, Metrics, Setup
from amgail.algorithms.tuned.batches import Sampler
from amgail.algorithms.tuned.expert import ExpertBuffer
from amgail.algorithms.tuned.explorer import MOST_NOISE_FACTOR, Explorer
from amgail.algorithms.tuned.guard import Guard
from amgail.algorithms.tuned.settings import TunedSettings
from amgail.algorithms.tuned.trust import Trust
from amgail.algorithms.tuned.update import LOSSES, Rates, Update
from amgail.algorithms.tuned.values import Values
from amgail.policies.policy import Policy
from mgail import checkpoint, common

STEPS_PER_ITERATION = 10
# Each iteration has an update at first. The gap between updates doubles at each of these iterations.
THINNING_ITERS = (1500, 10_000)
# How the task pays is learned again each time the agent's steps have grown by this factor.
GROWTH = 1.25
# The memory is trimmed once the agent's steps are this many times `er_agent_size`.
OVERFLOW = 1.25
# The weight of the critic's say in choosing a plan grows from this to 1, which it reaches after these steps.
LEAST_CHOICE, CHOICE_STEPS = 0.3, 150_000


class TunedLearner(Learner):
    """Tests and saves `average`, a running average of the policy's weights.

    Attributes:
        given: Whether it started from a trained policy, in place of cloning.
        untried: How many of the latest episodes await their chance of promotion.
        update: It is built once there are enough steps to measure the rewards.
    """

    ranks_episodes = True

    def __init__(self, setup: Setup, settings: TunedSettings) -> None:
        self.env, self.settings = setup.env, settings
        self.given = setup.init_policy is not None
        self.stats: dict[str, float] = {}
        self._build(Memory(setup.episodes), setup.init_policy)

    def _build(self, memory: Memory, start: Policy | None) -> None:
        self.memory = memory
        self.cloner = Cloner(memory, self.env, self.settings, start)
        self.values = Values(memory, self.cloner.actor.start, self.env.time_limit, self.settings)
        self.values.fit(own=[])
        ranks = self.values.ranks if self.ranks_episodes else {}
        self.expert = ExpertBuffer(memory, ranks, self.env.time_limit or LEAST_CAPACITY, self.ranks_episodes)
        self._start_from(self.cloner.policy())

    def _start_from(self, start: Policy) -> None:
        self.actor = Actor(start)
        self.first_weights = self.actor.parameters.numpy()
        self.average = self.first_weights.copy()
        self.explorer = Explorer(self.actor, self.env, self.settings.seed)
        self.trust = Trust(self.settings, self.env.action_size)
        self.guard = Guard(self.values)
        self.sampler = Sampler(self.values, self.expert, start, self.cloner.noise, self.settings)
        self.update: Update | None = None
        self.untried = 0
        self.next_fit = 0

    @property
    def starts_trained(self) -> bool:
        return bool(self.settings.clone_steps or self.given)

    def train_step(self, iteration: int) -> None:
        settings, memory = self.settings, self.memory
        if iteration == 0:
            if settings.clone_steps and not self.given:
                loss = self.cloner.clone(self.expert.first_pool, self.cloner.rates)
                common.update_stats(self.stats, "cloning", "loss", loss)
                self._start_from(self.cloner.policy())
            return
        for episode in self.explorer.play(STEPS_PER_ITERATION, self.trust.noise):
            self._review(memory.add(episode))
        if not self.update:
            own = memory.size - memory.demo_rows - (len(memory.records) - memory.demos)
            if own < min(settings.fill_steps, settings.er_agent_size):
                return
            self._prepare()
        if settings.replace_expert_interval and iteration % settings.replace_expert_interval == 0:
            self._promote()
        if self.env.steps >= self.next_fit:
            self._fit()
        self._trim()
        if iteration % 2 ** bisect.bisect(THINNING_ITERS, iteration) == 0:
            size = 1 / (1 + iteration / settings.settle_iters)
            self._learn(size * self.trust.rate * settings.p_lr)
            # The guard closes after the policy has got worse, so merely stopping would keep it at its worst.
            aim = self.explorer.flat if self.guard.is_open else self.first_weights
            self.average += np.float32(size * settings.average_rate) * (aim - self.average)

    def _review(self, record: Record) -> None:
        self.values.add(record)
        if self.settings.replace_expert_interval and self.ranks_episodes:
            self.untried += 1
        if self.update:
            self.guard.judge(record, self.explorer.factor * self.trust.noise)
            self.trust.judge(self.expert.is_passed_by(record), record.length)

    def _promote(self) -> None:
        if self.untried:
            self.expert.promote(self.memory.records[-self.untried :])
            self.untried = 0

    def _fit(self) -> None:
        self.values.fit(self.memory.records[self.memory.demos :])
        self.expert.restored()
        self.next_fit = int(GROWTH * self.env.steps)

    def _trim(self) -> None:
        """Forgets the agent's oldest episodes, except those in the expert buffer."""
        memory, room = self.memory, self.settings.er_agent_size
        if memory.size - memory.demo_rows > OVERFLOW * room + 2 * self.expert.room:
            own = memory.records[memory.demos :]
            needed = {*self.expert.members, *(each.serial for each in own[len(own) - self.untried :])}
            memory.keep([each for each in own if each.rows.stop >= memory.size - room or each.serial in needed])
            self.values.restored()
            self.expert.restored()

    def _prepare(self) -> None:
        """Takes `prep_time` updates of the other networks, since untrained ones would wreck a cloned policy."""
        self._fit()
        self.sampler.measure()
        demos, own = self.memory.records[: self.memory.demos], self.memory.records[self.memory.demos :]
        self.trust.calibrate([self.expert.is_passed_by(record) for record in own if record.whole])
        if self.ranks_episodes and self.starts_trained:
            self.guard.begin(own, MOST_NOISE_FACTOR * self.trust.noise, self.given)
        if self.given:
            self.sampler.outdone[:] = self.expert.no_better(demos, than=own)
        self.update = Update(self.actor, self.sampler, self.settings)
        for _ in range(self.settings.prep_time):
            self._learn(0.0 if self.starts_trained else self.settings.p_lr)

    def _learn(self, lr: float) -> None:
        if not (update := self.update):
            return
        noise, hold = self.trust.noise, self.trust.hold
        # Comparing two distant plans needs a better critic than following a slope. Discrete actions have no other way.
        choice = min(max(self.env.steps / CHOICE_STEPS, LEAST_CHOICE), 1) if self.actor.continuous else 1
        batches = self.sampler.sample(noise, self.actor.plan_count)
        contest = update.adversary.draw(self.sampler, noise) if update.adversary else ()
        losses, self.explorer.flat[:] = update.run(batches, contest, Rates(*np.array([lr, hold, choice], np.float32)))
        for name, loss, used in zip(LOSSES, losses, (True, update.model, True, update.adversary), strict=True):
            if used:
                common.update_stats(self.stats, name, "loss", loss)
        self.stats["anchor_weight"] = hold
        if self.guard.starts:
            self.stats["win_rate"] = self.guard.win_rate

    def policy(self) -> Policy:
        return self.actor.policy(self.average)

    def metrics(self) -> Metrics:
        members = self.expert.ranked + self.expert.unranked
        rewarded = [each for each in members if each.whole and each.rewarded]
        returns = [float(self.memory.rewards[each.rows].sum(dtype=np.float64)) for each in rewarded]
        return Metrics(self.stats, self.expert.promotions, returns)

    def state(self) -> checkpoint.State:
        self.saved = self._keys(started=True, learning=bool(self.update))
        start, memory = self.actor.start.arrays(), self.memory.state()
        return super().state() | checkpoint.nested("start", start) | checkpoint.nested("memory", memory)

    def restore(self, state: checkpoint.State) -> None:
        """It needs only the starting policy and the memory. Whatever else is missing is built as in a new run."""
        self._build(
            Memory.from_state(checkpoint.under("memory", state)), Policy.from_arrays(checkpoint.under("start", state))
        )
        if learning := "update/slope" in state:
            self.update = Update(self.actor, self.sampler, self.settings)
        self.saved = self._keys("average" in state, learning)
        super().restore(state)

    @staticmethod
    def _keys(started: bool, learning: bool) -> checkpoint.Keys:
        playing = ("values", "actor", "average", "explorer", "trust", "guard", "untried", "next_fit")
        return (*playing * started, "expert", "stats", "given", *("sampler", "update") * learning)


class TunedMgailLearner(TunedLearner):
    """Learns from the discriminator alone, and clones every demonstration alike."""

    ranks_episodes = False
