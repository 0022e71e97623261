"""The files that a run leaves."""

import json
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

from amgail.history import Measurement
from amgail.settings import Settings, to_text
from mgail.errors import InputError
from mgail.files import write_text

LIBRARIES = ("amgail", "tensorflow", "tensorflow-probability", "gymnasium", "mujoco", "numpy", "absl-py")
FLAGFILE, METRICS, RESULT, CURVE = "flags.cfg", "metrics.jsonl", "result.json", "learning_curve.png"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def create(self, settings: Settings) -> None:
        if self.path.exists() and any(self.path.iterdir()):
            raise InputError(f"{self.path} is not empty. Choose another run_dir.")
        self.path.mkdir(parents=True, exist_ok=True)
        lines = (f"--{name}={to_text(value)}\n" for name, value in settings.in_use().items())
        write_text(self.path / FLAGFILE, "".join(lines))
        versions = {"python": platform.python_version(), **{name: metadata.version(name) for name in LIBRARIES}}
        self.write_json("versions.json", versions)

    def add_test(self, test: Measurement) -> None:
        with (self.path / METRICS).open("a") as file:
            file.write(json.dumps(test._asdict()) + "\n")

    def write_json(self, name: str, content: Any) -> None:
        write_text(self.path / name, json.dumps(content, indent=2) + "\n")
