"""The flags that name a log's columns reach every way of reading it."""

import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import amgail
from amgail.demos import fit
from amgail.runs.run_folder import stored_settings
from amgail.settings import resolve
from amgail.sweep.running import pending_jobs
from amgail.sweep.syntax import parse_values
from mgail.environment import Environment

ENV = "Pendulum-v1"
COLUMNS = {"observation_columns": "cos,sin,spin", "action_columns": "torque", "score_column": "grade"}


@pytest.fixture
def log(tmp_path):
    rows = [f"{trial},{np.sin(k)},{np.cos(k)},{k / 9},{-k / 9},{trial + 2}" for trial in (0, 1) for k in range(9)]
    (tmp_path / "log.csv").write_text("\n".join(["trial,sin,cos,spin,torque,grade", *rows]))
    return tmp_path / "log.csv"


def command(*words):
    return subprocess.run([sys.executable, "-m", "amgail.run_scripts.main", *words], capture_output=True, text=True)


def test_record_converts_a_log_with_its_names_and_scores(log, tmp_path):
    flags = [f"--{name}={value}" for name, value in COLUMNS.items()]
    assert command("record", f"--demos={log}", f"--out={tmp_path}/log.npz", *flags).returncode == 0
    found = amgail.load_demos(tmp_path / "log.npz")
    assert (found.observation_names, found.action_names) == (("cos", "sin", "spin"), ("torque",))
    assert [(each.name, each.score) for each in found.episodes] == [("0", 2), ("1", 3)]


def test_a_run_reads_them_and_keeps_them_for_resuming(log, tmp_path):
    amgail.train(ENV, log, tmp_path / "run", algorithm="bc", n_train_iters=1, n_episodes_test=1, **COLUMNS)
    assert stored_settings(tmp_path / "run")["observation_columns"] == ("cos", "sin", "spin")


def test_a_sweep_takes_a_list_of_columns_as_one_value(log, tmp_path):
    assert parse_values("observation_columns", "[a,b],[c]") == [("a", "b"), ("c",)]
    given = {name: parse_values(name, text)[0] for name, text in COLUMNS.items()}
    (job,), _ = pending_jobs([resolve(env=ENV, demos=[str(log)], algorithm="bc", **given)], tmp_path / "sweep")
    assert job.demonstrations.episodes[0].observations[0].tolist() == [1, 0, 0]


def test_a_recording_knows_its_environment(tmp_path, caplog):
    path = tmp_path / "cheetah.npz"
    amgail.record(lambda _: np.zeros(6), 1, env="HalfCheetah-v5", env_kwargs={"max_episode_steps": 5}).save(path)
    found = amgail.load_demos(path)
    assert {"gymnasium", "mujoco"} <= found.provenances[0].versions.keys()
    fit(found, Environment(gymnasium.make("HalfCheetah-v5"), 0), False)
    assert "recorded with max_episode_steps=5, not 1000" in caplog.text

    walker = Environment(gymnasium.make("Walker2d-v5"), 0)
    with pytest.raises(amgail.InputError, match="recorded in HalfCheetah-v5, not Walker2d-v5"):
        fit(found, walker, False)
    command("record", f"--demos={path}", "--env=Walker2d-v5", f"--out={tmp_path}/walker.npz")
    assert len(fit(amgail.load_demos(tmp_path / "walker.npz"), walker, False)) == 1
