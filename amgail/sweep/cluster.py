"""Running jobs on a Dask cluster. Demonstrations and run folders travel through the scheduler, not a shared disk."""

import contextlib
import logging
import pickle
import time
from collections.abc import Generator, Sequence

import distributed

from amgail.sweep import remote
from amgail.sweep.folders import Files, Mirror, read_files
from amgail.sweep.worker import Failure, Job
from mgail.errors import InputError, TrainingError

logger = logging.getLogger(__name__)

# How often the checkpoints of the runs in progress come back.
FETCH_SECONDS = 60.0


def run_jobs(jobs: Sequence[Job], address: str, runs_per_process: int) -> Generator[tuple[Job, Failure | None]]:
    """Yields each job as it ends, with its folder written here. Closing the generator stops the runs in progress."""
    try:
        client = distributed.Client(address, name="amgail", set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    logger.info("Connected to %s, which has %d workers so far.", address, len(client.nthreads()))
    with client, contextlib.closing(_Sweep(client)) as sweep:
        sweep.submit(jobs, runs_per_process)
        yield from sweep.ended()


class _Sweep:
    """The scheduler keeps each unfinished folder as a dataset, from which another worker can take over."""

    def __init__(self, client: distributed.Client) -> None:
        self.client = client
        self.futures: dict[distributed.Future, tuple[Job, str]] = {}
        self.mirrors: dict[str, Mirror] = {}

    def submit(self, jobs: Sequence[Job], runs_per_process: int) -> None:
        client = self.client
        sources = dict.fromkeys(job.demonstrations for job in jobs)
        datasets = {each: f"{client.id}-demos-{index}" for index, each in enumerate(sources)}
        # The scheduler keeps one copy of a dataset. Scattered data would be lost with its worker.
        client.publish_dataset({name: pickle.dumps(each) for each, name in datasets.items()})
        for place, job in enumerate(jobs):
            name, files = f"{client.id}-run-{place}", read_files(job.run_dir)
            self.mirrors[name] = Mirror(job.run_dir, files)
            if files:
                self._publish(name, files)
            task = remote.Task(
                client.id, runs_per_process, job.settings, job.init_policy, datasets[job.demonstrations], name
            )
            self.futures[client.submit(remote.train, task, pure=False, priority=-place)] = job, name

    def ended(self) -> Generator[tuple[Job, Failure | None]]:
        completed, fetched_at = distributed.as_completed(list(self.futures), loop=self.client.loop), time.monotonic()
        while self.futures:
            while completed.has_ready():
                future = next(completed)
                job, name = self.futures.pop(future)
                yield job, self._collect(future, name)
                future.release()
            if time.monotonic() - fetched_at > FETCH_SECONDS:
                for name, files in self._fetch().items():
                    self._publish(name, files)
                fetched_at = time.monotonic()
            time.sleep(0.1)

    def _publish(self, name: str, files: Files) -> None:
        self.client.publish_dataset({name: pickle.dumps(files)}, override=True)

    def _fetch(self) -> dict[str, Files]:
        answers = self.client.run(remote.runs_in_progress, self.client.id, on_error="ignore")
        folders = {name: files for each in answers.values() for name, files in each.items() if name in self.mirrors}
        for name, files in folders.items():
            self.mirrors[name].update(files)
        return folders

    def _collect(self, future: distributed.Future, name: str) -> Failure | None:
        failure: Failure | None
        mirror = self.mirrors.pop(name)
        try:
            failure, files = future.result()
        except distributed.client.FutureCancelledError as error:
            raise TrainingError(
                f"The Dask scheduler dropped the sweep ({error.reason}). Run it again to continue."
            ) from error
        except Exception as error:
            return Failure(f"{type(error).__name__} on the cluster: {error}")
        if files:
            mirror.update(files)
        self.client.unpublish_dataset(name)
        return failure

    def close(self) -> None:
        client = self.client
        if client.status == "running":
            with contextlib.suppress(OSError):
                self._fetch()
                client.cancel(list(self.futures))
                client.unpublish_dataset([name for name in client.list_datasets() if str(name).startswith(client.id)])
