"""Where a run goes in its sweep's folder."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from amgail.settings import Settings, resolve, to_text

# It changes nothing that a run learns, so it may change between attempts.
INCIDENTAL = "checkpoint_seconds"
ERROR_SUFFIX = ".error.json"
_NAMED = ("env", "demos", "algorithm", "recipe", "seed", INCIDENTAL)
_LONGEST_PART, _LONGEST_CHANGES = 40, 100


def run_name(settings: Settings) -> str:
    """Returns a name such as `Hopper-v5_tier2_amgail_upstream_gamma-0.9_seed0_5d41402a`.

    The digest covers every setting in use, so a run is never taken for one with other settings.
    """
    used = {name: value for name, value in settings.in_use().items() if name != INCIDENTAL}
    changes = [f"{name}-{to_text(value)}" for name, value in changed_settings(used).items()]
    parts = [
        _safe(settings.env, _LONGEST_PART),
        _safe("+".join(Path(source).stem for source in settings.demos), _LONGEST_PART),
        settings.algorithm,
        settings.recipe,
        _safe("_".join(changes), _LONGEST_CHANGES),
        _safe(f"seed{settings.seed}", _LONGEST_PART),
        hashlib.sha256(json.dumps(used, sort_keys=True).encode()).hexdigest()[:8],
    ]
    return "_".join(filter(None, parts))


def changed_settings(used: dict[str, Any]) -> dict[str, Any]:
    """Returns the settings that the task, algorithm and recipe alone would not give, other than demos and seed."""
    plain = vars(resolve(env=used["env"], algorithm=used["algorithm"], recipe=used["recipe"]))
    return {name: value for name, value in used.items() if name not in _NAMED and value != plain.get(name, ...)}


def error_path(run_dir: Path) -> Path:
    """A failure is noted beside the folder, because the run may have failed before making it."""
    return run_dir.with_name(f"{run_dir.name}{ERROR_SUFFIX}")


def _safe(text: str, length: int) -> str:
    return re.sub(r"[^\w.+]+", "-", text, flags=re.ASCII)[:length].strip("-.")
