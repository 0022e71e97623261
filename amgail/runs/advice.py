"""What a run says before it starts, and after it has ended no better than it began."""

import logging
import math
from collections.abc import Sequence

import numpy as np

from amgail.algorithms.table import ALGORITHMS
from amgail.demos.request import listing
from amgail.runs.history import Measurement
from amgail.settings import Settings, task_settings
from amgail.tasks.scores import describe, number
from mgail.environment import Environment
from mgail.episode import Episode
from mgail.types import Array

logger = logging.getLogger(__name__)

_LISTED_COLUMNS = 8


def is_faithful(settings: Settings) -> bool:
    return settings.algorithm in ALGORITHMS and settings.chosen.recipe == "upstream" and settings.chosen.needs_env


def announce(settings: Settings, env: Environment) -> None:
    if not settings.chosen.needs_env and settings.n_episodes_test:
        logger.warning(
            "%s learns from the data alone, but its tests will reset and step %s. --n_episodes_test=0 turns them off.",
            settings.algorithm,
            env.name,
        )
    if is_faithful(settings) and not task_settings(env.name):
        logger.warning(
            "This is the paper's algorithm, and %s is not one of the paper's tasks. "
            "To get a good policy, add --recipe=tuned.",
            env.name,
        )


def unlike_starts(demonstrations: Sequence[Episode], starts: Sequence[Array]) -> list[int]:
    """Returns the observed values in which most `starts` lie well outside those of the demonstrations."""
    shown = [each for each in demonstrations if each.from_reset]
    if not shown:
        return []
    theirs = np.array([each.observations[0] for each in shown])
    low, high = theirs.min(axis=0), theirs.max(axis=0)
    # A few demonstrations show little of the range, and a gap that is small beside their motion does no harm.
    margin = np.maximum(high - low, np.max([np.ptp(each.observations, axis=0) for each in shown], axis=0) / 4)
    outside = (np.array(starts) < low - margin) | (np.array(starts) > high + margin)
    return [int(column) for column in np.flatnonzero(outside.mean(axis=0) > 0.5)]


def advise(
    settings: Settings,
    tests: Sequence[Measurement],
    demos_return: float | None,
    odd_columns: Sequence[int],
    names: Sequence[str],
) -> list[str]:
    """Returns sentences, or none if the run did well. `names` are those of the observed values, if they have any."""
    if not tests or not _went_badly(settings, tests):
        return []
    first, last = tests[0], tests[-1]
    lines = []
    if len(tests) > 1 and not _gained(settings, first, last):
        began, ended = (describe(test.return_mean, test.success_rate) for test in (first, last))
        lines.append(f"The run ended no better than it began: {ended} at the end, and {began} at the start.")
    if last.diverged_episodes:
        lines.append("The simulator diverged in the last test. Check its time step and the bounds of its actions.")
    if {test.success_rate for test in tests} == {0}:
        lines.append("No test episode has succeeded yet. Check with amgail inspect that some demonstrations do.")
    if odd_columns:
        listed = listing((names[place] if names else place for place in odd_columns), _LISTED_COLUMNS)
        where = f"the columns {listed}" if names else f"the observed values {listed} (counted from 0)"
        lines.append(
            f"The environment's initial states are unlike the demonstrations' in {where}. "
            "Check those columns' order and units, or record episodes that start as its own do."
        )
    if settings.chosen.promotes and len(tests) > 1:
        lines += _on_promotions(tests)
    if demos_return is not None and last.return_mean >= demos_return:
        lines.append(f"The policy already matches the demonstrations' mean return of {number(demos_return)}.")
    if is_faithful(settings):
        lines.append("Try --recipe=tuned, which starts from a cloned policy.")
    elif settings.chosen.needs_env:
        lines.append("Try --resume with a larger budget, or a new run with more demonstrations.")
    else:
        lines.append("Try more demonstrations, or --algorithm=amgail --recipe=tuned, which learns in the environment.")
    return lines


def _went_badly(settings: Settings, tests: Sequence[Measurement]) -> bool:
    last = tests[-1]
    if last.success_rate == 1 or last.reaches(settings.target_return, settings.target_success):
        return False
    return last.success_rate == 0 or (len(tests) > 1 and not _gained(settings, tests[0], last))


def _gained(settings: Settings, first: Measurement, last: Measurement) -> bool:
    if first.success_rate != last.success_rate:
        return (last.success_rate or 0) > (first.success_rate or 0)
    standard_error = math.hypot(first.return_std, last.return_std) / math.sqrt(settings.n_episodes_test)
    return last.return_mean > first.return_mean + standard_error


def _on_promotions(tests: Sequence[Measurement]) -> list[str]:
    last = tests[-1]
    since = next(test.env_steps for test in tests if test.promotions == last.promotions)
    if last.promotions and since > last.env_steps / 2:
        return []
    when = f" since step {since:,}" if last.promotions else ""
    return [f"No episode has been promoted{when}: none of the agent's was better than the expert buffer's worst."]
