"""Which policy a run hands over as its best."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from amgail.policies.policy import Policy
from amgail.tasks.scores import Score
from mgail import checkpoint

LEADERS = 2
FINAL_EPISODES = 50
# The steps of the final evaluation, as a share of all that the run has taken.
FINAL_SHARE = 0.5
# The iteration of the test that scores an initial policy.
BEFORE_TRAINING = -1
_ROLES = ("best", "leaders", "kept")


class Candidate(NamedTuple):
    """The policy after an iteration, and its latest score."""

    iteration: int
    score: Score
    policy: Policy

    @property
    def rank(self) -> tuple[float, ...]:
        """The later wins among equals."""
        return *self.score.rank, self.iteration


@dataclass
class Shortlist:
    """The best of many short tests is mostly the luckiest, so a run ends with a longer, final evaluation.

    Attributes:
        best: What stands as the best policy now.
        leaders: Those of the best tests.
        kept: Those that the user already had: the initial policy, and the winner from before the run was extended.
    """

    best: Candidate | None = None
    leaders: list[Candidate] = field(default_factory=list)
    kept: list[Candidate] = field(default_factory=list)

    def add(self, tested: Candidate) -> None:
        if tested.iteration == BEFORE_TRAINING:
            self.kept.append(tested)
        else:
            self.leaders = sorted([*self.leaders, tested], key=lambda each: each.rank)[-LEADERS:]
        if self.best is None or tested.rank >= self.best.rank:
            self.best = tested

    def keep(self, winner: Candidate) -> None:
        self.kept = [*(each for each in self.kept if each.iteration == BEFORE_TRAINING), winner]
        self.best = winner

    def hold_final(self, last: Candidate, run_steps: int, score: Callable[[Policy, int], Score]) -> None:
        """Scores each candidate on the same new episodes, unless the budget allows no more of them than a test had."""
        regular = [*self.leaders, last]
        steps = (LEADERS + 1) * max(1.0, *(each.score.length_mean or 0 for each in regular))
        episodes = min(FINAL_EPISODES, int(FINAL_SHARE * run_steps / (steps * max(last.policy.n_codes, 1))))
        finalists = {each.iteration: each for each in (*self.kept, *regular)}.values()
        if len(finalists) > 1 and episodes > last.score.episodes:
            scored = (each._replace(score=score(each.policy, episodes)) for each in finalists)
            self.best = max(scored, key=lambda each: each.rank)

    def state(self) -> checkpoint.State:
        roles = dict(zip(_ROLES, ([self.best] if self.best else [], self.leaders, self.kept), strict=True))
        state: checkpoint.State = {}
        for role, candidates in roles.items():
            state[role] = [{"iteration": each.iteration, **each.score._asdict()} for each in candidates]
            for each in candidates:
                state |= checkpoint.nested(str(each.iteration), each.policy.arrays())
        return state

    @classmethod
    def from_state(cls, state: checkpoint.State) -> Shortlist:
        def candidate(iteration: int, **score: Any) -> Candidate:
            return Candidate(iteration, Score(**score), Policy.from_arrays(checkpoint.under(str(iteration), state)))

        best, leaders, kept = ([candidate(**each) for each in state[role]] for role in _ROLES)
        return cls(best[0] if best else None, leaders, kept)
