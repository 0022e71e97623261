"""A process that trains one run after another. A crash costs only the run that it was on."""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from amgail.settings import Settings
from mgail.errors import InputError, TrainingError

if TYPE_CHECKING:
    from amgail.demos import Demonstrations
    from amgail.policies.policy import Policy

RUNS_PER_PROCESS = 10
SECONDS_TO_SAVE = 60
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Job(NamedTuple):
    settings: Settings
    run_dir: Path
    demonstrations: Demonstrations
    init_policy: Policy | None = None


class Failure(NamedTuple):
    message: str
    traceback: str = ""


class Worker:
    """Starts its process when needed, and again after some runs, since XLA never frees what it has compiled.

    It is a plain subprocess because a Dask worker, being a daemon, may not use `multiprocessing`.
    """

    def __init__(self, runs_per_process: int = RUNS_PER_PROCESS) -> None:
        self._runs_per_process = runs_per_process
        self._runs = 0
        self._interrupted = False
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, job: Job) -> Failure | None:
        if self._process is None:
            # The same modules as here: -P keeps the working directory from coming first.
            environment = {**os.environ, **_ONE_THREAD, "PYTHONPATH": os.pathsep.join(sys.path)}
            command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        process = self._process
        if self._interrupted:
            process.terminate()  # `interrupt` may have come just before the process
        failure: Failure | None
        try:
            pickle.dump(job, process.stdin)  # type: ignore[arg-type]
            process.stdin.flush()  # type: ignore[union-attr]
            failure = pickle.load(process.stdout)  # type: ignore[arg-type]
        except OSError, EOFError:
            code = process.wait()
            cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
            failure = Failure(f"The run's process died: {cause}.")
        self._runs += 1
        # A user's module may keep state, which must not reach the next run.
        has_users_code = ":" in job.settings.env + job.settings.algorithm
        if has_users_code or process.poll() is not None or self._runs >= self._runs_per_process:
            self.close()
        return failure

    def interrupt(self) -> None:
        """Asks the run in progress to save and stop, and takes no more. Another thread may call it."""
        self._interrupted = True
        if process := self._process:
            process.terminate()

    def kill(self) -> None:
        """As `interrupt`, for a run whose folder nobody will read."""
        self._interrupted = True
        if process := self._process:
            process.kill()
            process.wait()

    def close(self) -> None:
        if process := self._process:
            with contextlib.suppress(BrokenPipeError), process:
                process.terminate()
        self._process, self._runs = None, 0


def serve() -> None:
    """The process's side: reads jobs from standard input, and answers on standard output."""
    # Ctrl-C reaches the whole process group. A run handles it, and outside one the sweep's SIGTERM follows.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # whatever an environment prints stays out of the answers
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(jobs,), daemon=True).start()

    import mgail.stack  # noqa: F401 (imported first, so that no run's seconds include it)

    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
        while True:
            pickle.dump(_attempt(jobs.get()), answers)
    sys.exit(128 + signal.SIGTERM)


def _receive(jobs: queue.SimpleQueue[Job]) -> None:
    """The input ends when the sweep does, however it ends, so no process trains on alone."""
    try:
        with os.fdopen(os.dup(0), "rb") as source, contextlib.suppress(EOFError):
            while True:
                jobs.put(pickle.load(source))
    finally:
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(SECONDS_TO_SAVE)
        os._exit(128 + signal.SIGTERM)  # the environment hangs


def _attempt(job: Job) -> Failure | None:
    from amgail.runs.run_folder import FLAGFILE
    from amgail.runs.training import train

    try:
        resume = (job.run_dir / FLAGFILE).exists()
        train(job.settings, job.run_dir, demonstrations=job.demonstrations, init_policy=job.init_policy, resume=resume)
    except Exception as error:
        expected = isinstance(error, InputError | TrainingError)
        return Failure(str(error) if expected else repr(error), traceback.format_exc())
    return None
