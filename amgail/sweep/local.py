"""Running jobs on this machine."""

import contextlib
import os
import queue
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from amgail.sweep.worker import Failure, Job, Worker


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_jobs(jobs: Sequence[Job], workers: int, runs_per_process: int) -> Generator[tuple[Job, Failure | None]]:
    """Yields each job as it ends. Closing the generator stops the runs in progress."""
    everyone = [Worker(runs_per_process) for _ in range(workers)]
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()

    def run(job: Job) -> tuple[Job, Failure | None]:
        worker = idle.get()
        try:
            return job, worker.run(job)
        finally:
            idle.put(worker)

    with contextlib.ExitStack() as stack:
        for worker in everyone:
            idle.put(stack.enter_context(contextlib.closing(worker)))
        threads = stack.enter_context(ThreadPoolExecutor(workers))
        try:
            for future in as_completed([threads.submit(run, job) for job in jobs]):
                yield future.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            for worker in everyone:
                worker.interrupt()
