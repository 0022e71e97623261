"""A run's checkpoints: when one is due, which are kept, and which one a resume starts from."""

import logging
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from amgail.runs import migrations
from amgail.runs.history import Measurement
from amgail.runs.shortlist import Shortlist
from amgail.runs.trainer import Trainer
from mgail import checkpoint, common
from mgail.errors import InputError
from mgail.files import writing

logger = logging.getLogger(__name__)

# Huge buffers stretch an interval of a minute or more, so that writing takes at most this share of the time.
MAX_TIME_SHARE = 0.02
_RUN, _SHORTLIST = "run", "shortlist"


@dataclass(kw_only=True)
class Record:
    """What a checkpoint holds beside the trainer: which run this is, and what has been measured of it."""

    settings: dict[str, Any]
    demonstrations: str  # their fingerprint
    environment: str
    seconds: float
    tests: list[Measurement]
    shortlist: Shortlist
    odd_columns: list[int]  # where the first test's starts were unlike the demonstrations'

    def state(self) -> checkpoint.State:
        values = {**vars(self), "tests": [test._asdict() for test in self.tests]}
        shortlist = values.pop("shortlist").state()
        return {_RUN: values, **checkpoint.nested(_SHORTLIST, shortlist)}

    @classmethod
    def from_state(cls, state: checkpoint.State) -> Record:
        tests = [Measurement(**test) for test in state[_RUN]["tests"]]
        shortlist = Shortlist.from_state(checkpoint.under(_SHORTLIST, state))
        return cls(**{**state[_RUN], "tests": tests}, shortlist=shortlist)


class Checkpoints:
    """Files named by the number of iterations done. The newest two are kept.

    Attributes:
        newest: The file that was last written or read in full.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.newest: Path | None = None
        self._written_at = time.monotonic()
        self._write_seconds = 0.0

    def paths(self) -> list[Path]:
        """Newest first."""
        numbered = self.folder.glob(f"checkpoint-{'[0-9]' * 10}.npz")
        return sorted(numbered, reverse=True)

    def due(self, interval: float) -> bool:
        if interval >= 60:
            interval = max(interval, self._write_seconds / MAX_TIME_SHARE)
        return self.newest is None or time.monotonic() - self._written_at >= interval

    def write(self, trainer: Trainer, record: Record, again: bool = False) -> None:
        """An iteration is written once, or `again` if its record has changed."""
        path, started = self.folder / f"checkpoint-{trainer.itr:010d}.npz", time.monotonic()
        if path != self.newest or again:
            common.save_params(path, trainer, trainer.learner_state() | record.state())
        if path == self.newest:
            return
        kept, self.newest = (self.newest, path), path
        with writing(self.folder):
            for other in self.paths():
                if other not in kept:
                    other.unlink()
        self._written_at = time.monotonic()
        self._write_seconds = self._written_at - started

    def read(self) -> checkpoint.State | None:
        """Returns the newest state that is whole, or None if no checkpoint was written."""
        damage: list[str] = []
        for path in self.paths():
            try:
                state, version = checkpoint.read(path)
            except checkpoint.DamagedError as error:
                damage.append(str(error))
                continue
            if damage:
                logger.warning("%s Falling back to the one before, %s.", " ".join(damage), path.name)
            self.newest = path
            return migrations.current_state(state, version)
        if damage:
            raise InputError(f"{' '.join(damage)} There is no earlier checkpoint, so this run cannot be resumed.")
        return None
