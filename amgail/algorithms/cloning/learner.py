"""A learner that only clones."""

import zlib
from typing import Any

from amgail.algorithms.cloning import validation
from amgail.algorithms.cloning.borrowed import cloning_memory
from amgail.algorithms.cloning.cloner import Cloner
from amgail.algorithms.cloning.examples import Pool
from amgail.algorithms.cloning.settings import CloningSettings
from amgail.algorithms.interface import Learner, Metrics, Setup
from amgail.policies.policy import Policy
from mgail import checkpoint, common
from mgail.episode import Episode

# The held-out episodes are measured after this share of the updates, and then learned from too.
SHARE_BEFORE_VALIDATION = 0.75


class CloningLearner(Learner):
    """Clones in iteration 0, and takes no simulator step."""

    saved = ("stats", "errors")

    def __init__(self, setup: Setup, settings: CloningSettings) -> None:
        self.memory = cloning_memory(sorted(setup.episodes, key=_by_content))
        self.cloner = Cloner(self.memory, setup.env, settings, setup.init_policy)
        self.returns = [each.total_reward for each in setup.episodes if each.whole and each.total_reward is not None]
        self.clone = self.cloner.policy()
        self.stats: dict[str, float] = {}
        self.errors: dict[str, float | None] = {}

    def train_step(self, iteration: int) -> None:
        memory, cloner = self.memory, self.cloner
        learned, held_out = validation.hold_out(memory.records, cloner.rng)
        split = int(SHARE_BEFORE_VALIDATION * len(cloner.rates))
        cloner.clone(Pool(memory, learned), cloner.rates[:split])
        if held_out:
            self.errors = validation.errors(cloner.policy(), memory, held_out, cloner.actions_std)
        common.update_stats(
            self.stats, "policy", "loss", cloner.clone(Pool(memory, memory.records), cloner.rates[split:])
        )
        self.clone = cloner.policy()

    def policy(self) -> Policy:
        return Policy.from_arrays(self.clone.arrays())

    def metrics(self) -> Metrics:
        return Metrics(self.stats, expert_returns=self.returns)

    def summary(self) -> dict[str, Any]:
        return self.errors

    def state(self) -> checkpoint.State:
        return super().state() | checkpoint.nested("policy", self.clone.arrays())

    def restore(self, state: checkpoint.State) -> None:
        super().restore(state)
        self.clone = Policy.from_arrays(checkpoint.under("policy", state))


def _by_content(episode: Episode) -> int:
    """The same episodes give the same policy, in whatever order a file has them."""
    return zlib.crc32(episode.observations.tobytes(), zlib.crc32(episode.actions.tobytes()))
