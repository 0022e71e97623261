"""One run from start to end: the dispatcher's loop, with tests recorded and policies kept."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np

from amgail import demos, run_folder, wiring
from amgail.environments import make_gym
from amgail.history import Measurement, outcome
from amgail.policy import BEST_FILE, LAST_FILE, Policy
from amgail.progress import ProgressBar
from amgail.run_folder import RunFolder
from amgail.settings import Settings
from mgail.environment import Environment
from mgail.errors import InputError

if TYPE_CHECKING:
    from mgail.driver import Driver

EnvFactory = Callable[[], gymnasium.Env[Any, Any]]
# Called after each test. A true answer stops the run.
Callback = Callable[[Measurement], bool | None]


@dataclass(frozen=True)
class Result:
    """`policy` is the one that tested best, and `summary` is what `result.json` holds."""

    policy: Policy
    last_policy: Policy
    tests: list[Measurement]
    summary: dict[str, Any]


class Run:
    """A driver, and what has been measured of it."""

    def __init__(self, settings: Settings, driver: "Driver", folder: RunFolder | None, started: float) -> None:
        self.settings = settings
        self.driver = driver
        self.folder = folder
        self.started = started
        self.tests: list[Measurement] = []
        self.best = self.policy()

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self.started, 3)

    @property
    def promotions(self) -> int:
        return getattr(self.driver.algorithm.er_expert, "promotions", 0)

    def policy(self) -> Policy:
        return Policy.of(self.driver.algorithm, self.settings.env, self.settings.env_kwargs)

    def record_test(self, returns: list[float]) -> Measurement:
        driver = self.driver
        totals = [score.total for score in driver.algorithm.er_expert.scores.values()]
        test = Measurement(
            iteration=driver.itr - 1,
            env_steps=driver.env.steps,
            seconds=self.seconds,
            return_mean=float(np.mean(returns)),
            return_std=float(np.std(returns)),
            promotions=self.promotions,
            expert_returns=np.quantile(totals, [0, 0.25, 0.5, 0.75, 1]).tolist() if any(totals) else [],
            losses=dict(driver.stats),
        )
        if all(test.return_mean >= earlier.return_mean for earlier in self.tests):
            self.best = self.policy()
            if self.folder:
                self.best.save(self.folder.path / BEST_FILE)
        self.tests.append(test)
        if self.folder:
            self.folder.add_test(test)
        return test

    def train(self, callback: Callback | None, bar: ProgressBar) -> None:
        from mgail.main import dispatcher

        target = self.settings.target_return
        returns = None
        for returns in dispatcher(self.driver):
            bar.update(self.driver.itr, self.driver.env.steps)
            if returns is not None:
                test = self.record_test(returns)
                bar.show(test)
                solved = target is not None and test.return_mean >= target
                if (callback and callback(test)) or (solved and self.settings.stop_when_solved):
                    break
        if returns is None:
            # The budget ended between tests, and the last policy should have its own score.
            self.record_test(self.driver.test(record=False))

    def finish(self, demos_return: float | None) -> Result:
        driver = self.driver
        summary = {
            "iterations": driver.itr,
            "env_steps": driver.env.steps,
            "seconds": self.seconds,
            **outcome(self.tests, self.settings.target_return),
            "promotions": self.promotions,
            "test_env_steps": driver.test_env.steps,
            "diverged_episodes": driver.env.diverged + driver.test_env.diverged,
            "demos_return": demos_return,
            "settings": self.settings.in_use(),
        }
        result = Result(self.best, self.policy(), self.tests, summary)
        if self.folder:
            from amgail.curve import draw_curve

            result.last_policy.save(self.folder.path / LAST_FILE)
            draw_curve(self.folder.path / run_folder.CURVE, self.settings, self.tests, demos_return)
            self.folder.write_json(run_folder.RESULT, summary)
        return result


def train(
    settings: Settings,
    run_dir: Path | None = None,
    *,
    demonstrations: demos.Demonstrations | None = None,
    env_factory: EnvFactory | None = None,
    callback: Callback | None = None,
    progress: bool = False,
) -> Result:
    """Trains to the end of the budget. Without `run_dir`, it writes nothing."""
    started = time.monotonic()
    with contextlib.ExitStack() as stack:

        def environment(consumer: str) -> Environment:
            window = {"render_mode": "human"} if settings.render else {}
            gym = env_factory() if env_factory else make_gym(settings.env, settings.env_kwargs, **window)
            return Environment(stack.enter_context(gym), settings.seed, consumer)

        env, test_env = environment("environment"), environment("test_environment")
        if demonstrations is None:
            if not settings.demos:
                raise InputError("Name the demonstrations: --demos=tier1, tier2, tier3 or a file.")
            demonstrations = demos.load(settings.demos, settings.env)
        episodes = demos.fit(demonstrations, env, clip_actions=settings.recipe == "tuned")
        er_expert = wiring.expert_buffer(settings, episodes, env)
        totals = [each.total_reward for each in episodes if each.whole and each.total_reward is not None]

        folder = RunFolder(run_dir) if run_dir else None
        if folder:
            folder.create(settings)
        run = Run(settings, wiring.build_driver(settings, er_expert, env, test_env), folder, started)
        run.train(callback, stack.enter_context(contextlib.closing(ProgressBar(settings, enabled=progress))))
        return run.finish(float(np.mean(totals)) if totals else None)
