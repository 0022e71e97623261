"""The dispatcher's loop, with its tests recorded, its best policy kept and its state saved."""

import contextlib
import logging
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from amgail.policies.policy import BEST_FILE, LAST_FILE, Policy
from amgail.runs import advice, origin, resuming, run_folder
from amgail.runs.checkpoints import Record
from amgail.runs.history import Measurement, measure, outcome
from amgail.runs.interrupts import Interrupts
from amgail.runs.progress import ProgressBar
from amgail.runs.run_folder import RunFolder
from amgail.runs.shortlist import Candidate, Shortlist
from amgail.runs.trainer import Test, Trainer
from mgail import checkpoint
from mgail.episode import Episode
from mgail.main import dispatcher

if TYPE_CHECKING:
    from amgail.runs.events import EventLog

logger = logging.getLogger(__name__)

# Called after each test. A true answer ends the run.
Callback = Callable[[Measurement], bool | None]


@dataclass(frozen=True)
class Result:
    """`policy` is the best one, and `summary` is what `result.json` holds."""

    policy: Policy
    last_policy: Policy
    tests: list[Measurement]
    summary: dict[str, Any]


class Run:
    """A trainer, and what has been measured of it. Without a folder, it writes nothing."""

    def __init__(
        self, trainer: Trainer, folder: RunFolder | None, fingerprint: str, episodes: list[Episode], started: float
    ) -> None:
        self.settings = trainer.settings
        self.trainer = trainer
        self.folder = folder
        self.fingerprint = fingerprint
        self.episodes = episodes
        self.demos_returns = [each.total_reward for each in episodes if each.whole and each.total_reward is not None]
        self.demos_return = statistics.fmean(self.demos_returns) if self.demos_returns else None
        self.started = started
        self.tests: list[Measurement] = []
        self.shortlist = Shortlist()
        self.odd_columns: list[int] = []
        self._events: EventLog | None = None

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self.started, 3)

    @property
    def best(self) -> Policy:
        return self.shortlist.best.policy if self.shortlist.best else self.trainer.policy()

    def restore(self, state: checkpoint.State, winner: Candidate | None) -> None:
        """`winner` is the best policy of a run that had finished. Its checkpoint is from before that was chosen."""
        trainer, record = self.trainer, Record.from_state(state)
        trainer.restore(state)
        self.tests, self.shortlist, self.odd_columns = record.tests, record.shortlist, record.odd_columns
        self.started -= record.seconds
        if winner:
            self.shortlist.keep(winner)
            self.save(again=True)
        logger.info("Resuming at iteration %d.", trainer.itr)
        if not trainer.env.replayable and self.settings.chosen.needs_env:
            logger.warning(
                "%s resumes at a fresh episode, because its state cannot be restored. "
                "The run may differ from an uninterrupted one.",
                trainer.env.name,
            )

    def save(self, again: bool = False) -> None:
        """Call only between iterations."""
        if self.folder:
            record = Record(
                settings=self.settings.in_use(),
                demonstrations=self.fingerprint,
                environment=resuming.identity(self.trainer.env),
                seconds=self.seconds,
                tests=self.tests,
                shortlist=self.shortlist,
                odd_columns=self.odd_columns,
            )
            self.folder.checkpoints.write(self.trainer, record, again)
            self.trainer.policy().save(self.folder.path / LAST_FILE)
            self.best.save(self.folder.path / BEST_FILE)

    def train(self, callback: Callback | None, progress: bool, interrupts: Interrupts) -> None:
        """Runs until the budget, the target, the callback or a signal ends it, and saves."""
        trainer, settings, first = self.trainer, self.settings, self.trainer.itr
        if first:
            self._publish()
        solved = any(map(self._ends_run, self.tests))
        iterations = () if solved else dispatcher(trainer, settings)
        seen = len(self.tests)
        if not first and trainer.init_policy and settings.n_episodes_test:
            self._add_test(trainer.test_of(trainer.init_policy))
        # Iteration 0 can be long, and before its end there is nothing to save.
        interrupts.postponed = bool(self.folder and first)
        with contextlib.closing(ProgressBar(settings, trainer.itr, trainer.env.steps, progress)) as bar:
            for played in iterations:
                interrupts.postponed = bool(self.folder)
                if played:
                    self._after_test(played)
                new, seen = self.tests[seen:], len(self.tests)
                stop = any([self._stops_at(test, callback) for test in new])  # noqa: C419 (the callback sees each)
                bar.update(trainer.itr, trainer.env.steps, self.tests[-1] if self.tests else None)
                if stop or interrupts.received:
                    break
                if self.folder and self.folder.checkpoints.due(settings.checkpoint_seconds):
                    self.save()
        self.save()
        if trainer.itr == first:
            needed = resuming.needed_to_extend(settings, first, trainer.env.steps, solved)
            logger.info("Nothing is left to train. To extend the run, %s.", needed)

    def _after_test(self, played: Test) -> None:
        before, first = self.shortlist.best, self.trainer.itr == 1
        test = self._add_test(played)
        # A resumed run returns to its checkpoint's best policy, and only an exact one is sure to find this one again.
        if first or (not self.trainer.env.built_in and before and played.score.rank > before.score.rank):
            self.save()
        self._publish(None if first else test)

    def _stops_at(self, test: Measurement, callback: Callback | None) -> bool:
        try:
            return bool(callback and callback(test)) or self._ends_run(test)
        except BaseException:
            self.save()
            raise

    def _ends_run(self, test: Measurement) -> bool:
        settings = self.settings
        return settings.stop_when_solved and test.reaches(settings.target_return, settings.target_success)

    def _add_test(self, played: Test) -> Measurement:
        test = measure(self.trainer, played, self.seconds)
        if not self.tests:
            self.odd_columns = advice.unlike_starts(self.episodes, played.starts)
            if self.settings.target_success is not None and test.success_rate is None:
                logger.warning('target_success needs info["is_success"] or info["success"], and this test saw neither.')
        self.tests.append(test)
        self.shortlist.add(Candidate(test.iteration, played.score, played.policy))
        return test

    def _publish(self, new: Measurement | None = None) -> None:
        """Adds the `new` test to the folder. Without one, replaces whatever a killed or finished run left there."""
        from amgail.runs.events import EventLog

        if not self.folder:
            return
        if new is None or (self.shortlist.best and self.shortlist.best.iteration == new.iteration):
            self.best.save(self.folder.path / BEST_FILE)
        if new and self._events:
            self.folder.add_test(new)
            self._events.add(new)
        else:
            self.folder.write_tests(self.tests)
            self._events = EventLog(self.folder.path / run_folder.EVENTS, self.tests)

    def finish(self) -> Result:
        trainer = self.trainer
        if self.tests:
            self._choose_best()
        summary = self._summary()
        if self.folder:
            self.best.save(self.folder.path / BEST_FILE)
            self.folder.write_tests(self.tests)
            self.draw()
            self.folder.write_json(run_folder.RESULT, summary)
        return Result(self.best, trainer.policy(), self.tests, summary)

    def _choose_best(self) -> None:
        """No checkpoint holds what is played here, so an extended run learns and tests as an uninterrupted one."""
        trainer = self.trainer
        if self.tests[-1].iteration < trainer.itr - 1 and (closing := trainer.test(closing=True)):
            self._publish(self._add_test(closing))
        last = Candidate(trainer.itr - 1, self.tests[-1].score(self.settings.n_episodes_test), trainer.policy())
        self.shortlist.hold_final(last, trainer.env.steps + trainer.test_env.steps, trainer.score_in_final)

    def _summary(self) -> dict[str, Any]:
        trainer, settings, best = self.trainer, self.settings, self.shortlist.best
        summary = {
            "iterations": trainer.itr,
            "env_steps": trainer.env.steps,
            "seconds": self.seconds,
            **outcome(self.tests, settings.target_return, settings.target_success),
            "best_policy": best and {"iteration": best.iteration, **best.score._asdict()},
            "validation_loss": None,
            "repeat_action_loss": None,
            **trainer.learner.summary(),
            "promotions": trainer.learner.metrics().promotions,
            "test_env_steps": trainer.test_env.steps,
            "diverged_episodes": trainer.env.diverged + trainer.test_env.diverged,
            **origin.Origin(self.fingerprint, origin.describe(trainer.env))._asdict(),
            "demos_return": self.demos_return,
            "demos_returns": [round(total, 3) for total in self.demos_returns],
            "advice": advice.advise(settings, self.tests, self.demos_return, self.odd_columns, self.trainer.columns),
            "settings": {k: list(v) if isinstance(v, tuple) else v for k, v in settings.in_use().items()},
        }
        if best and all(test.iteration != best.iteration for test in self.tests):  # it is from an earlier closing test
            summary["best_return"] = max(summary["best_return"], best.score.return_mean)
        return summary

    def draw(self) -> None:
        if self.folder and self.tests:
            from amgail.runs.curve import draw_curve

            draw_curve(self.folder.path / run_folder.CURVE, self.settings, self.tests, self.demos_return)
