import importlib
from collections import Counter
from importlib import resources
from pathlib import Path

import pytest

from amgail.run_scripts import common
from amgail.sweep import running
from amgail.sweep.worker import Failure


def run_command(*words):
    program = importlib.reload(importlib.import_module("amgail.run_scripts.sweep"))
    common.run(program.main, program.FLAGS, ["sweep", *words])


@pytest.fixture
def planned(monkeypatch):
    """Gives the runs that a command line asks for, without training them."""

    def plan(*words):
        runs = []
        monkeypatch.setattr(running, "sweep", lambda given, *_, **__: runs.extend(given) or running.Outcome([], [], {}))
        run_command(*words, "--sweep_dir=unused")
        return runs

    return plan


def shipped(name):
    return f"--flagfile={resources.files('amgail.flags') / f'sweep_{name}.cfg'}"


@pytest.mark.parametrize(
    ("name", "cells", "seeds"), [("quick", 5, 3), ("paper", 21, 20), ("upstream", 21, 5), ("tuned", 27, 5)]
)
def test_shipped_protocols(planned, name, cells, seeds):
    runs = planned(shipped(name))
    assert list(Counter((run.env, run.demos, run.algorithm) for run in runs).values()) == [seeds] * cells
    assert {run.demos for run in runs if run.algorithm == "half_mgail"} <= {("tier2",)}


def test_a_later_flag_narrows_a_protocol_and_keeps_its_caps(planned):
    runs = planned(shipped("upstream"), "--env=Hopper-v5,InvertedPendulum-v5", "--seed=7")
    assert Counter((run.env, run.n_train_iters, run.seed) for run in runs) == {
        ("Hopper-v5", 30_001, 7): 7,
        ("InvertedPendulum-v5", 100_001, 7): 7,
    }


def test_switches_are_axes_too(planned):
    assert [run.for_learner().quirks for run in planned("--quirks=true,false")] == [True, False]
    assert [run.for_learner().quirks for run in planned("--noquirks")] == [False]


def test_dry_run_lists_and_writes_nothing(tmp_path, capsys):
    from tests.support import PENDULUM, short_demos

    short_demos().save(tmp_path / "a b.npz")
    folder = tmp_path / "runs"
    run_command(
        f"--env={PENDULUM}", f"--demos={tmp_path / 'a b.npz'}", "--seed=0..1", "--dry_run", f"--sweep_dir={folder}"
    )
    *names, total = capsys.readouterr().out.splitlines()
    assert [Path(name).name[:-9] for name in names] == [f"{PENDULUM}_a-b_amgail_upstream_seed{i}" for i in (0, 1)]
    assert total == "2 to run, 0 already finished."
    assert not folder.exists()


def test_failed_runs_are_named_and_give_exit_code_1(monkeypatch, capsys):
    monkeypatch.setattr(running, "sweep", lambda *_, **__: running.Outcome([], [], {Path("x/y"): Failure("It broke.")}))
    with pytest.raises(SystemExit, match="1"):
        run_command("--sweep_dir=unused")
    assert "y: It broke." in capsys.readouterr().err
