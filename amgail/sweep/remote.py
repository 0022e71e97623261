"""What a sweep runs on the Dask workers."""

import contextlib
import pickle
import tempfile
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple

import distributed

from amgail.policies.policy import Policy
from amgail.runs.run_folder import RESULT
from amgail.settings import Settings
from amgail.sweep.folders import Files, Mirror, read_files
from amgail.sweep.worker import Failure, Job, Worker

WATCH_SECONDS = 2.0

# By sweep, the process that each of this worker's threads keeps, and the folder of each run in progress.
_workers: dict[tuple[str, int], Worker] = {}
_folders: dict[tuple[str, str], Path] = {}


class Task(NamedTuple):
    """A sweep goes by its client's id. The names of its datasets on the scheduler start with that."""

    sweep: str
    runs_per_process: int
    settings: Settings
    init_policy: Policy | None
    demonstrations_dataset: str
    folder_dataset: str


def train(task: Task) -> tuple[Failure | None, Files]:
    client, key = distributed.get_client(), (task.sweep, threading.get_ident())
    demonstrations = pickle.loads(client.get_dataset(task.demonstrations_dataset))
    if (worker := _workers.get(key)) is None:
        worker = _workers[key] = Worker(task.runs_per_process)
        threading.Thread(target=_watch, args=(client, key), daemon=True).start()
    with tempfile.TemporaryDirectory(dir=distributed.get_worker().local_directory) as name:
        folder = Path(name)
        Mirror(folder, {}).update(pickle.loads(client.get_dataset(task.folder_dataset, default=pickle.dumps({}))))
        _folders[task.sweep, task.folder_dataset] = folder
        try:
            return worker.run(Job(task.settings, folder, demonstrations, task.init_policy)), read_files(folder)
        finally:
            del _folders[task.sweep, task.folder_dataset]


def runs_in_progress(sweep: str) -> dict[str, Files]:
    """Returns the folders that have a checkpoint, by their datasets. Only a run that has come back has a result."""
    found = {name: read_files(folder) for (owner, name), folder in list(_folders.items()) if owner == sweep}
    return {
        name: {path: content for path, content in files.items() if path != RESULT}
        for name, files in found.items()
        if any(path.startswith("checkpoint-") for path in files)
    }


def _watch(client: distributed.Client, key: tuple[str, int]) -> None:
    """Ends the process when its sweep has gone, however that went. Dask cannot stop a task that has started."""
    try:
        with contextlib.suppress(OSError):
            while client.run_on_scheduler(_is_alive, key[0]):
                time.sleep(WATCH_SECONDS)
    finally:
        _workers.pop(key).kill()


def _is_alive(sweep: str, dask_scheduler: Any) -> bool:
    """Also clears away what a sweep that was killed left on the scheduler."""
    if sweep in dask_scheduler.clients:
        return True
    datasets = dask_scheduler.extensions["publish"].datasets
    for name in [name for name in datasets if str(name).startswith(sweep)]:
        del datasets[name]
    return False
