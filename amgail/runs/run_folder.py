"""The files that a run leaves, and the lock that keeps a second process out."""

import contextlib
import json
import logging
import os
import platform
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

import filelock

from amgail.algorithms import table
from amgail.policies.policy import BEST_FILE, LAST_FILE
from amgail.runs import flagfile, migrations
from amgail.runs.checkpoints import Checkpoints
from amgail.runs.history import Measurement
from amgail.settings import FIELDS, Settings, read_flagfile, resolve
from mgail.errors import InputError
from mgail.files import PARTIAL_SUFFIX, write_text, writing

logger = logging.getLogger(__name__)

LIBRARIES = ("amgail", "tensorflow", "tensorflow-probability", "gymnasium", "mujoco", "numpy", "absl-py")
FLAGFILE, METRICS, RESULT, CURVE = "flags.cfg", "metrics.jsonl", "result.json", "learning_curve.png"
VERSIONS, EVENTS, LOCK, INITIAL_POLICY = "versions.json", "tensorboard", ".lock", "init_policy.npz"
# What a run writes before its first checkpoint, and what only after it.
_INPUTS = (FLAGFILE, VERSIONS, INITIAL_POLICY)
_OUTPUTS = (BEST_FILE, LAST_FILE, METRICS, RESULT, CURVE, EVENTS)


def stored_settings(run_dir: str | os.PathLike[str]) -> dict[str, Any]:
    """Returns the run's settings, as keyword arguments for `resolve`."""
    path = RunFolder(run_dir).path
    if not os.path.lexists(path / FLAGFILE):
        raise InputError(f"There is no run to resume in {path}: it has no {FLAGFILE}.")
    stored = migrations.current_settings(read_flagfile(path / FLAGFILE))
    if stored.get("algorithm", table.DEFAULT) in table.ALGORITHMS:  # a user's own may have more settings
        for name in stored.keys() - FIELDS.keys():
            raise InputError(f"{path / FLAGFILE} has the line --{name}={stored[name]}, which names no setting.")
    return stored


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises for an unknown user)
        self.checkpoints = Checkpoints(self.path)

    @contextlib.contextmanager
    def created(self, settings: Settings) -> Iterator[None]:
        """Begins a run in a new or empty folder. If it fails before its first checkpoint, nothing is left."""
        with self._usable():
            self._refuse_occupied()
            made = [each for each in (self.path, *self.path.parents) if not each.exists()]
            self.path.mkdir(parents=True, exist_ok=True)
        with self.locked():
            self._refuse_occupied()  # another run may have come and gone since
            try:
                self.begin(settings)
                yield
            except BaseException as error:
                # An interrupted run stays once it has a flagfile, from which it can be resumed.
                resumable = isinstance(error, KeyboardInterrupt) and (self.path / FLAGFILE).exists()
                if not resumable and self.checkpoints.newest is None:
                    self._discard(made)
                raise

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """The system releases the lock when a process dies, so a killed run never leaves it held."""
        with self._usable():
            try:
                held = filelock.FileLock(self.path / LOCK).acquire(timeout=0)
            except filelock.Timeout as error:
                raise InputError(f"Another process is training in {self.path}.") from error
        with held:
            yield

    @contextlib.contextmanager
    def _usable(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"Cannot use {self.path} as run_dir: {error.strerror or error}.") from error

    def _refuse_occupied(self) -> None:
        if (self.path / FLAGFILE).exists():
            raise InputError(f"{self.path} already holds a run. Continue it with --resume, or choose another run_dir.")
        if self.path.exists() and set(self.path.iterdir()) - {self.path / LOCK, *self._partial_files()}:
            raise InputError(f"{self.path} is not empty. Choose another run_dir.")

    def _partial_files(self) -> list[Path]:
        names = *_INPUTS, *_OUTPUTS, "checkpoint-*.npz"
        return [path for name in names for path in self.path.glob(f".{name}.[0-9]*{PARTIAL_SUFFIX}")]

    def refuse_unless_just_begun(self) -> None:
        """For a resume that finds no checkpoint, and would write over whatever is here."""
        if any(os.path.lexists(self.path / name) for name in _OUTPUTS):
            raise InputError(
                f"{self.path} has lost its checkpoints, so it cannot be resumed. "
                f"Its {FLAGFILE} reruns it in another run_dir."
            )
        as_written = flagfile.dumps(resolve(**stored_settings(self.path)))
        if not (self.path / VERSIONS).exists() and (self.path / FLAGFILE).read_text("utf-8") != as_written:
            raise InputError(f"{self.path} holds no run. To start one from its {FLAGFILE}, name that in --flagfile.")

    def _discard(self, made: list[Path]) -> None:
        with contextlib.suppress(OSError):
            for name in (*_INPUTS, LOCK):
                (self.path / name).unlink(missing_ok=True)
            for folder in made:
                folder.rmdir()

    def begin(self, settings: Settings) -> None:
        """Marks the run as unfinished, under these settings."""
        text = flagfile.dumps(settings)
        with writing(self.path):
            for stale in (self.path / RESULT, self.path / CURVE, *self._partial_files()):
                stale.unlink(missing_ok=True)
        write_text(self.path / FLAGFILE, text)
        versions = {"python": platform.python_version(), **{name: metadata.version(name) for name in LIBRARIES}}
        began_with = self.read_json(VERSIONS)
        if began_with is None:
            self.write_json(VERSIONS, versions)
        elif changed := [f"{name} {old}" for name, old in began_with.items() if versions.get(name) != old]:
            logger.warning("This run began under %s, so it may not repeat exactly.", ", ".join(changed))

    def write_tests(self, tests: list[Measurement]) -> None:
        write_text(self.path / METRICS, "".join(map(_line, tests)))

    def add_test(self, test: Measurement) -> None:
        with writing(self.path / METRICS), (self.path / METRICS).open("a") as file:
            file.write(_line(test))

    def read_tests(self) -> list[Measurement]:
        return [Measurement(**json.loads(line)) for line in (self.path / METRICS).read_text().splitlines()]

    def write_json(self, name: str, content: dict[str, Any]) -> None:
        write_text(self.path / name, json.dumps(content, indent=2) + "\n")

    def read_json(self, name: str) -> dict[str, Any] | None:
        """Returns None for a file that is missing or damaged, since a resumed run writes it again."""
        try:
            return dict(json.loads((self.path / name).read_bytes()))
        except OSError, ValueError, TypeError:
            return None


def _line(test: Measurement) -> str:
    return json.dumps(test._asdict()) + "\n"
