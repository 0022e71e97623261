"""What some episodes say about a policy."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from mgail.environment import Outcome


class Score(NamedTuple):
    """`success_rate` is None if no episode reported on success."""

    return_mean: float
    return_std: float
    success_rate: float | None
    length_mean: float | None
    diverged_episodes: int
    episodes: int

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], time_limit: int | None) -> Score:
        totals, marks = returns_of(outcomes, time_limit), [each.success for each in outcomes]
        return cls(
            return_mean=float(np.mean(totals)),
            return_std=float(np.std(totals)),
            success_rate=None if set(marks) == {None} else marks.count(True) / len(marks),
            length_mean=float(np.mean([each.length for each in outcomes])),
            diverged_episodes=sum(each.diverged for each in outcomes),
            episodes=len(outcomes),
        )

    @property
    def rank(self) -> tuple[float, float, float]:
        """Higher is better: more success, then fewer diverged episodes, then more return."""
        return self.success_rate or 0.0, -self.diverged_episodes / self.episodes, self.return_mean


def returns_of(outcomes: Sequence[Outcome], time_limit: int | None) -> list[float]:
    """Where steps cost, diverging must not pay: the steps that it spared cost as much as those of the worst episode."""
    cost = min([0.0, *(each.total / each.length for each in outcomes if each.length)])
    full = time_limit or max(each.length for each in outcomes)
    return [each.total + cost * (full - each.length) if each.diverged else each.total for each in outcomes]


def number(value: float) -> str:
    """A return as people read it: four significant digits, and every digit before the point."""
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def describe(return_mean: float, success_rate: float | None) -> str:
    return ("" if success_rate is None else f"success {success_rate:.0%}, ") + f"return {number(return_mean)}"
