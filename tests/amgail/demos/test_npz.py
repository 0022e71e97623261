from zipfile import ZipFile

import numpy as np
import pytest

from amgail.demos import load
from tests.amgail.demos.examples import assert_same, episodes, flat, refusal


@pytest.fixture
def path(tmp_path):
    return tmp_path / "demos.npz"


def imitation_arrays():
    arrays = flat()
    return {
        "obs": np.vstack([each.observations for each in episodes()]),
        "acts": arrays["actions"],
        "rews": arrays["rewards"],
        "infos": np.array([{}] * 13),
        "terminal": [True] * 3,
        "indices": [4, 10],
    }


def test_imitation(path):
    np.savez_compressed(path, **imitation_arrays())
    assert_same(load(path).episodes, episodes())


def test_imitation_with_one_episode_and_no_rewards(path):
    np.savez(path, obs=np.ones((4, 2)), acts=[0, 1, 0], indices=[], terminal=[True])
    (episode,) = load(path).episodes
    assert (episode.whole, episode.rewards, len(episode.observations)) == (True, None, 4)


def test_imitation_with_indices_past_the_end(path):
    np.savez(path, **imitation_arrays() | {"indices": [4, 20]})
    assert "indices do not cut its 13 steps" in refusal(path)


def test_stable_baselines_marks_starts(path):
    arrays = flat()
    starts = np.roll(arrays["terminals"], 1)
    np.savez(
        path, obs=arrays["observations"], actions=arrays["actions"], rewards=arrays["rewards"], episode_starts=starts
    )
    assert_same(load(path).episodes, episodes(outcomes=False))


def test_unknown_names_are_listed(path):
    np.savez(path, angles=[1], actions=[1])
    assert "its columns are angles, actions. Add --observation_columns" in refusal(path)


def test_pickled_arrays_are_refused(path):
    np.savez(path, **flat() | {"observations": np.array([{}] * 13)})
    assert "observations hold object values" in refusal(path)


@pytest.mark.parametrize("shape", [(10**10, 4), (10, 10**11)])
def test_a_declared_size_is_refused_from_the_header(path, shape):
    np.savez(path, actions=np.ones(3))
    with ZipFile(path, "a") as archive, archive.open("observations.npy", "w") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
    assert "observations; the limit is" in refusal(path)


def test_imitations_fragments_are_partial(path):
    arrays = imitation_arrays() | {"terminal": [False, True, False]}
    arrays["obs"][5] = arrays["obs"][4]
    np.savez(path, **arrays)
    assert [(each.end.name, each.from_reset) for each in load(path).episodes] == [
        ("CUT", True),
        ("TERMINATED", False),
        ("CUT", True),
    ]
