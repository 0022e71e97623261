import gymnasium
import numpy as np
import pytest

from mgail.environment import Environment


class Scripted(gymnasium.Env):
    """Gives one of `infos` at each step, and terminates after the last."""

    observation_space = action_space = gymnasium.spaces.Box(-1, 1, (1,))

    def __init__(self, infos):
        self.infos = infos

    def reset(self, *, seed=None, options=None):
        self.time = 0
        return np.zeros(1), {}

    def step(self, action):
        self.time += 1
        return np.zeros(1), 0.0, self.time == len(self.infos), False, self.infos[self.time - 1]


def finish(env, action=(0.0,)):
    while not env.end:
        env.step(np.float32(action))
    return env.take_steps()


@pytest.mark.parametrize(
    ("infos", "success"),
    [
        ([{}, {}], None),
        ([{"is_success": False}, {"is_success": np.float32(1)}], True),
        ([{"success": True}, {"success": np.False_}], False),
        ([{}, {"success": np.array([True])}], True),
    ],
)
def test_success_is_that_of_the_last_step(infos, success):
    env = Environment(Scripted(infos), 0)
    env.reset()
    env.step(np.zeros(1))
    assert env.take_steps().success is None
    assert finish(env).success is success


def test_success_counts_at_a_time_limit_too():
    env = Environment(gymnasium.wrappers.TimeLimit(Scripted([{"success": True}] * 9), 2), 0)
    env.reset()
    assert finish(env).success is True
