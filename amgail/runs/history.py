"""A run's tests, and the result that follows from them."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from amgail.tasks.scores import Score

if TYPE_CHECKING:
    from amgail.runs.trainer import Test, Trainer


class Measurement(NamedTuple):
    """One test: a line of `metrics.jsonl`."""

    iteration: int
    env_steps: int
    seconds: float
    return_mean: float
    return_std: float
    promotions: int
    expert_returns: list[float]  # the expert buffer's lowest, quartiles and highest; empty without ranks
    losses: dict[str, float]
    success_rate: float | None = None
    length_mean: float | None = None  # format 1 has none
    diverged_episodes: int = 0

    def reaches(self, target_return: float | None, target_success: float | None = None) -> bool:
        """Whether it meets each target that is set. A return that hides a diverged episode meets none."""
        met = []
        if target_return is not None:
            met.append(self.return_mean >= target_return and not self.diverged_episodes)
        if target_success is not None:
            met.append(self.success_rate is not None and self.success_rate >= target_success)
        return bool(met) and all(met)

    def score(self, episodes: int) -> Score:
        return Score(episodes=episodes, **{name: getattr(self, name) for name in Score._fields if name != "episodes"})


def measure(trainer: Trainer, test: Test, seconds: float) -> Measurement:
    """Describes the test of the iteration that has just ended."""
    score, metrics = test.score, trainer.learner.metrics()
    totals = metrics.expert_returns
    by_code = {f"code_{code}_return": mean for code, mean in enumerate(test.code_returns)}
    return Measurement(
        iteration=trainer.itr - 1,
        env_steps=trainer.env.steps,
        seconds=seconds,
        return_mean=score.return_mean,
        return_std=score.return_std,
        promotions=metrics.promotions,
        expert_returns=np.quantile(totals, [0, 0.25, 0.5, 0.75, 1]).tolist() if any(totals) else [],
        losses={name: float(value) for name, value in metrics.losses.items()} | by_code,
        success_rate=score.success_rate,
        length_mean=score.length_mean,
        diverged_episodes=score.diverged_episodes,
    )


def outcome(
    tests: list[Measurement], target_return: float | None, target_success: float | None = None
) -> dict[str, Any]:
    """Returns the keys of `result.json` that depend on the tests alone."""
    passed = [test.reaches(target_return, target_success) for test in tests]
    first = passed.index(True) if any(passed) else len(tests)
    solved, later = tests[first] if any(passed) else None, passed[first + 1 :]
    return {
        "solved_iteration": solved and solved.iteration,
        "solved_env_steps": solved and solved.env_steps,
        "solved_seconds": solved and solved.seconds,
        "held": sum(later) / len(later) if later else None,
        "best_return": max((test.return_mean for test in tests), default=None),
        "final_return": tests[-1].return_mean if tests else None,
        "final_success_rate": tests[-1].success_rate if tests else None,
    }
