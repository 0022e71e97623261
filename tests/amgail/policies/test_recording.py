import numpy as np
from gymnasium import spaces

from amgail import evaluate, load_demos, record
from mgail.episode import End
from tests.amgail.toys import ACTIONS, OBSERVATIONS, TOY, toy_kwargs, untrained


def test_a_function_sees_raw_observations_and_its_choices_are_saved_as_given(tmp_path):
    seen, chosen = [], [1, -1, 0, -1, 1, 1]

    def choose(observation):
        seen.append(spaces.flatten(OBSERVATIONS["dict"], observation))
        return chosen[len(seen) - 1]

    record(choose, 2, env=TOY, env_kwargs=toy_kwargs("dict", "choice", 3)).save(tmp_path / "d.npz")
    episodes = load_demos(tmp_path / "d.npz").episodes
    np.testing.assert_array_equal(np.vstack([each.observations[:-1] for each in episodes]), np.float32(seen))
    assert np.vstack([each.actions for each in episodes]).tolist() == [[each] for each in chosen]
    assert [(each.total_reward, each.end) for each in episodes] == [(0, End.TERMINATED), (1, End.TERMINATED)]


def test_a_function_may_reuse_its_array():
    action = np.zeros((2, 3))
    recorded = record(lambda _: np.add(action, 1, out=action), 1, env=TOY, env_kwargs=toy_kwargs("vector", "matrix", 3))
    assert recorded.episodes[0].actions.tolist() == [
        np.minimum(k, ACTIONS["matrix"].high).ravel().tolist() for k in (1, 2, 3)
    ]


def test_a_policys_episodes_are_those_that_evaluate_scores_with_poses():
    policy = untrained("Hopper-v5")
    episodes = record(policy, 3, seed=2).episodes
    assert [each.total_reward for each in episodes] == evaluate(policy, 3, seed=2)["returns"]
    for each in episodes:
        assert each.whole
        np.testing.assert_allclose(each.actions, policy(each.observations[:-1]), atol=1e-4)
        np.testing.assert_array_equal(each.poses[:, 1:6], each.observations[:, :5])
