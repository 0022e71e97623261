"""A run's tests, and the result that follows from them."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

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

    def reaches(self, target_return: float | None) -> bool:
        return target_return is not None and self.return_mean >= target_return


def measure(trainer: "Trainer", test: "Test", seconds: float) -> Measurement:
    """Describes the test of the iteration that has just ended."""
    returns, metrics = [episode.total_reward or 0.0 for episode in test.episodes], trainer.learner.metrics()
    totals = metrics.expert_returns
    by_code = {f"code_{code}_return": mean for code, mean in enumerate(test.code_returns)}
    return Measurement(
        iteration=trainer.itr - 1,
        env_steps=trainer.env.steps,
        seconds=seconds,
        return_mean=float(np.mean(returns)),
        return_std=float(np.std(returns)),
        promotions=metrics.promotions,
        expert_returns=np.quantile(totals, [0, 0.25, 0.5, 0.75, 1]).tolist() if any(totals) else [],
        losses={name: float(value) for name, value in metrics.losses.items()} | by_code,
    )


def best_return(tests: list[Measurement]) -> float:
    return max(test.return_mean for test in tests)


def outcome(tests: list[Measurement], target_return: float | None) -> dict[str, Any]:
    """Returns the keys of `result.json` that depend on the tests alone."""
    passed = [test.reaches(target_return) for test in tests]
    first = passed.index(True) if any(passed) else len(tests)
    solved, later = tests[first] if any(passed) else None, passed[first + 1 :]
    return {
        "solved_iteration": solved and solved.iteration,
        "solved_env_steps": solved and solved.env_steps,
        "solved_seconds": solved and solved.seconds,
        "held": sum(later) / len(later) if later else None,
        "best_return": best_return(tests),
        "final_return": tests[-1].return_mean,
    }
