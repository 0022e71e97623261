import json
import subprocess
import sys

import numpy as np
import pytest

from amgail.demos import histogram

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
    assert "5.0 ± 2.0, from 3.0 to 7.0" in text
    assert "20.0% of action values lie outside" in text
    assert text.count("# 1\n") == 2
    assert {path.suffix for path in tmp_path.iterdir()} == {".npz"}


def test_plot_writes_a_png(inspect, tmp_path):
    inspect("--demos=demos.npz", "--plot=returns.png")
    assert (tmp_path / "returns.png").read_bytes().startswith(b"\x89PNG")


def test_what_is_missing_is_said(inspect):
    assert json.loads(inspect("--demos=unrewarded.npz", "--json").stdout)["return_mean"] is None
    assert "reward model" in inspect("--demos=unrewarded.npz").stdout
    text = inspect("--demos=unmarked.npz").stdout
    assert "rewards and episode marks" in text
    assert "mgail, bc, gail and infogail still apply" in text


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--demos=demos.npz", "--env=CartPole-v1"], "demos.npz: episode 0: its observations have size 3; expected 4"),
        (["--demos=unmarked.npz", "--plot=returns.png"], "unmarked.npz: no returns to plot"),
    ],
)
def test_bad_input_exits_with_one_message(inspect, flags, message):
    result = inspect(*flags)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_equal_returns_make_one_bar():
    assert histogram.as_text([1000.0] * 3) == f"1000 |{'#' * 40} 3"
