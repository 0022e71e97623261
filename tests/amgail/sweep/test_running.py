import json
import os
import pickle
import signal
import subprocess
import sys
import time

import pytest

from amgail import demos
from amgail.report.cells import group
from amgail.report.records import read_records
from amgail.report.writing import write_report
from amgail.runs.run_folder import METRICS, RESULT, RunFolder
from amgail.settings import resolve
from amgail.sweep.names import error_path, run_name
from amgail.sweep.running import pending_jobs, sweep
from mgail.errors import InputError
from tests.amgail.sweep.conftest import cloning
from tests.runs import run, tiny
from tests.support import PENDULUM, TINY, short_demos


def test_failures_do_not_stop_the_rest_and_a_second_sweep_finishes_them(first_sweep):
    outcome, sweep_dir = first_sweep.outcome, first_sweep.root / "runs"
    good, raised, other, killed = (sweep_dir / run_name(each) for each in first_sweep.runs)
    assert outcome.finished == [good, other]
    assert "as ordered" in outcome.failed[raised].message
    assert "trouble.py" in json.loads(error_path(raised).read_text())["traceback"]
    assert "process died" in outcome.failed[killed].message
    before = {path: path.read_text() for path in (good / RESULT, killed / METRICS)}
    assert len(before[killed / METRICS].splitlines()) == 2

    for orders in ("raise", "die"):
        (first_sweep.root / orders).unlink()
    assert sweep(first_sweep.runs, sweep_dir, workers=1) == ([good, other], [raised, killed], {})
    # A run that began again would have other seconds.
    assert all(path.read_text().startswith(text) for path, text in before.items())
    assert [test.iteration for test in RunFolder(killed).read_tests()] == [0, 20, 40, 60]
    assert not list(sweep_dir.glob("*.error.json"))


@pytest.mark.parametrize(
    ("given", "message"),
    [({"env": "Nowhere-v0"}, "Cannot make"), ({"demos": "gone.npz"}, "gone.npz"), ({"env": "Hopper-v5"}, "size")],
)
def test_the_last_run_is_checked_before_the_first_starts(tmp_path, demos_file, given, message):
    bad = cloning(**{"demos": demos_file, **given})
    with pytest.raises(InputError, match=message):
        sweep([cloning(demos_file), bad], tmp_path / "runs")
    assert not (tmp_path / "runs").exists()


def test_demonstrations_that_an_algorithm_cannot_rank_are_refused(tmp_path):
    episode = short_demos().episodes[0]
    demos.Demonstrations.from_arrays(episode.observations[:-1], episode.actions).save(tmp_path / "bare.npz")
    with pytest.raises(InputError, match="lack marked ends"):
        sweep([cloning(tmp_path / "bare.npz", algorithm=name) for name in ("bc", "filtered_bc")], tmp_path / "runs")


def untimed(run_dir):
    return [test._replace(seconds=0) for test in RunFolder(run_dir).read_tests()]


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_sweep_ends_as_its_run_does_alone(tmp_path, demos_file, stop):
    from amgail.runs.training import train

    given = {**TINY["upstream"], "env": PENDULUM, "n_train_iters": 2001}
    flags = [f"--{name}={list(value) if isinstance(value, tuple) else value}" for name, value in given.items()]
    command = [sys.executable, "-m", "amgail.run_scripts.sweep", *flags, "--seed=0,1", "--workers=1"]
    command += [f"--demos={demos_file}", f"--sweep_dir={tmp_path / 'runs'}"]
    second = resolve(**given, demos=(str(demos_file),), seed=1)
    run_dir = tmp_path / "runs" / run_name(second)
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not (run_dir / METRICS).exists():
            time.sleep(0.02)
        os.kill(process.pid, stop)
        process.communicate()  # the pipe closes only when the worker has gone too
    assert not (run_dir / RESULT).exists()

    assert b"1 finished, 1 already finished" in subprocess.run(command, check=True, capture_output=True).stdout
    train(second, tmp_path / "alone")
    assert untimed(run_dir) == untimed(tmp_path / "alone")


def test_the_report_reads_what_real_runs_write(first_sweep):
    records, unreadable = read_records(first_sweep.root / "runs")
    assert (len(records), unreadable) == (4, {})
    (panel,) = [panel for panel in group(records) if panel.env == PENDULUM]
    assert [(cell.label, len(cell.runs)) for cell in panel.cells] == [("BC", 2)]
    assert panel.first("demos_returns") == [episode.total_reward for episode in short_demos().episodes]


def test_a_run_whose_demonstrations_have_changed_runs_again_beside_the_first(tmp_path):
    path, episodes = tmp_path / "mine.npz", short_demos().episodes
    runs, folders = [cloning(path)], []
    for count in (3, 4):
        demos.Demonstrations(episodes[:count]).save(path)
        (job,), finished = pending_jobs(runs, tmp_path / "runs")
        assert not finished
        run(job.settings, job.run_dir, demonstrations=job.demonstrations)
        folders.append(job.run_dir)
    for count, folder in zip((3, 4), folders, strict=True):
        demos.Demonstrations(episodes[:count]).save(path)
        assert pending_jobs(runs, tmp_path / "runs") == ([], [folder])
    assert sorted(len(each.first("demos_returns")) for each in group(read_records(tmp_path / "runs")[0])) == [3, 4]

    (folders[0] / RESULT).unlink()  # an unfinished run is known by its checkpoint
    assert pending_jobs(runs, tmp_path / "runs") == ([], folders[1:])


def test_cloning_without_an_environment_is_swept_and_reported(tmp_path, demos_file):
    runs = [cloning(demos_file, env="")]
    folders = sweep(runs, tmp_path, workers=1).finished
    assert pending_jobs(runs, tmp_path) == ([], folders)
    assert "Runs: 1 finished." in write_report(tmp_path).read_text()


def test_a_run_whose_first_policy_has_changed_runs_again(tmp_path, demos_file):
    path, folders = tmp_path / "start.npz", []
    runs = [tiny(demos=(str(demos_file),), n_train_iters=1, init_policy=str(path))]
    for seed in range(2):
        run(tiny(n_train_iters=1, seed=seed)).policy.save(path)
        (job,), _ = pending_jobs(runs, tmp_path / "runs")
        job = pickle.loads(pickle.dumps(job))
        run(job.settings, job.run_dir, demonstrations=job.demonstrations, init_policy=job.init_policy)
        assert pending_jobs(runs, tmp_path / "runs") == ([], [job.run_dir])
        folders.append(job.run_dir)
    (panel,) = group(read_records(tmp_path / "runs")[0])
    assert len(panel.cells) == len(set(folders)) == 2
