import subprocess
import sys

import h5py
import numpy as np
import pytest

from amgail.demos import load
from mgail.episode import End
from tests.amgail.demos.examples import assert_same, episodes, flat, outline, refusal

ENDS = (End.TERMINATED, End.TIME_LIMIT, End.TERMINATED)


@pytest.fixture
def write(tmp_path):
    def write(arrays):
        with h5py.File(tmp_path / "demos.h5", "w") as file:
            file.update(arrays)
        return tmp_path / "demos.h5"

    return write


def test_d4rl_keeps_poses_in_infos(write):
    extra = {"infos/qpos": np.ones((13, 2)), "infos/qvel": np.zeros((13, 2)), "metadata/algorithm": "SAC"}
    found = load(write(flat(ENDS) | extra)).episodes
    assert [each.end for each in found] == list(ENDS)
    np.testing.assert_array_equal(found[0].poses[:-1], [[1, 1, 0, 0]] * 4)


def test_d3rlpy_1_ends_episodes_with_its_own_flag(write):
    arrays = flat(ENDS, outcomes=False)
    arrays["episode_terminals"] = np.float32(arrays.pop("timeouts") | arrays["terminals"])
    assert_same(load(write(arrays | {"version": "1.0"})).episodes, episodes(ENDS, outcomes=False))


def test_d3rlpy_2_has_tables_for_each_episode(write):
    expected = episodes(ENDS, outcomes=False)
    arrays = {"num_episodes": 3, "version": "2.1"}
    for index, each in enumerate(expected):
        arrays[f"observations_{index}"], arrays[f"actions_{index}"] = each.observations, each.actions
        arrays[f"rewards_{index}"], arrays[f"terminated_{index}"] = each.rewards[:, None], each.end == End.TERMINATED
    assert_same(load(write(arrays)).episodes, expected)


def test_a_group_of_observations_is_joined_in_the_order_of_its_names(write):
    (episode,) = load(write({"observations/b": [1], "observations/a": [[2, 3]], "actions": [1]})).episodes
    assert episode.observations.tolist() == [[2, 3, 1]]


def test_a_declared_size_is_refused(write):
    path = write({"actions": [1]})
    with h5py.File(path, "a") as file:
        file.create_dataset("observations", (10**10, 17), "f4", chunks=True)
    assert "declares 10,000,000,000 rows of observations" in refusal(path)


def test_d3rlpy_2s_cut_off_tail_is_partial(write):
    arrays = {"num_episodes": 3}
    for index, (steps, terminated) in enumerate([(6, False), (2, True), (4, False)]):
        arrays |= {f"{name}_{index}": np.ones((steps, 1)) for name in ("observations", "actions", "rewards")}
        arrays[f"terminated_{index}"] = terminated
    assert outline(load(write(arrays)).episodes) == "6T 2F 4C"


def test_a_file_that_this_process_has_open_is_read(write):
    path = write(flat())
    with h5py.File(path, "r"):
        assert len(load(path).episodes) == 3


@pytest.mark.parametrize("library_version", ["earliest", "latest"])
def test_a_file_that_another_program_is_writing_is_not_called_damaged(tmp_path, library_version):
    program = f"import h5py; f = h5py.File('open.h5', 'w', libver='{library_version}'); f['actions'] = [1]; input('.')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, **pipes) as writer:
        writer.stdout.read(1)
        message = refusal(tmp_path / "open.h5")
        writer.communicate(b"\n")
    assert "another program has it open for writing" in message
