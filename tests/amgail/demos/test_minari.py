import fcntl
import json
import warnings

import gymnasium
import h5py
import minari
import numpy as np
import pytest
from gymnasium import spaces
from minari.data_collector import EpisodeBuffer

from amgail.demos import fit, load
from mgail.environment import Environment
from mgail.episode import End
from mgail.errors import InputError
from tests.amgail.demos.examples import assert_same, episodes, outline, refusal

ENDS = (End.TERMINATED, End.TIME_LIMIT, End.CUT)
ID = "tests/small-v0"
BOX = spaces.Box(-9, 9, (4,))


@pytest.fixture
def create(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))

    def create(data_format="hdf5", space=BOX, observe=lambda rows: rows, ends=ENDS):
        buffers = [
            EpisodeBuffer(
                observations=observe(each.observations),
                actions=each.actions,
                rewards=each.rewards,
                terminations=[False] * (each.length - 1) + [each.end == End.TERMINATED],
                truncations=[False] * (each.length - 1) + [each.end == End.TIME_LIMIT],
            )
            for each in episodes(ends)
        ]
        with warnings.catch_warnings(action="ignore"):  # about the author and other details that we leave out
            minari.create_dataset_from_buffers(
                ID, buffers, observation_space=space, action_space=spaces.Box(-9, 9, (1,)), data_format=data_format
            )
        return tmp_path / ID

    return create


def edit_metadata(folder, change):
    path = folder / "data" / "metadata.json"
    metadata = json.loads(path.read_text())
    change(metadata)
    path.write_text(json.dumps(metadata))


@pytest.mark.parametrize("data_format", ["hdf5", "arrow"])
def test_a_folder_or_a_local_id(create, data_format):
    folder = create(data_format)
    for source in (ID, folder, folder / "data", *folder.glob("data/*.hdf5")):
        assert_same(load(source).episodes, episodes(ENDS))
    assert "minari download tests/other-v0" in refusal("tests/other-v0")


def test_observations_are_flattened_as_gymnasium_does(create):
    space = spaces.Dict([("z", BOX), ("a", spaces.Tuple([spaces.Discrete(3, start=1), BOX]))])
    found = load(create(space=space, observe=lambda rows: {"z": rows, "a": (np.full(len(rows), 2), -rows)}))
    row = episodes()[0].observations[1]
    np.testing.assert_array_equal(found.episodes[0].observations[1], spaces.flatten(space, {"z": row, "a": (2, -row)}))


@pytest.mark.parametrize("space", ["observation_space", "action_space"])
def test_a_set_that_would_run_its_entry_point_is_refused(create, space):
    folder = create()
    edit_metadata(folder, lambda metadata: metadata.pop(space))
    assert f"no {space}, so Minari would run the code" in refusal(folder)


def test_a_size_declared_in_the_metadata_is_refused(create):
    folder = create()
    edit_metadata(folder, lambda metadata: metadata.update(total_steps=10**10))
    assert "declares 10,000,000,000 rows of steps" in refusal(folder)


def test_a_size_declared_in_the_data_is_refused(create):
    folder = create()
    with h5py.File(folder / "data" / "main_data.hdf5", "a") as file:
        file.create_dataset("episode_1/infos/big", (10**10,), "f4", chunks=True)
    assert "rows of episode_1/infos/big; the limit is" in refusal(folder)


def test_a_pointer_inside_the_folder_is_named(create):
    folder = create()
    (folder / "data" / "main_data.hdf5").write_text("version https://git-lfs.github.com/spec/v1\n")
    assert "main_data.hdf5 is a Git LFS pointer" in refusal(folder)


def test_the_spec_gives_the_environment_and_shows_a_tail_that_was_flagged_as_truncated(create):
    folder = create(ends=(End.TERMINATED, End.TERMINATED, End.TIME_LIMIT))
    edit_metadata(folder, lambda metadata: metadata.update(env_spec=gymnasium.spec("Pendulum-v1").to_json()))
    found = load(folder)
    assert outline(found.episodes) == "4F 6F 3C"
    with pytest.raises(InputError, match="recorded in Pendulum-v1, not InvertedPendulum-v5"):
        fit(found, Environment(gymnasium.make("InvertedPendulum-v5"), 0), False)


def test_keys_can_be_chosen(create):
    folder = create(space=spaces.Dict(a=BOX, b=BOX), observe=lambda rows: {"a": -rows, "b": rows})
    assert_same(load(folder, observation_columns="b").episodes, episodes(ENDS))


def test_a_set_that_another_program_is_writing_is_not_called_damaged(create):
    folder = create()
    with (folder / "data" / "main_data.hdf5").open("rb") as file:
        # The lock that HDF5 takes for writing.
        fcntl.flock(file, fcntl.LOCK_EX)
        assert "another program has it open for writing" in refusal(folder)
