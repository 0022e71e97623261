"""Running jobs on a Dask cluster. Demonstrations and run folders travel through the scheduler, not a shared disk."""

import contextlib
import logging
import pickle
import tempfile
import threading
import uuid
from collections.abc import Generator, Sequence
from pathlib import Path

import distributed

from amgail.runs.run_folder import RESULT
from amgail.settings import Settings
from amgail.sweep.worker import Failure, Job, Worker
from mgail.errors import InputError, TrainingError
from mgail.files import atomic_write, writing

logger = logging.getLogger(__name__)

# A run's folder: the content of each file, by its relative path.
Files = dict[str, bytes]

# On a Dask worker: the process that each of its threads keeps for a sweep.
_workers: dict[tuple[str, int], Worker] = {}


def run_jobs(
    jobs: Sequence[Job], address: str, runs_per_process: int
) -> Generator[tuple[Job, Failure | None], None, None]:
    """Yields each job as it ends, with its folder written here. Closing the generator stops the runs in hand."""
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    logger.info("Connected to %s, which has %d workers so far.", address, len(client.nthreads()))
    sweep_id = f"amgail-{uuid.uuid4().hex}"
    datasets = {each: f"{sweep_id}-{i}" for i, each in enumerate(dict.fromkeys(job.demonstrations for job in jobs))}
    futures: dict[distributed.Future, Job] = {}
    with client:
        try:
            # The scheduler keeps one copy of a dataset. Scattered data would be lost with its worker.
            client.publish_dataset({name: pickle.dumps(each) for each, name in datasets.items()})
            for place, job in enumerate(jobs):
                task = sweep_id, runs_per_process, job.settings, datasets[job.demonstrations], _read(job.run_dir)
                futures[client.submit(_train, task, pure=False, priority=-place)] = job
            for future in distributed.as_completed(list(futures), loop=client.loop):
                job = futures.pop(future)
                yield job, _collect(future, job.run_dir)
                future.release()
        finally:
            if client.status == "running":
                with contextlib.suppress(OSError):
                    client.cancel(list(futures))
                    client.unpublish_dataset(list(datasets.values()))
                    client.run(_dismiss, sweep_id, on_error="ignore")


def _collect(future: distributed.Future, run_dir: Path) -> Failure | None:
    failure: Failure | None
    try:
        failure, files = future.result()
    except distributed.client.FutureCancelledError as error:
        raise TrainingError(f"The Dask scheduler dropped the sweep ({error.reason}). Run it again to go on.") from error
    except Exception as error:
        return Failure(f"{type(error).__name__} on the cluster: {error}")
    if files:
        _write(run_dir, files)
    return failure


def _train(task: tuple[str, int, Settings, str, Files]) -> tuple[Failure | None, Files]:
    sweep_id, runs_per_process, settings, dataset, files = task
    demonstrations = pickle.loads(distributed.get_client().get_dataset(dataset))
    worker = _workers.setdefault((sweep_id, threading.get_ident()), Worker(runs_per_process))
    with tempfile.TemporaryDirectory(dir=distributed.get_worker().local_directory) as folder:
        _write(Path(folder), files)
        return worker.run(Job(settings, Path(folder), demonstrations)), _read(Path(folder))


def _dismiss(sweep_id: str) -> None:
    for key in [key for key in list(_workers) if key[0] == sweep_id]:
        _workers.pop(key).interrupt()


def _read(folder: Path) -> Files:
    return {name: (folder / name).read_bytes() for name in _names(folder)}


def _names(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _write(folder: Path, files: Files) -> None:
    """Makes the folder hold just these files. The result goes last, because it marks the run as finished."""
    for name in sorted(files, key=lambda name: name == RESULT):
        with writing(folder):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(folder / name) as file:
            file.write(files[name])
    for name in _names(folder) - files.keys():
        (folder / name).unlink()
