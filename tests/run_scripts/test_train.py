"""`amgail train`, as users type it."""

import json
import logging
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from amgail.policies.policy import Policy
from amgail.run_scripts import main
from amgail.runs.run_folder import FLAGFILE, RESULT, stored_settings
from tests.runs import assert_same_run, random_demos

ROOT = Path(__file__).parents[2]
ENV = "--env=InvertedPendulum-v5"
# Iteration 0 alone, which compiles nothing.
SHORT = [ENV, "--demos=my demos.npz", "--er_agent_size=100", "--n_train_iters=1"]


@pytest.fixture
def amgail(tmp_path, monkeypatch, capsys):
    """Runs a command line in this process, in a directory that holds only `my demos.npz`."""
    (tmp_path / "cwd").mkdir()
    monkeypatch.chdir(tmp_path / "cwd")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    random_demos().save("my demos.npz")
    for logger in map(logging.getLogger, ("amgail", "mgail")):  # the command sets these, and other tests need them
        monkeypatch.setattr(logger, "handlers", [])
        monkeypatch.setattr(logger, "propagate", True)

    def command(*words):
        monkeypatch.setattr(sys, "argv", ["amgail", *map(str, words)])
        monkeypatch.delitem(sys.modules, "amgail.run_scripts.train", raising=False)  # for unparsed flags
        status = 0
        try:
            main.main()
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return command


def test_a_run_reports_and_its_flagfile_reruns_it_from_elsewhere(amgail, tmp_path, monkeypatch):
    status, out, err = amgail("train", *SHORT, "--run_dir=../first", "--target_return=1")
    assert status == 0
    assert "Reached 1 at iteration 0" in out
    assert "../first/best_policy.npz" in out
    assert "100% return" in err
    assert [path.name for path in Path().iterdir()] == ["my demos.npz"]

    monkeypatch.chdir(tmp_path)
    assert amgail("train", f"--flagfile=first/{FLAGFILE}", "--run_dir=second")[0] == 0
    assert_same_run(tmp_path / "second", tmp_path / "first")
    assert amgail("train", "--resume", "--run_dir=first")[:2] == (0, out.replace("../", ""))


def test_without_a_run_dir_the_run_is_in_the_data_folder(amgail, tmp_path):
    _, out, _ = amgail("train", *SHORT)
    (run_dir,) = (tmp_path / "data" / "amgail" / "runs").iterdir()
    assert str(run_dir) in out
    assert [path.name for path in Path().iterdir()] == ["my demos.npz"]


def test_a_resume_takes_the_same_flags_and_moved_demonstrations_but_no_other_change(amgail):
    amgail("train", *SHORT, "--run_dir=run")
    resume = "train", "--resume", "--run_dir=run"
    assert amgail(*resume, *SHORT, "--env_kwargs={ }")[0] == 0
    shutil.move("my demos.npz", "moved.npz")
    assert amgail(*resume, "--demos=moved.npz")[0] == 0

    random_demos(seed=1).save("my demos.npz")
    for flags, message in [
        ([], "my demos.npz differ from those that this run began with"),
        (["--recipe=tuned"], "cannot change recipe from upstream to tuned"),
        (["--seed=many"], "cannot change seed"),
    ]:
        status, _, err = amgail(*resume, *flags)
        assert status == 2
        assert message in err


REFUSED = [
    (["trian"], "Did you mean train?"),
    (["train", *SHORT, "--sede=1"], "Did you mean --seed?"),
    (["train", *SHORT, "--seed=-1"], "seed must be at least 0"),
    (["train", *SHORT, "--seed"], "Missing value"),
    (["train", *SHORT, "--gamma=nan"], "gamma must be a finite number"),
    (["train", *SHORT, "--p_size=3"], "p_size must be a list of 2"),
    (["train", *SHORT, "--noquirks=true"], "does not take an argument"),
    (["train", *SHORT, "--algorithm=ppo"], "algorithm must be one of"),
    (["train", *SHORT, "--clone_steps=5"], "clone_steps needs recipe=tuned"),
    (["train", *SHORT, "--env_kwargs=[]"], "must be a JSON object"),
    (["train", *SHORT, "extra"], "Unexpected argument 'extra'"),
    (["train", *SHORT, "--flagfile=missing.cfg"], "missing.cfg"),
    (["train", *SHORT, "--flagfile=my demos.npz"], "A flagfile is not text"),
    (["train", *SHORT, "--env=Nowhere-v0", "--run_dir=a/b"], "Nowhere"),
    (["train", *SHORT, "--env=Hopper-v5", "--run_dir=a/b"], "observations have size 4"),
    (["train", *SHORT, "--demos=missing.npz", "--run_dir=a/b"], "missing.npz"),
    (["train", *SHORT, "--run_dir=."], "is not empty"),
    (["train", *SHORT, "--run_dir="], "run_dir is empty"),
    (["train", *SHORT, "--init_policy=missing.npz", "--run_dir=a"], "missing.npz"),
    (["train", *SHORT, "--target_success=90"], "target_success must be at most 1"),
    (["train", ENV, "--run_dir=a"], "Name the demonstrations"),
    (["train", "--run_dir=a"], "Name an environment"),
    (["train", "--resume"], "needs the --run_dir"),
    (["train", "--resume", "--run_dir=a"], "no run to resume"),
]


@pytest.mark.parametrize(("words", "message"), REFUSED)
def test_bad_input_gets_one_line_and_leaves_nothing(amgail, tmp_path, words, message):
    status, out, err = amgail(*words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["cwd", "my demos.npz"]


def test_help_and_refusals_load_no_tensorflow(amgail):
    amgail("train", *SHORT, "--run_dir=run")
    random_demos(seed=1).save("other.npz")
    resume = ["train", "--resume", "--run_dir=run"]
    lines = [["--help"], ["train", "--help"], resume, [*resume, "--demos=other.npz"], *(words for words, _ in REFUSED)]
    program = """
import contextlib, json, sys
from amgail.run_scripts.main import main
for words in json.loads(sys.argv[1]):
    sys.argv[1:] = words
    sys.modules.pop("amgail.run_scripts.train", None)
    with contextlib.suppress(SystemExit):
        main()
sys.exit("tensorflow" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program, json.dumps(lines)], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("Error: ")) == (0, len(REFUSED) + 1), done.stderr
    assert "--[no]resume" in done.stdout
    assert "--checkpoint_seconds" in done.stdout


def test_a_reader_that_has_gone_gets_no_traceback():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([sys.executable, main.__file__, "train", "--help"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_failure_exits_with_1(amgail, monkeypatch):
    monkeypatch.setattr("gymnasium.envs.mujoco.MujocoEnv.do_simulation", lambda *_: 1 / 0)
    status, _, err = amgail("train", *SHORT)
    assert (status, err.count("\n")) == (1, 1)
    assert "ZeroDivisionError" in err


def test_the_script_is_the_same_program_holds_its_lock_and_saves_on_sigterm(amgail):
    words = [*SHORT, "--n_train_iters=1000000", "--prep_time=1000000", "--run_dir=a run"]
    script = [sys.executable, ROOT / "run_scripts" / "train.py", *words]
    with subprocess.Popen(script, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "0% return" in process.stderr.readline()
            status, _, err = amgail("train", "--resume", "--run_dir=a run")
        finally:
            process.send_signal(signal.SIGTERM)
        last_words = process.stderr.read()
    assert (status, err) == (2, "Error: Another process is training in a run.\n")
    assert process.returncode == 143
    assert last_words.endswith("amgail train --resume --run_dir='a run'\n")
    assert not Path("a run", RESULT).exists()

    done = max(int(path.stem.split("-")[1]) for path in Path("a run").glob("checkpoint-*"))
    status, _, err = amgail("train", "--resume", "--run_dir=a run", f"--n_train_iters={done}")
    assert status == 0
    assert f"Resuming at iteration {done}." in err
    assert stored_settings("a run")["n_train_iters"] == done


def test_cloning_needs_no_environment(amgail):
    status, out, _ = amgail("train", "--demos=my demos.npz", "--algorithm=bc", "--clone_steps=50", "--run_dir=run")
    assert status == 0
    assert amgail("train", "--resume", "--run_dir=run")[:2] == (0, out)
    actions = np.concatenate([each.actions for each in random_demos().episodes])
    policy = Policy.load("run")
    assert (policy.low, policy.high) == (actions.min(), actions.max())
    assert json.loads(Path("run", RESULT).read_text())["final_return"] is None
