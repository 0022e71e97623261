"""The small and the large input. Both are random episodes, on which nothing was tuned."""

import functools
import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from amgail import api
from amgail.demos import Demonstrations
from amgail.demos.tiers.bands import first_steps
from amgail.tasks.environments import make_gym
from amgail.tasks.playing import play
from mgail.environment import Environment

# More steps than this repeat the same episodes, which take minutes to record.
MOST_RECORDED = 20_000


@dataclass
class Input:
    """Makes each file when it is first asked for."""

    env: str
    steps: int
    report_seeds: int
    folder: Path

    @property
    def name(self) -> str:
        return f"{self.env}, {self.steps:,} steps"

    @functools.cached_property
    def demonstrations(self) -> Demonstrations:
        rng = np.random.default_rng(0)
        with make_gym(self.env) as gym:
            env = Environment(gym, seed=0)
            played = play(env, lambda _: rng.uniform(-1, 1, env.action_size).astype(np.float32))
            recorded = first_steps(played, min(self.steps, MOST_RECORDED))
        return Demonstrations(first_steps(itertools.cycle(recorded), self.steps))

    @functools.cached_property
    def npz(self) -> Path:
        self.demonstrations.save(self.folder / "demos.npz")
        return self.folder / "demos.npz"

    @functools.cached_property
    def run_dir(self) -> Path:
        """A finished run of one iteration, with a full agent buffer."""
        api.train(self.env, self.npz, self.folder / "run", n_train_iters=1)
        return self.folder / "run"
