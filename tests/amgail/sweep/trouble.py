"""A pendulum that misbehaves for as long as a file tells it to."""

import os
import signal
import time
from pathlib import Path

import gymnasium
from gymnasium.envs.mujoco.inverted_pendulum_v5 import InvertedPendulumEnv

ENV = f"{__name__}:Troubled-v0"


class Troubled(InvertedPendulumEnv):
    """The file `orders` holds raise, die or hang. It is obeyed at the first step after the file `cue` appears."""

    def __init__(self, orders, cue="", **more):
        super().__init__(**more)
        self.orders, self.cue = Path(orders), cue

    def step(self, action):
        if self.orders.exists() and (not self.cue or any(self.orders.parent.glob(self.cue))):
            os.write(1, b"noise on standard output\n")
            order = self.orders.read_text()
            if order == "raise":
                raise ZeroDivisionError("as ordered")
            if order == "die":
                os.kill(os.getpid(), signal.SIGKILL)
            self.orders.unlink()
            report = self.orders.with_suffix(".partial")
            report.write_text(f"{os.getpid()} {os.getppid()}")
            report.rename(self.orders.with_suffix(".pids"))
            time.sleep(600)
        return super().step(action)


gymnasium.register("Troubled-v0", entry_point=Troubled, max_episode_steps=100)
