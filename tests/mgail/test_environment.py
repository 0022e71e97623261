import gymnasium
import numpy as np
import pytest
from gymnasium.envs.mujoco.inverted_pendulum_v5 import InvertedPendulumEnv

from mgail import checkpoint
from mgail.environment import DivergedError, Environment
from mgail.episode import End
from mgail.errors import TrainingError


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


class Greedy(Scripted):
    """Notes each action, changes it in place, and truncates by itself."""

    def __init__(self, space, length=1):
        self.action_space, self.length, self.given = space, length, []

    def step(self, action):
        self.given.append(np.copy(action))
        action *= 0
        return np.zeros(1), 1.0, False, len(self.given) == self.length, {}


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("space_type", [np.float32, np.float64])
@pytest.mark.parametrize("action_type", [np.float32, np.float64])
def test_step_gets_its_own_copy_of_an_action_in_the_space(raw, space_type, action_type):
    gym = Greedy(gymnasium.spaces.Box(-0.1, 0.1, (3, 1), space_type))
    env, action = Environment(gym, 0), np.array([0.1, -7, 0.0625], action_type)
    env.raw_actions = raw
    env.reset()
    env.step(action)
    assert gym.given[0] in gym.action_space
    assert action[1] == -7
    np.testing.assert_array_equal(env.take_steps().actions, np.float32([[0.1, -7 if raw else -0.1, 0.0625]]))


def test_what_no_bound_can_mend_never_reaches_step():
    for space, action, error in [
        (gymnasium.spaces.Box(-1, 1), np.array([np.nan]), DivergedError),
        (gymnasium.spaces.Discrete(2), 2, TrainingError),
    ]:
        env = Environment(Greedy(space), 0)
        env.reset()
        with pytest.raises(error):
            env.step(action)
        assert not env.gym.given


def test_only_gymnasiums_own_mujoco_tasks_get_raw_actions():
    for gym, force in (gymnasium.make("InvertedPendulum-v5"), 9), (Aimed(), 3):
        env = Environment(gym, 0)
        env.raw_actions = True
        env.reset()
        env.step(np.float32([9]))
        assert gym.unwrapped.data.ctrl[0] == force


def test_an_environment_may_truncate_by_itself():
    env = Environment(Greedy(Scripted.action_space, 1500), 0)
    env.reset()
    episode = finish(env)
    assert (env.time_limit, episode.length, episode.end) == (None, 1500, End.TIME_LIMIT)


class Aimed(InvertedPendulumEnv):
    """Observes a goal that is no part of qpos or qvel. It is drawn at each reset, or given once."""

    def __init__(self, goal=None):
        super().__init__()
        self.given_goal = goal

    def reset_model(self):
        self.goal = self.given_goal or self.np_random.uniform()
        return super().reset_model()

    def _get_obs(self):
        return super()._get_obs() - self.goal


@pytest.mark.parametrize(
    "name", ["InvertedPendulum", "HalfCheetah", "Hopper", "Walker2d", "Ant", "Humanoid", "Reacher", "Swimmer"]
)
def test_gymnasiums_tasks_take_poses(name):
    assert Environment(gymnasium.make(f"{name}-v5"), 0).takes_poses


@pytest.mark.parametrize(("goal", "posed"), [(None, False), (0.5, True)])
def test_a_pose_is_set_only_where_it_is_the_whole_state(goal, posed):
    env = Environment(Aimed(goal), 0)
    env.reset(np.array([0.5, 0, 0, 0]))
    assert (env.gym.data.qpos[0] == 0.5) == posed
    env.step(np.zeros(1))
    assert env.take_steps().from_reset != posed


@pytest.mark.parametrize(("goal", "exact"), [(0.01, True), (0.02, False)])
def test_a_replay_that_leads_elsewhere_is_given_up(goal, exact):
    source, target = Environment(Aimed(0.01), 0), Environment(Aimed(goal), 0)
    source.reset()
    source.step(np.zeros(1))
    checkpoint.restore(target, checkpoint.state_of(source))
    assert (target.replayable, target.get_status(), target.steps) == (exact, not exact, 1)
