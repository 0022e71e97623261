"""The one training loop."""

from collections.abc import Iterator
from typing import Protocol

from mgail.config import Schedule
from mgail.environment import Environment


class Trainable[Outcome](Protocol):
    """What the loop needs of a `Driver`, or of anything else that learns."""

    itr: int
    env: Environment

    def train_step(self) -> None: ...

    def test(self) -> Outcome: ...


def dispatcher[Outcome](driver: Trainable[Outcome], schedule: Schedule) -> Iterator[Outcome | None]:
    """Trains and tests until the budget is spent.

    Yields after each iteration: its test's outcome, or None if it had no test. The driver is then
    between iterations, so the caller may save it or stop.
    """
    while driver.itr < schedule.n_train_iters and driver.env.steps < (schedule.max_env_steps or float("inf")):
        driver.train_step()
        outcome = driver.test() if driver.itr % schedule.test_interval == 0 else None
        driver.itr += 1
        yield outcome
