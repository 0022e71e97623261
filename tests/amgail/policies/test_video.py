import ctypes.util
import os
import subprocess
import sys

import imageio_ffmpeg
import numpy as np
import pytest
from gymnasium.envs.mujoco.mujoco_rendering import MujocoRenderer

from amgail import InputError, TrainingError, evaluate
from amgail.policies import video
from tests.amgail.toys import TOY, Toy, toy_kwargs, untrained

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere MuJoCo draws with no system package")


def read(path):
    facts, *frames = imageio_ffmpeg.read_frames(str(path))
    return facts, np.frombuffer(b"".join(frames), np.uint8).reshape(-1, *facts["size"][::-1], 3)


def test_it_films_the_first_episode_in_real_time_and_changes_no_score(tmp_path):
    policy = untrained(TOY, toy_kwargs(length=7))
    assert evaluate(policy, 3, video=tmp_path / "a.mp4") == evaluate(policy, 3)
    facts, frames = read(tmp_path / "a.mp4")
    assert (facts["fps"], facts["codec"], facts["size"]) == (30, "h264", (32, 24))
    assert (frames.mean(axis=(1, 2, 3)) / 20).round().tolist() == [0, 2, 4, 6, 7]


def test_it_replaces_a_file_only_when_told_to(tmp_path):
    policy, path = untrained(TOY, toy_kwargs()), tmp_path / "a.mp4"
    path.write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        evaluate(policy, video=path)
    assert path.read_text() == "mine"
    evaluate(policy, video=path, overwrite=True)
    assert len(read(path)[1]) == 4


def test_refusals_leave_no_file(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"must end in \.mp4"):
        evaluate(untrained(), video=tmp_path / "a.gif")
    monkeypatch.setattr(Toy, "render", lambda _: None)
    with pytest.raises(InputError, match="cannot be filmed"):
        evaluate(untrained(), video=tmp_path / "a.mp4")
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(InputError, match=r"pip install '\.\[video\]'"):
        evaluate(untrained(), video=tmp_path / "a.mp4")
    assert not list(tmp_path.iterdir())


def test_a_video_that_ffmpeg_cut_off_is_not_kept(tmp_path, monkeypatch):
    write_frames = imageio_ffmpeg.write_frames
    limit = ["-frames:v", "3"]
    monkeypatch.setattr(imageio_ffmpeg, "write_frames", lambda *a, **k: write_frames(*a, **k, output_params=limit))
    with pytest.raises(TrainingError, match="Cannot write"):
        evaluate(untrained(TOY, toy_kwargs()), video=tmp_path / "a.mp4")
    assert not list(tmp_path.iterdir())


def test_the_missing_system_package_is_named(tmp_path, monkeypatch):
    policy = untrained("InvertedPendulum-v5")
    monkeypatch.setattr(video, "_ATTEMPT", "raise ImportError")
    monkeypatch.setattr(video.sys, "platform", "linux")
    with pytest.raises(InputError, match=r"apt-get install libegl1 .* libosmesa6"):
        evaluate(policy, video=tmp_path / "a.mp4")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("env_kwargs", "camera"), [({}, 0), ({"camera_id": -1}, -1)])
def test_the_camera_follows_a_runner_unless_one_is_chosen(env_kwargs, camera, tmp_path, monkeypatch):
    used = set()

    def render(renderer, _):
        used.add(renderer.camera_id)
        return np.zeros((8, 8, 3), np.uint8)

    monkeypatch.setattr(video, "can_draw", lambda _: True)
    monkeypatch.setattr(MujocoRenderer, "render", render)
    evaluate(untrained("Hopper-v5"), 1, env_kwargs=env_kwargs, video=tmp_path / "a.mp4")
    assert used == {camera}


@pytest.fixture
def headless(tmp_path):
    untrained("InvertedPendulum-v5").save(tmp_path / "p.npz")
    variables = {
        k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "MUJOCO_GL")
    }

    def run(flag):
        command = [sys.executable, "-m", "amgail.run_scripts.main", "evaluate", "--policy=p.npz", "--episodes=1", flag]
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, encoding="utf-8")

    return run


@linux_only
def test_mujoco_is_filmed_without_a_display(headless, tmp_path):
    result = headless("--video=a.mp4")
    if result.returncode == 2 and not any(map(ctypes.util.find_library, ("EGL_mesa", "OSMesa"))):
        pytest.skip("no headless OpenGL library")
    assert result.returncode == 0, result.stderr
    _, frames = read(tmp_path / "a.mp4")
    assert frames.shape[1:] == (480, 480, 3)
    assert np.abs(frames[-1].astype(int) - frames[0]).max() > 50


@linux_only
def test_a_window_without_a_display_is_one_message(headless):
    result = headless("--render")
    assert result.returncode == 2
    assert result.stderr.startswith("Error: --render needs a display.")
    assert result.stderr.count("\n") == 1
