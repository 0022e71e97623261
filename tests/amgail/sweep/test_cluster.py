import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import distributed
import numpy as np
import psutil
import pytest

from amgail.policies.policy import LAST_FILE
from amgail.runs.run_folder import METRICS, RESULT
from amgail.settings import resolve
from amgail.sweep.names import run_name
from amgail.sweep.running import sweep
from mgail.errors import InputError
from tests.amgail.algorithms.test_table import drifting
from tests.amgail.sweep.conftest import cloning, troubled
from tests.runs import metrics
from tests.support import PENDULUM, TINY

# Dask serves a few pages even without its dashboard, by default on every interface.
LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address, and its two workers by process id."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
    environment["DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED"] = "False"
    with contextlib.ExitStack() as stack:

        def start(program, *flags):
            command = [sys.executable, "-m", f"distributed.cli.{program}", *flags, *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(command, env=environment, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        contact = tmp_path / "scheduler.json"
        start("dask_scheduler", "--port=0", f"--scheduler-file={contact}")
        wait_for(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        workers = [start("dask_worker", address, "--nthreads=1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=300)
        yield address, {worker.pid: worker for worker in workers}


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
def test_a_sweep_outlives_a_worker_and_matches_the_local_one(tmp_path, cluster, demos_file, first_sweep):
    address, workers = cluster
    source = shutil.copy(demos_file, tmp_path)
    runs = [cloning(source, **troubled(tmp_path / "hang", "hang")), cloning(source, seed=1), cloning(source, seed=0)]
    with ThreadPoolExecutor(1) as threads:
        outcome = threads.submit(sweep, runs, tmp_path / "runs", scheduler_address=address)
        wait_for(lambda: outcome.done() or (tmp_path / "hang.pids").exists())
        # No disk is shared: the run in hand has no folder here, and its next attempt has no file to read.
        os.unlink(source)  # noqa: PTH108
        assert not (tmp_path / "runs" / run_name(runs[0])).exists()
        trainer, worker = map(int, (tmp_path / "hang.pids").read_text().split())
        workers[worker].kill()
        outcome = outcome.result()

    assert not outcome.failed
    assert all((tmp_path / "runs" / run_name(run) / RESULT).exists() for run in runs)
    for there, here in zip((runs[2], runs[1]), first_sweep.outcome.finished, strict=True):
        with np.load(tmp_path / "runs" / run_name(there) / LAST_FILE) as ours, np.load(here / LAST_FILE) as expected:
            np.testing.assert_equal(dict(ours), dict(expected))

    # Nothing of the sweep is left on the cluster.
    (survivor,) = workers.keys() - {worker}
    wait_for(lambda: all(map(has_ended, [trainer, *(child.pid for child in psutil.Process(survivor).children())])))
    with distributed.Client(address) as client:
        assert not client.list_datasets()


def test_the_workers_run_a_users_algorithm(tmp_path, cluster, demos_file):
    run = resolve(env=PENDULUM, demos=(str(demos_file),), algorithm=drifting, n_train_iters=6)
    (folder,) = sweep([run], tmp_path / "runs", scheduler_address=cluster[0]).finished
    assert [list(line["losses"]) for line in metrics(folder)] == [["push"], ["push"]]


def test_a_bad_address_is_refused(tmp_path, demos_file):
    with pytest.raises(InputError, match="Cannot reach a Dask scheduler"):
        sweep([cloning(demos_file)], tmp_path, scheduler_address="pigeon://127.0.0.1:1")


@pytest.mark.slow
def test_a_killed_sweep_leaves_no_process_and_keeps_its_checkpoints(tmp_path, cluster, demos_file):
    address, _ = cluster
    hanging = troubled(tmp_path / "hang", "hang", cue="dask-*/*/*/checkpoint-*.npz")
    given = {**TINY["upstream"], **hanging, "demos": (str(demos_file),)}
    program = (
        "from amgail.settings import resolve; from amgail.sweep import cluster, running; from pathlib import Path;"
        f"cluster.FETCH_SECONDS = 0.2; running.sweep([resolve(**{given})], Path('runs'), scheduler_address={address!r})"
    )
    run_dir = tmp_path / "runs" / run_name(resolve(**given))
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, env=environment) as client:
        try:
            wait_for(lambda: client.poll() or ((tmp_path / "hang.pids").exists() and (run_dir / METRICS).exists()))
            wait_for(lambda: client.poll() or any(run_dir.glob("checkpoint-*")))
        finally:
            client.kill()
    wait_for(lambda: has_ended(int((tmp_path / "hang.pids").read_text().split()[0])))
    with distributed.Client(address) as observer:
        assert not observer.list_datasets()

    first_test = (run_dir / METRICS).read_text()
    (folder,) = sweep([resolve(**given)], tmp_path / "runs", scheduler_address=address).finished
    assert (folder / METRICS).read_text().startswith(first_test)  # a run that began again would have other seconds
