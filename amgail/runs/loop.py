"""The dispatcher's loop, with its tests recorded, its best policy kept and its state saved."""

import contextlib
import logging
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from amgail.policies.policy import BEST_FILE, LAST_FILE, Policy
from amgail.runs import origin, resuming, run_folder
from amgail.runs.checkpoints import Record
from amgail.runs.history import Measurement, best_return, measure, outcome
from amgail.runs.interrupts import Interrupts
from amgail.runs.progress import ProgressBar
from amgail.runs.run_folder import RunFolder
from amgail.runs.trainer import Test, Trainer
from mgail import checkpoint
from mgail.main import dispatcher

if TYPE_CHECKING:
    from amgail.runs.events import EventLog

logger = logging.getLogger(__name__)

# Called after each test. A true answer ends the run.
Callback = Callable[[Measurement], bool | None]


@dataclass(frozen=True)
class Result:
    """`policy` is the one that tested best, and `summary` is what `result.json` holds."""

    policy: Policy
    last_policy: Policy
    tests: list[Measurement]
    summary: dict[str, Any]


class Run:
    """A trainer, and what has been measured of it. Without a folder, it writes nothing."""

    def __init__(
        self,
        trainer: Trainer,
        folder: RunFolder | None,
        fingerprint: str,
        demos_returns: list[float],
        started: float,
    ) -> None:
        self.settings = trainer.settings
        self.trainer = trainer
        self.folder = folder
        self.fingerprint = fingerprint
        self.demos_returns = demos_returns
        self.demos_return = statistics.fmean(demos_returns) if demos_returns else None
        self.started = started
        self.tests: list[Measurement] = []
        self.best = self.trainer.policy()
        self._events: EventLog | None = None

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self.started, 3)

    def restore(self, state: checkpoint.State) -> None:
        trainer, record = self.trainer, Record.from_state(state)
        trainer.restore(state)
        self.tests, self.best = record.tests, record.best
        self.started -= record.seconds
        logger.info("Resuming at iteration %d.", trainer.itr)
        if not trainer.env.replayable:
            logger.warning(
                "%s resumes at a fresh episode, because its state cannot be restored. "
                "The run may differ from an uninterrupted one.",
                trainer.env.name,
            )

    def save(self) -> None:
        """Call only between iterations."""
        if self.folder:
            record = Record(
                settings=self.settings.in_use(),
                demonstrations=self.fingerprint,
                environment=resuming.identity(self.trainer.env),
                seconds=self.seconds,
                tests=self.tests,
                best=self.best,
            )
            self.folder.checkpoints.write(self.trainer, record)
            self.trainer.policy().save(self.folder.path / LAST_FILE)

    def train(self, callback: Callback | None, progress: bool, interrupts: Interrupts) -> None:
        """Runs until the budget, the target, the callback or a signal ends it, and saves."""
        trainer, settings, first = self.trainer, self.settings, self.trainer.itr
        if self.tests:
            self._publish()
        iterations = () if any(map(self._ends_run, self.tests)) else dispatcher(trainer, settings)
        # Iteration 0 can be long, and before its end there is nothing to save.
        interrupts.postponed = bool(self.folder and self.tests)
        with contextlib.closing(ProgressBar(settings, trainer.itr, trainer.env.steps, progress)) as bar:
            for played in iterations:
                interrupts.postponed = bool(self.folder)
                stop = played is not None and self._after_test(played, callback)
                bar.update(trainer.itr, trainer.env.steps, self.tests[-1])
                if stop or interrupts.received:
                    break
                if self.folder and self.folder.checkpoints.due(settings.checkpoint_seconds):
                    self.save()
        self.save()
        if trainer.itr == first:
            logger.info("Nothing is left to train under n_train_iters, max_env_steps and stop_when_solved.")

    def _after_test(self, played: Test, callback: Callback | None) -> bool:
        test = self._add_test(played)
        first = len(self.tests) == 1
        # A resumed run returns to its checkpoint's best policy, and only an exact one is sure to find this one again.
        if first or (not self.trainer.env.replayable and test.return_mean > best_return(self.tests[:-1])):
            self.save()
        self._publish(None if first else test)
        try:
            return bool(callback and callback(test)) or self._ends_run(test)
        except BaseException:
            self.save()
            raise

    def _ends_run(self, test: Measurement) -> bool:
        return self.settings.stop_when_solved and test.reaches(self.settings.target_return)

    def _add_test(self, played: Test) -> Measurement:
        test = measure(self.trainer, played, self.seconds)
        self.tests.append(test)
        if test.return_mean == best_return(self.tests):
            self.best = self.trainer.policy()
        return test

    def _publish(self, new: Measurement | None = None) -> None:
        """Adds the `new` test to the folder. Without one, replaces whatever a killed or finished run left there."""
        from amgail.runs.events import EventLog

        if not self.folder:
            return
        if new is None or new.return_mean == best_return(self.tests):
            self.best.save(self.folder.path / BEST_FILE)
        if new and self._events:
            self.folder.add_test(new)
            self._events.add(new)
        else:
            self.folder.write_tests(self.tests)
            self._events = EventLog(self.folder.path / run_folder.EVENTS, self.tests)

    def finish(self) -> Result:
        trainer = self.trainer
        if self.tests[-1].iteration < trainer.itr - 1:
            # The last policy should have its own score. No checkpoint holds this test, so an extended run forgets it.
            self._publish(self._add_test(trainer.test(closing=True)))
        summary = {
            "iterations": trainer.itr,
            "env_steps": trainer.env.steps,
            "seconds": self.seconds,
            **outcome(self.tests, self.settings.target_return),
            "promotions": trainer.learner.metrics().promotions,
            "test_env_steps": trainer.test_env.steps,
            "diverged_episodes": trainer.env.diverged + trainer.test_env.diverged,
            **origin.Origin(self.fingerprint, origin.describe(trainer.env))._asdict(),
            "demos_return": self.demos_return,
            "demos_returns": [round(total, 3) for total in self.demos_returns],
            "settings": {k: list(v) if isinstance(v, tuple) else v for k, v in self.settings.in_use().items()},
        }
        if self.folder:
            self.draw()
            self.folder.write_json(run_folder.RESULT, summary)
        return Result(self.best, self.trainer.policy(), self.tests, summary)

    def draw(self) -> None:
        if self.folder:
            from amgail.runs.curve import draw_curve

            draw_curve(self.folder.path / run_folder.CURVE, self.settings, self.tests, self.demos_return)
