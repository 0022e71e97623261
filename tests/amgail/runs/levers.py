"""A task of one step with success, and an algorithm whose policy follows a script."""

from dataclasses import dataclass

import gymnasium
import numpy as np

from amgail.algorithms.interface import Algorithm, Learner, Metrics
from amgail.demos import Demonstrations
from amgail.policies.policy import Policy
from amgail.runs.training import train
from amgail.settings import resolve
from mgail import ops
from mgail.common import Normalization
from mgail.episode import Episode
from mgail.setting import Checked, setting


class Lever(gymnasium.Env):
    """The action is the chance of success, and it costs as much. A negative one diverges."""

    observation_space = action_space = gymnasium.spaces.Box(-1, 1, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return np.zeros(1), {}

    def step(self, action):
        reward = np.nan if action[0] < 0 else -action[0]
        return np.zeros(1), reward, True, False, {"is_success": self.np_random.uniform() < action[0]}


@dataclass(frozen=True, kw_only=True)
class Script(Checked):
    pulls: tuple[float, ...] = setting((), "The policy's action after each iteration.")
    practice: int = setting(0, "Steps to count in an iteration.")


class Scripted(Learner):
    saved = ("pull",)

    def __init__(self, setup, settings):
        self.env, self.settings, self.pull = setup.env, settings, 0.0

    def train_step(self, iteration):
        self.pull = self.settings.pulls[iteration]
        self.env.steps += self.settings.practice

    def policy(self):
        shapes = ops.mlp_shapes([1, 1, 1, 1])
        weights = {name: {part: np.zeros(shapes[name][part], np.float32) for part in shapes[name]} for name in shapes}
        return Policy.of(weights, Normalization(*np.float32([[0], [1], [self.pull], [1]])), self.env)

    def metrics(self):
        return Metrics({})


SCRIPTED = Algorithm(build=Scripted, settings=Script, takes_init_policy=True, promotes=True)
OFFLINE = Algorithm(build=Scripted, settings=Script, needs_env=False)
OFFLINE_FROM_A_POLICY = Algorithm(build=Scripted, settings=Script, needs_env=False, takes_init_policy=True)


def pull(policy):
    return float(policy(np.zeros(1))[0])


def run(pulls, run_dir=None, start=0.0, options=None, **given):
    settings = resolve(
        **{"algorithm": SCRIPTED, "pulls": pulls, "n_train_iters": len(pulls), "test_interval": 1} | given
    )
    shown = Demonstrations([Episode(np.full((2, 1), start), np.ones((1, 1)), np.zeros(1))] * 3)
    return train(settings, run_dir, **{"demonstrations": shown, "env_factory": Lever} | (options or {}))
