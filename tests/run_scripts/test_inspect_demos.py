import json
import subprocess
import sys

import numpy as np
import pytest

from amgail.demos.inspection.text import histogram

# Runs the command, then lists the slow imports that it made.
PROGRAM = """
import sys
from amgail.run_scripts.main import main
main()
print(*{"tensorflow", "gymnasium", "mujoco", "matplotlib", "h5py", "pyarrow"} & set(sys.modules), file=sys.stderr)
"""


@pytest.fixture
def inspect(tmp_path):
    """Two whole episodes with returns of 3 and 7, and a piece."""
    unmarked = {"observations": np.ones((5, 3)), "actions": [0, 0, 0, 0, 9]}
    np.savez(tmp_path / "demos.npz", **unmarked, rewards=[1, 2, 3, 4, 5], terminals=[0, 1, 0, 1, 0])
    np.savez(tmp_path / "unrewarded.npz", **unmarked, terminals=[0, 1, 0, 1, 0])
    np.savez(tmp_path / "unmarked.npz", **unmarked)

    def run(*flags):
        command = [sys.executable, "-c", PROGRAM, "inspect", *flags]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    return run


def test_json_counts_whole_episodes_and_needs_no_slow_import(inspect):
    result = inspect("--demos=demos.npz,demos.npz", "--json")
    expected = {"episodes": 4, "pieces": 2, "steps": 10, "return_mean": 5, "observation_size": 3}
    assert json.loads(result.stdout).items() >= expected.items()
    assert result.stderr.split() == []


def test_text_has_a_histogram_and_writes_no_file(inspect, tmp_path):
    text = inspect("--demos=demos.npz", "--env=Pendulum-v1").stdout
    assert "5 ± 2, from 3 to 7" in text
    assert "20.0% of action values lie outside" in text
    assert text.count("# 1\n") == 2
    assert {path.suffix for path in tmp_path.iterdir()} == {".npz"}


def test_plot_writes_a_png(inspect, tmp_path):
    inspect("--demos=demos.npz", "--plot=returns.png")
    assert (tmp_path / "returns.png").read_bytes().startswith(b"\x89PNG")


def test_plot_replaces_only_a_picture_and_only_when_told(inspect, tmp_path):
    before = (tmp_path / "demos.npz").read_bytes()
    assert inspect("--demos=demos.npz", "--plot=demos.npz", "--overwrite").returncode == 2
    assert (tmp_path / "demos.npz").read_bytes() == before
    (tmp_path / "old.png").write_bytes(b"\x89PNG")
    assert "--overwrite" in inspect("--demos=unmarked.npz", "--plot=old.png").stderr
    assert (tmp_path / "old.png").stat().st_size == 4
    assert inspect("--demos=unmarked.npz", "--plot=old.png", "--overwrite").returncode == 0
    assert (tmp_path / "old.png").stat().st_size > 4


def test_a_log_is_listed_by_its_own_ids(inspect, tmp_path):
    (tmp_path / "log.csv").write_text("trial,x,fx,success,grade\na,0,1,1,4\na,1,2,1,4\n$b$\x1b,0,1,0,0.6\n")
    flags = ("--demos=log.csv", "--observation_columns=x", "--action_columns=fx", "--score_column=grade")
    summary = json.loads(inspect(*flags, "--json").stdout)
    assert summary["success_rate"] == 0.5
    assert summary["per_episode"][0] == {
        "id": "a", "length": 2, "return": None, "success": True, "score": 4, "idle_share": 0, "end": "terminated",
        "findings": [],
    }  # fmt: skip
    assert "$b$? 1 no 0.6 0% terminated failed" in " ".join(inspect(*flags, "--plot=log.png").stdout.split())


def test_what_is_missing_is_said(inspect):
    assert json.loads(inspect("--demos=unrewarded.npz", "--json").stdout)["return_mean"] is None
    assert "Nothing ranks" in inspect("--demos=unrewarded.npz").stdout
    text = inspect("--demos=unmarked.npz").stdout
    assert "nothing marks an end" in text
    assert "mgail, bc, gail and infogail still apply" in text


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--demos=demos.npz", "--env=CartPole-v1"], "demos.npz: episode 0: its observations have size 3; expected 4"),
        (["--demos=demos.npz", "--score_column=grade"], "--score_column names grade, which it lacks"),
    ],
)
def test_bad_input_exits_with_one_message(inspect, flags, message):
    result = inspect(*flags)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_equal_returns_make_one_bar():
    assert histogram([1000.0] * 3) == f"1000 |{'#' * 40} 3"
