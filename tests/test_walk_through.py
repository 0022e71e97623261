"""Runs docs/your_task.md from top to bottom, with small budgets."""

import contextlib
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

import amgail
from amgail.tasks import example
from tests.runs import metrics

PAGE = (Path(__file__).parents[1] / "docs" / "your_task.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def small(words):
    """Of two values for a flag, the later counts."""
    if words[0] != "train":
        return words
    practice = ["--max_env_steps=400", "--fill_steps=200", "--prep_time=5"] if "--recipe=tuned" in words else []
    return [*words, "--clone_steps=200", *practice]


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    """The folder, and what each command printed."""
    folder, printed = tmp_path_factory.mktemp("walk"), []
    with contextlib.chdir(folder):
        for code in blocks("python"):
            exec(code, {})
    for line in "".join(blocks("sh")).replace("\\\n", "").splitlines():
        program, *words = shlex.split(line)
        assert program == "amgail"
        command = [sys.executable, "-m", "amgail.run_scripts.main", *small(words)]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, f"{line}\n{done.stderr}"
        printed.append(done.stdout)
    return folder, printed


def test_the_log_is_as_the_page_says(followed):
    folder, (inspected, *_) = followed
    assert blocks("csv") == [(folder / "monday.csv").read_text().partition("\n")[0] + "\n"]
    assert re.search(r"Whole episodes: +20, of which 8 timed out.*Success: +60%", inspected, re.DOTALL)
    assert inspected.count("pause of") == 2
    assert len(re.findall("truncated +failed", inspected)) == 8


def test_the_clone_prints_both_errors_and_docks_in_the_simulator(followed):
    _, (_, cloned, _, evaluated, *_) = followed
    assert re.search(r"Held-out error: .*repeating the last action", cloned)
    assert int(re.search(r"Success (\d+)%", evaluated)[1]) > 0


def test_the_second_run_starts_with_the_first_ones_score(followed):
    folder, _ = followed
    assert metrics(folder / "runs/tuesday")[0]["iteration"] == -1
    assert json.loads((folder / "runs/tuesday/result.json").read_text())["final_success_rate"] is not None


def test_both_exports_act_as_their_policies(followed):
    folder, _ = followed
    observation, _ = example.Dock().reset(seed=0)
    row = np.hstack([observation[key] for key in ("position", "velocity", "dock")])
    for run, file, inputs in (
        ("clone", "clone.onnx", {"observation": row[None]}),
        ("tuesday", "boat.onnx", {f"observation_{key}": value[None] for key, value in observation.items()}),
    ):
        (action,) = onnxruntime.InferenceSession(folder / file).run(["action"], inputs)
        np.testing.assert_allclose(action[0], amgail.Policy.load(folder / "runs" / run)(observation), atol=1e-5)
