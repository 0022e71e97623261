import gymnasium
import numpy as np
import pytest

from amgail.demos import Demonstrations, fit
from mgail.environment import Environment
from mgail.episode import End, Episode
from mgail.errors import InputError
from tests.amgail.demos.examples import episodes


def make(env_id, **arguments):
    return Environment(gymnasium.make(env_id, **arguments), seed=0)


def fit_one(env, *fields, clip_actions=False, **more):
    (episode,) = fit(Demonstrations([Episode(*fields, **more)], [("file.npz", 1)]), env, clip_actions)
    return episode


@pytest.mark.parametrize(
    ("sizes", "message"),
    [((5, 1), "observations have size 5; expected 4"), ((4, 2), "actions have size 2; expected 1")],
)
def test_wrong_sizes_name_the_file(sizes, message):
    with pytest.raises(InputError, match=f"file.npz: episode 0: its {message} for InvertedPendulum-v5"):
        fit_one(make("InvertedPendulum-v5"), np.ones((3, sizes[0])), np.ones((3, sizes[1])))


@pytest.mark.parametrize("actions", [[[1], [-1]], [[0, 0, 1], [1, 0, 0]]])
def test_discrete_actions_become_one_hot_from_the_start_of_the_space(actions):
    gym = gymnasium.make("CartPole-v1")
    gym.action_space = gymnasium.spaces.Discrete(3, start=-1)
    assert fit_one(Environment(gym, 0), np.ones((2, 4)), actions).actions.tolist() == [[0, 0, 1], [1, 0, 0]]


@pytest.mark.parametrize("actions", [[[0], [2]], [[0], [0.5]], [[0, 1], [1, 1]]])
def test_an_impossible_discrete_action_is_refused(actions):
    with pytest.raises(InputError, match=r"file\.npz: episode 0: its action at step 1 is"):
        fit_one(make("CartPole-v1"), np.ones((2, 4)), actions)


@pytest.mark.parametrize(("clip_actions", "expected"), [(True, [[2], [-1]]), (False, [[5], [-1]])])
def test_actions_are_clipped_on_request(clip_actions, expected):
    found = fit_one(make("Pendulum-v1"), np.ones((2, 3)), [[5], [-1]], clip_actions=clip_actions)
    assert found.actions.tolist() == expected


@pytest.mark.parametrize("end", [End.TERMINATED, End.CUT])
def test_an_episode_as_long_as_the_limit_timed_out(end):
    found = fit(Demonstrations(episodes((end,) * 3)), make("InvertedPendulum-v5", max_episode_steps=4), False)
    assert [each.end for each in found] == [End.TIME_LIMIT, end, end]


def test_rows_without_marks_stay_a_piece_at_any_length():
    unmarked = Demonstrations.from_arrays(np.ones((200, 3)), np.ones(200))
    assert fit(unmarked, make("Pendulum-v1"), False)[0].end == End.CUT


@pytest.mark.parametrize(
    ("env_id", "arguments"),
    [
        ("InvertedPendulum-v5", {}),
        ("HalfCheetah-v5", {}),
        ("HalfCheetah-v5", {"exclude_current_positions_from_observation": False}),
        ("Hopper-v5", {}),
        ("Walker2d-v5", {}),
        ("Ant-v5", {}),
    ],
)
def test_a_rebuilt_pose_leads_to_the_same_next_state(env_id, arguments):
    env = make(env_id, **arguments)
    action = np.full(env.action_size, 0.05, np.float32)
    states = [env.reset(), env.step(action), env.step(action)]
    env.reset(fit_one(env, states, [action] * 2).poses[1])
    np.testing.assert_allclose(env.step(action), states[2], atol=1e-3)


def test_a_clipped_velocity_leaves_the_pose_unknown():
    observations = np.ones((2, 11))
    observations[1, -1] = -10
    assert np.isnan(fit_one(make("Hopper-v5"), observations, np.ones((2, 3))).poses).all(axis=1).tolist() == [0, 1]


def test_poses_in_the_file_come_first_if_they_fit():
    env, fields = make("InvertedPendulum-v5"), (np.ones((2, 4)), np.ones((1, 1)))
    assert fit_one(env, *fields, poses=[[2] * 4, [np.nan] * 4]).poses.tolist() == [[2] * 4, [1] * 4]
    assert fit_one(env, *fields, poses=np.zeros((2, 3))).poses.tolist() == [[1] * 4] * 2
    assert fit_one(make("CartPole-v1"), *fields, poses=np.zeros((2, 4))).poses is None
