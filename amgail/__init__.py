"""Learn a control policy from demonstrations of mixed quality.

Each name is imported on first use, so running a saved `Policy` loads only NumPy.
"""

import importlib.util
import pkgutil
from typing import TYPE_CHECKING

__all__ = [
    "Demonstrations", "InputError", "Measurement", "Policy", "Result", "TrainingError",
    "evaluate", "export", "load_demos", "record", "train",
]  # fmt: skip

if TYPE_CHECKING:
    from amgail import ER as ER
    from amgail import demos as demos
    from amgail.api import train
    from amgail.demos import Demonstrations
    from amgail.demos import load as load_demos
    from amgail.policies.evaluation import evaluate
    from amgail.policies.exporting import export
    from amgail.policies.policy import Policy
    from amgail.policies.recording import record
    from amgail.runs.history import Measurement
    from amgail.runs.training import Result
    from mgail.errors import InputError, TrainingError
else:
    _HOMES = {
        "train": "amgail.api:train",
        "Demonstrations": "amgail.demos:Demonstrations",
        "load_demos": "amgail.demos:load",
        "evaluate": "amgail.policies.evaluation:evaluate",
        "export": "amgail.policies.exporting:export",
        "Measurement": "amgail.runs.history:Measurement",
        "Policy": "amgail.policies.policy:Policy",
        "record": "amgail.policies.recording:record",
        "Result": "amgail.runs.training:Result",
        "InputError": "mgail.errors:InputError",
        "TrainingError": "mgail.errors:TrainingError",
    }

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            return pkgutil.resolve_name(_HOMES[name])
        if name.isidentifier() and not name.startswith("_") and importlib.util.find_spec(f"amgail.{name}"):
            return importlib.import_module(f"amgail.{name}")
        raise AttributeError(f"module 'amgail' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
