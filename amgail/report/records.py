"""Reading what the runs in a folder have left, whether they finished or not."""

import json
import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from amgail.runs import migrations
from amgail.runs.history import Measurement, outcome
from amgail.runs.origin import Origin, read_origin, stored_policy_fingerprint
from amgail.runs.run_folder import FLAGFILE, METRICS, RESULT, stored_settings
from amgail.sweep.names import ERROR_SUFFIX, changed_settings, error_path
from mgail.errors import InputError

logger = logging.getLogger(__name__)

FINISHED, FAILED, UNFINISHED = "finished", "failed", "unfinished"
# What a run spends: keys of `result.json`, and the fields of a test that count the same.
COSTS = {"iterations": "iteration", "env_steps": "env_steps", "seconds": "seconds"}
_SO_FAR = ("solved_", "promotions", "diverged_")


@dataclass(frozen=True, eq=False)
class Record:
    """One run.

    Attributes:
        changes: The settings that its task, algorithm and recipe alone would not give.
        result: What `result.json` holds, or else the costs so far. Only a finished run has final scores.
    """

    name: str
    status: str
    settings: dict[str, Any]
    changes: dict[str, Any]
    tests: list[Measurement]
    result: dict[str, Any]
    error: str
    origin: Origin

    @property
    def solved(self) -> bool:
        return self.result.get("solved_iteration") is not None

    @property
    def decided(self) -> bool:
        """Whether it is known if it solves within its budget."""
        return self.solved or self.status == FINISHED

    def time_to_solve(self, field: str) -> float:
        """The cost at the first test that reached the threshold. If none did, the true cost is above this."""
        if self.solved:
            return float(self.result[f"solved_{field}"])
        return float(getattr(self.tests[-1], field)) if self.tests else 0.0


def read_records(sweep_dir: Path) -> tuple[list[Record], dict[str, str]]:
    """Returns the runs at any depth, and why each of the others cannot be read."""
    folders = {path.parent for name in (RESULT, FLAGFILE) for path in sweep_dir.rglob(name)}
    folders |= {Path(str(path).removesuffix(ERROR_SUFFIX)) for path in sweep_dir.rglob(f"?*{ERROR_SUFFIX}")}
    records, unreadable = [], {}
    for folder in sorted(folders):
        name = os.fsencode(folder.relative_to(sweep_dir)).decode(errors="replace")
        try:
            records.append(_read(folder.absolute(), name))
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            unreadable[name] = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            logger.warning("Cannot read the run %s. %s", name, unreadable[name])
    return records, unreadable


def _read(folder: Path, name: str) -> Record:
    tests, error = _tests(folder / METRICS), ""
    if (folder / RESULT).exists():
        status, result = FINISHED, json.loads((folder / RESULT).read_bytes())
        stored = result["settings"]
        if not tests and stored.get("n_episodes_test") != 0:
            raise InputError(f"Its {METRICS} is missing or empty.")
    elif error_path(folder).exists():
        note = json.loads(error_path(folder).read_bytes())
        status, result, stored, error = FAILED, {}, note["settings"], str(note["message"])
    else:
        status, result, stored = UNFINISHED, {}, stored_settings(folder)
    stored = migrations.current_settings(stored)
    settings = {key: tuple(value) if isinstance(value, list) else value for key, value in stored.items()}
    if tests:
        result = {
            **{key: getattr(tests[-1], field) for key, field in COSTS.items()},
            "iterations": tests[-1].iteration + 1,
            "promotions": tests[-1].promotions,
            **result,
            **outcome(tests, stored["target_return"], stored.get("target_success")),
            "lowest_return": min(test.return_mean for test in tests),
            "diverged_test_episodes": sum(test.diverged_episodes for test in tests),
        }
    if status != FINISHED:
        result = {key: value for key, value in result.items() if key in COSTS or key.startswith(_SO_FAR)}
    # Its arguments tell one environment from another, as its id does.
    changes = {name: value for name, value in changed_settings(settings).items() if name != "env_kwargs"}
    if start := stored_policy_fingerprint(folder):
        changes["init_policy"] = f"{settings.get('init_policy', '')}#{start[:8]}"
    if release := migrations.earlier_learner(stored):
        changes["release"] = release
    return Record(name, status, settings, changes, tests, result, error, read_origin(folder))


def _tests(path: Path) -> list[Measurement]:
    # What follows the last line break is still being written.
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    tests = [
        Measurement(**{key: row[key] for key in Measurement._fields if key in row}) for row in map(json.loads, lines)
    ]
    if not np.isfinite([(test.iteration, test.env_steps, test.seconds, test.return_mean) for test in tests]).all():
        raise InputError(f"Its {METRICS} holds a number that is not finite.")
    return tests
