"""A sweep from start to end: skip what is finished, check the rest, run it, and note the failures."""

import contextlib
import dataclasses
import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from amgail import demos
from amgail.policies.policy import Policy
from amgail.runs import flagfile, initial_policy
from amgail.runs.interrupts import Interrupts
from amgail.runs.no_environment import NoEnvironment
from amgail.runs.run_folder import RESULT, RunFolder
from amgail.runs.trainer import prepare
from amgail.settings import Settings
from amgail.sweep import local
from amgail.sweep.names import error_path, folder_for, run_folders
from amgail.sweep.worker import RUNS_PER_PROCESS, Failure, Job
from amgail.tasks import scores
from amgail.tasks.environments import make_gym
from mgail.environment import Environment
from mgail.errors import InputError
from mgail.files import write_text

logger = logging.getLogger(__name__)


class Outcome(NamedTuple):
    """The runs' folders, by what became of them."""

    skipped: list[Path]
    finished: list[Path]
    failed: dict[Path, Failure]


def sweep(
    runs: Sequence[Settings],
    sweep_dir: Path,
    *,
    workers: int | None = None,
    scheduler_address: str | None = None,
    runs_per_process: int = RUNS_PER_PROCESS,
    progress: bool = False,
) -> Outcome:
    """Brings every run to its end, each in its own folder under `sweep_dir`."""
    if workers and scheduler_address:
        raise InputError("workers has no effect with scheduler_address: the cluster has its own.")
    jobs, skipped = pending_jobs(runs, sweep_dir)
    outcome = Outcome(skipped, [], {})
    if not jobs:
        return outcome
    if scheduler_address:
        try:
            from amgail.sweep import cluster
        except ImportError as error:
            raise InputError("scheduler_address needs Dask: pip install '.[dask]' in the checkout.") from error
        ended = cluster.run_jobs(jobs, scheduler_address, runs_per_process)
    else:
        ended = local.run_jobs(jobs, workers or local.usable_cores(), runs_per_process)
    try:
        sweep_dir.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {sweep_dir}: {error.strerror}.") from error
    bar = tqdm(total=len(jobs) + len(skipped), initial=len(skipped), unit="run", smoothing=0, disable=not progress)
    redirected = [logging.getLogger("amgail")] if progress else []
    with Interrupts(), bar, logging_redirect_tqdm(redirected), contextlib.closing(ended):
        for job, failure in ended:
            _record(job, failure, outcome)
            bar.set_postfix_str(f"{len(outcome.failed)} failed", refresh=False)
            bar.update()
    return outcome


def pending_jobs(runs: Sequence[Settings], sweep_dir: Path) -> tuple[list[Job], list[Path]]:
    """Returns the work left and the finished runs' folders. Refuses now what a run would refuse hours later."""
    loaded: dict[tuple[object, ...], demos.Demonstrations] = {}
    policies: dict[tuple[str, ...], Policy | None] = {}
    jobs, finished, checked = [], [], set()
    for usual, settings in run_folders(map(flagfile.portable, runs), sweep_dir).items():
        if settings.algorithm.startswith("__main__:"):
            raise InputError(f"A sweep's workers cannot import {settings.algorithm}. Move it to a module of its own.")
        source = settings.env, settings.demos, *settings.reading.values()
        if source not in loaded:
            loaded[source] = demos.load(settings.demos, settings.env or None, **settings.reading)
        if (learner := (settings.algorithm, settings.recipe, settings.init_policy)) not in policies:
            policies[learner] = initial_policy.find(settings, None, None)
        run_dir = folder_for(settings, loaded[source], policies[learner], usual)
        if RunFolder(run_dir).read_json(RESULT):
            finished.append(run_dir)
            continue
        if run_dir != usual:
            logger.info("The files that %s learned from have changed, so it runs as %s.", usual.name, run_dir.name)
        flagfile.dumps(settings)
        jobs.append(Job(settings, run_dir, loaded[source], policies[learner]))
        if (source, learner) not in checked:
            _check(jobs[-1])
            checked.add((source, learner))
    return jobs, finished


def _check(job: Job) -> None:
    settings = job.settings
    has_env = settings.env or settings.chosen.needs_env
    with make_gym(settings.env, settings.env_kwargs) if has_env else NoEnvironment(job.demonstrations) as gym:
        env = Environment(gym, settings.seed)
        if job.init_policy:
            initial_policy.fitted(job.init_policy, settings, job.demonstrations, env)
        prepare(settings if has_env else dataclasses.replace(settings, n_episodes_test=0), job.demonstrations, env)


def _record(job: Job, failure: Failure | None, outcome: Outcome) -> None:
    if failure:
        note = {**failure._asdict(), "settings": job.settings.in_use()}
        write_text(error_path(job.run_dir), json.dumps(note, indent=2) + "\n")
        outcome.failed[job.run_dir] = failure
        logger.error("%s failed. %s", job.run_dir.name, failure.message)
        return
    error_path(job.run_dir).unlink(missing_ok=True)
    outcome.finished.append(job.run_dir)
    result = json.loads((job.run_dir / RESULT).read_text())
    solved = "" if result["solved_iteration"] is None else f", solved at iteration {result['solved_iteration']:,}"
    total = result["final_return"]
    score = "finished" if total is None else scores.describe(total, result["final_success_rate"])
    logger.info("%s: %s after %.0f s%s", job.run_dir.name, score, result["seconds"], solved)
