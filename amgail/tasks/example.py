"""The example of docs/your_task.md: a simulated boat that must dock, and the log of a scripted, careless pilot."""

import csv
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from amgail.outputs import new_output
from mgail.types import Array

SECONDS_PER_STEP, TIME_LIMIT = 0.1, 100
DRAG, CURRENT = 0.8, np.array([0.0, -0.3])
NEAR, SLOW = 0.1, 0.15
HEADER = "time,trial,position_x,position_y,velocity_x,velocity_y,dock_x,dock_y,thrust_x,thrust_y,success"

Observation = dict[str, Array]


class Dock(gymnasium.Env[Any, Array]):
    """Pays 1, and ends, when the boat lies still at the dock. A current pushes it aside."""

    def __init__(self) -> None:
        self.observation_space = spaces.Dict(
            {key: spaces.Box(-20, 20, (2,)) for key in ("position", "velocity", "dock")}
        )
        self.action_space = spaces.Box(-1, 1, (2,))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.position, self.velocity = self.np_random.uniform(-0.5, 0.5, 2), np.zeros(2)
        self.dock = self.np_random.uniform([1.5, -0.5], [2.5, 0.5])
        return self._observe(), {}

    def step(self, action: Array) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self.velocity += SECONDS_PER_STEP * (action + CURRENT - DRAG * self.velocity)
        self.position += SECONDS_PER_STEP * self.velocity
        docked = bool(np.linalg.norm(self.position - self.dock) < NEAR and np.linalg.norm(self.velocity) < SLOW)
        return self._observe(), float(docked), docked, False, {"is_success": docked}

    def _observe(self) -> Observation:
        values = {"position": self.position, "velocity": self.velocity, "dock": self.dock}
        return {key: value.astype(np.float32) for key, value in values.items()}


gymnasium.register("Dock-v0", f"{__name__}:Dock", max_episode_steps=TIME_LIMIT)


def write_log(path: str | os.PathLike[str], trials: int, seed: int) -> None:
    """Writes a new CSV file as a rig would: its own column names, a success mark, and no rewards."""
    rng = np.random.default_rng(seed)
    with new_output(Path(path), overwrite=False) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        log = csv.writer(file)
        log.writerow(HEADER.split(","))
        for trial in range(trials):
            rows, docked = zip(*_trial(rng), strict=True)
            for step, row in enumerate(rows):
                log.writerow([f"{step * SECONDS_PER_STEP:.1f}", trial, *(f"{x:.4f}" for x in row), int(docked[-1])])


def _trial(rng: np.random.Generator) -> Iterator[tuple[Array, bool]]:
    """The pilot sometimes waits before setting off, and sometimes aims beside the dock."""
    boat = Dock()
    boat.reset(seed=int(rng.integers(2**31)))
    wait = 30 if rng.random() < 0.15 else 0
    aim = boat.dock + (rng.uniform(0.3, 0.6, 2) if rng.random() < 0.3 else 0)
    for step in range(TIME_LIMIT):
        steering = 1.2 * (aim - boat.position) - 1.3 * boat.velocity + rng.normal(0, 0.1, 2)
        thrust = np.clip(steering * (step >= wait) - CURRENT, -1, 1)
        row = np.concatenate([boat.position, boat.velocity, boat.dock, thrust])
        docked = boat.step(thrust)[2]
        yield row, docked
        if docked:
            return
