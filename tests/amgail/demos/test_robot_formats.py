"""Small files in the layouts of Parquet logs, LeRobot, robomimic, Isaac Lab and Diffusion Policy."""

import json
import logging
import shutil

import h5py
import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
import zarr

from amgail.demos import load
from tests.amgail.demos.examples import LENGTHS, assert_same, episodes, flat, outline, refusal

FLAT = flat()
IDS = np.repeat(range(3), LENGTHS)
EXPECTED = episodes(outcomes=False)


@pytest.fixture(autouse=True)
def notes(caplog):
    caplog.set_level(logging.INFO)


def test_parquet_with_lists_structs_and_text(tmp_path):
    columns = {
        "trial": [f"take {each}" for each in IDS],
        "arm": [{"pos": row[:3].tolist(), "grip": row[3]} for row in FLAT["observations"]],
        "force": FLAT["actions"][:, 0],
        "reward": FLAT["rewards"],
        "time": np.arange(13).astype("datetime64[ms]"),
        "success": [True if done else None for done in FLAT["terminals"]],
    }
    pyarrow.parquet.write_table(pyarrow.table(columns).take(np.arange(13)[::-1]), tmp_path / "log", row_group_size=5)
    found = load(tmp_path / "log", observation_columns="arm.*", action_columns="force").episodes
    assert [(each.name, each.success) for each in found] == [(f"take {index}", True) for index in range(3)]
    np.testing.assert_array_equal(found[1].observations, EXPECTED[1].observations)


@pytest.fixture(params=["v2.1", "v3.0"])
def lerobot(request, tmp_path):
    frames = pyarrow.table(
        {
            "observation.image": [{"bytes": b"", "path": None}] * 13,
            "observation.state": FLAT["observations"][:, :2].tolist(),
            "observation.effort": np.ones(13),
            "observation.environment_state": FLAT["observations"][:, 2:].tolist(),
            "action": FLAT["actions"].tolist(),
            "episode_index": IDS,
            "frame_index": np.hstack([np.arange(length) for length in LENGTHS]),
            "next.reward": FLAT["rewards"],
            # Its Push-T sets this on each episode's last two frames.
            "next.done": FLAT["terminals"] | np.roll(FLAT["terminals"], -1),
        }
    )
    files = {"episode_000000": frames[:4], "episode_000001": frames[4:10], "episode_000002": frames[10:]}
    if request.param == "v3.0":
        files = {"file-000": frames[:10], "file-001": frames[10:]}
    (tmp_path / "data" / "chunk-000").mkdir(parents=True)
    for name, table in files.items():
        pyarrow.parquet.write_table(table, tmp_path / "data" / "chunk-000" / f"{name}.parquet")
    features = {
        "observation.image": {"dtype": "image"},
        "observation.images.top": {"dtype": "video"},
        "observation.state": {"dtype": "float32", "shape": [2], "names": {"motors": ["pan", "lift"]}},
    }
    (tmp_path / "meta").mkdir()
    info = {"codebase_version": request.param, "features": features, "total_frames": 13}
    (tmp_path / "meta" / "info.json").write_text(json.dumps(info))
    return tmp_path


def test_lerobot(lerobot, caplog):
    found = load(lerobot)
    assert_same(found.episodes, EXPECTED)
    assert found.observation_names[1:3] == ("observation.state.lift", "observation.environment_state[0]")
    assert "Leaving out the images observation.image, observation.images.top" in caplog.text
    assert load(lerobot, observation_columns="observation.state,observation.effort").observation_size == 3


def test_lerobots_values_can_be_chosen_by_the_names_that_are_shown(lerobot):
    found = load(lerobot, observation_columns="observation.state.lift,*.pa*", action_columns="action[0]")
    assert found.observation_names == ("observation.state.lift", "observation.state.pan")
    np.testing.assert_array_equal(found.episodes[1].observations, EXPECTED[1].observations[:, [1, 0]])


def test_an_incomplete_lerobot_download_is_named(lerobot, caplog):
    last = max(lerobot.rglob("*.parquet"))
    last.write_text("version https://git-lfs.github.com/spec/v1\n")
    assert f"{last.name} is a Git LFS pointer" in refusal(lerobot)
    last.unlink()
    load(lerobot)
    assert "holds 10 frames, but its meta/info.json declares 13" in caplog.text


@pytest.fixture
def robomimic(tmp_path):
    with h5py.File(tmp_path / "demo.hdf5", "w") as file:
        for number, each in zip((1, 2, 10), episodes(), strict=True):
            group = file.create_group(f"data/demo_{number}")
            group.attrs["num_samples"] = each.length
            for kind, rows in (("obs", each.observations[:-1]), ("next_obs", each.observations[1:])):
                group[f"{kind}/object"], group[f"{kind}/robot0_eef_pos"] = rows[:, :1], rows[:, 1:]
                group[f"{kind}/agentview"] = np.zeros((each.length, 16, 16, 3), np.uint8)
            group.update(actions=each.actions, rewards=each.rewards, states=np.ones((each.length, 7)))
            # Set in every state where the task is achieved.
            group["dones"] = np.arange(each.length) != 1
        file["mask/valid"] = np.array(["demo_10", "demo_1"], "S")
    return tmp_path / "demo.hdf5"


def test_robomimic(robomimic, caplog):
    found = load(robomimic).episodes
    assert_same(found, episodes())
    assert [each.name for each in found] == ["demo_1", "demo_2", "demo_10"]
    assert "Leaving out the images next_obs/agentview, obs/agentview" in caplog.text
    for pattern in ("robot0_eef_pos", "*eef*"):
        chosen = load(robomimic, observation_columns=pattern).episodes[0]
        np.testing.assert_array_equal(chosen.observations, found[0].observations[:, 1:])


def test_robomimics_filter_keys(robomimic):
    assert [each.name for each in load(robomimic, filter_key="valid").episodes] == ["demo_1", "demo_10"]
    assert "no filter key train; it has valid" in refusal(robomimic, filter_key="train")


def test_isaac_lab(tmp_path):
    with h5py.File(tmp_path / "dataset.hdf5", "w") as file:
        for number, each in enumerate(EXPECTED):
            group = file.create_group(f"data/demo_{number}")
            group.attrs.update(num_samples=each.length, success=number != 1)
            group["obs/actions"], group["obs/joint_pos"] = each.observations[:, :1], each.observations[:, 1:]
            group["actions"], group["processed_actions"] = each.actions, 2 * each.actions
            group["obs/datagen_info/target_eef_pose/arm"] = np.ones((each.length, 4, 4))
            group["initial_state/articulation/robot/joint_position"] = np.ones((1, 3))
            group["states/articulation/robot/joint_position"] = np.ones((each.length, 3))
        file.create_group("data/demo_3").attrs["num_samples"] = 0
    found = load(tmp_path / "dataset.hdf5").episodes
    assert [each.success for each in found] == [True, False, True]
    np.testing.assert_array_equal(found[2].observations, EXPECTED[2].observations)
    np.testing.assert_array_equal(found[2].actions, EXPECTED[2].actions)


@pytest.fixture
def replay(tmp_path):
    root = zarr.open_group(tmp_path / "replay.zarr", mode="w", zarr_format=2)
    root.create_array("data/state", data=FLAT["observations"], chunks=(5, 4))
    root.create_array("data/action", data=FLAT["actions"])
    root.create_array("data/keypoint", data=np.ones((13, 9, 2)))
    root.create_array("data/img", shape=(13, 96, 96, 3), dtype="f4")
    root.create_array("meta/episode_ends", data=np.cumsum(LENGTHS))
    return tmp_path / "replay.zarr"


def test_diffusion_policy(replay, caplog):
    for source in (replay, shutil.make_archive(str(replay), "zip", replay)):
        found = load(source).episodes
        assert outline(found) == "4F 6F 3F"
        np.testing.assert_array_equal(found[1].observations, EXPECTED[1].observations)
    assert "Leaving out the images img" in caplog.text
    assert load(replay, observation_columns="keypoint,state[:2]").observation_size == 20


def test_a_missing_chunk_is_not_read_as_zeros(replay):
    (replay / "data" / "state" / "1.0").unlink()
    assert "lack 1 of 3 chunks" in refusal(replay)


@pytest.mark.parametrize("codec", [{"filters": [{"id": "pickle"}]}, {"compressor": {"id": "pickle"}}])
@pytest.mark.parametrize("dtype", ["<f4", "|O"])
def test_a_zarr_store_cannot_run_code(replay, tmp_path, codec, dtype):
    path = replay / "data" / "action" / ".zarray"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"compressor": None, "dtype": dtype} | codec))
    path.with_name("0.0").write_text(f"cbuiltins\nopen\n(V{tmp_path / 'ran'}\nVw\ntR.")
    assert "pickle" in refusal(replay)
    assert not (tmp_path / "ran").exists()


def test_images_in_a_codec_that_zarr_lacks_are_left_out(replay, caplog):
    path = replay / "data" / "img" / ".zarray"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"compressor": {"id": "imagecodecs_jpeg2k"}}))
    for source in (replay, shutil.make_archive(str(replay), "zip", replay)):
        np.testing.assert_array_equal(load(source).episodes[1].observations, EXPECTED[1].observations)
    assert "Leaving out the images img" in caplog.text


def test_a_zip_may_hold_the_stores_folder(replay, tmp_path):
    shutil.copytree(replay, tmp_path / "download" / "pusht" / "a.zarr")
    archive = shutil.make_archive(str(tmp_path / "one"), "zip", tmp_path / "download")
    np.testing.assert_array_equal(load(archive).episodes[1].observations, EXPECTED[1].observations)
    shutil.copytree(replay, tmp_path / "download" / "pusht" / "b.zarr")
    archive = shutil.make_archive(str(tmp_path / "two"), "zip", tmp_path / "download")
    assert "holds the zarr stores pusht/a.zarr/, pusht/b.zarr/" in refusal(archive)


def test_zarrs_third_format(tmp_path):
    root = zarr.open_group(tmp_path / "replay.zarr", mode="w", zarr_format=3)
    root.create_array("data/state", data=FLAT["observations"])
    root.create_array("data/action", data=FLAT["actions"] + 1)
    root.create_array("meta/episode_ends", data=np.cumsum(LENGTHS))
    np.testing.assert_array_equal(load(tmp_path / "replay.zarr").episodes[1].observations, EXPECTED[1].observations)


def test_the_folder_above_a_data_set_names_it(replay):
    assert f"but holds {replay}; name those to read" in refusal(replay.parent)


def write_groups(path, numbers):
    with h5py.File(path, "w") as file:
        file.create_group("data").attrs["total"] = 0
        for number, each in zip(numbers, EXPECTED, strict=False):
            file.create_group(f"data/demo_{number}").update({"obs/joints": each.observations, "actions": each.actions})
    return path


@pytest.mark.parametrize("marks", [[None, True, False], [True, None, False]])
def test_only_some_groups_may_have_a_success_label(tmp_path, marks):
    with h5py.File(write_groups(tmp_path / "dataset.hdf5", range(3)), "a") as file:
        for number, mark in enumerate(marks):
            file[f"data/demo_{number}"].attrs.update({} if mark is None else {"success": mark})
    assert [each.success for each in load(tmp_path / "dataset.hdf5").episodes] == marks


@pytest.mark.parametrize(
    ("row", "dtype"), [((16, 16), "f4"), ((16, 16, 2), "i4"), ((900,), "u1"), ((), "S4"), ((0,), "f4")]
)
def test_what_is_no_state_is_left_out_of_the_observation(tmp_path, caplog, row, dtype):
    with h5py.File(write_groups(tmp_path / "dataset.hdf5", range(3)), "a") as file:
        for group in file["data"].values():
            group["obs/extra"] = np.zeros((len(group["actions"]), *row), dtype)
    np.testing.assert_array_equal(load(tmp_path / "dataset.hdf5").episodes[1].observations, EXPECTED[1].observations)
    assert "Leaving out obs/extra" in caplog.text


def test_groups_of_one_name_in_two_files_stay_two_episodes(tmp_path):
    write_groups(tmp_path / "a.hdf5", [0, 1])
    write_groups(tmp_path / "b.hdf5", [1, 2])
    found = [(each.name, each.length) for each in load(tmp_path).episodes]
    assert found == [("a/demo_0", 4), ("a/demo_1", 6), ("b/demo_1", 4), ("b/demo_2", 6)]


def test_a_recording_without_episodes_is_called_empty(tmp_path):
    assert "it holds no steps" in refusal(write_groups(tmp_path / "dataset.hdf5", []))
