"""A run's tests, and the result that follows from them."""

from typing import Any, NamedTuple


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


def outcome(tests: list[Measurement], target_return: float | None) -> dict[str, Any]:
    """Returns the keys of `result.json` that depend on the tests alone."""
    passed = [target_return is not None and test.return_mean >= target_return for test in tests]
    first = passed.index(True) if any(passed) else len(tests)
    solved, later = tests[first] if any(passed) else None, passed[first + 1 :]
    return {
        "solved_iteration": solved and solved.iteration,
        "solved_env_steps": solved and solved.env_steps,
        "solved_seconds": solved and solved.seconds,
        "held": sum(later) / len(later) if later else None,
        "best_return": max(test.return_mean for test in tests),
        "final_return": tests[-1].return_mean,
    }
