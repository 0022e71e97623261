"""A run's folder as a value that can travel, and keeping a local copy of it up to date."""

import contextlib
import hashlib
from pathlib import Path

from amgail.runs.run_folder import RESULT
from mgail.files import PARTIAL_SUFFIX, atomic_write, writing

# The content of each file, by its relative path.
Files = dict[str, bytes]


def read_files(folder: Path) -> Files:
    files = {}
    for path in folder.rglob("*"):
        # A run in progress removes its older checkpoints.
        with contextlib.suppress(FileNotFoundError):
            if path.is_file() and path.suffix != PARTIAL_SUFFIX:
                files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files


class Mirror:
    """Applies to a folder only what the run has changed elsewhere, so the user's own files there stay as they are."""

    def __init__(self, folder: Path, files: Files) -> None:
        self.folder = folder
        self._digests = _digests(files)

    def update(self, files: Files) -> None:
        digests = _digests(files)
        # The result goes last, because it marks the run as finished.
        for name in sorted(files, key=lambda name: name == RESULT):
            if digests[name] != self._digests.get(name):
                with writing(self.folder):
                    (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                with atomic_write(self.folder / name) as file:
                    file.write(files[name])
        for name in self._digests.keys() - digests.keys():
            (self.folder / name).unlink(missing_ok=True)
        self._digests = digests


def _digests(files: Files) -> dict[str, bytes]:
    return {name: hashlib.sha256(content).digest() for name, content in files.items()}
