"""Where a run goes in its sweep's folder."""

import contextlib
import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from amgail.algorithms import table
from amgail.demos import Demonstrations
from amgail.policies.policy import Policy
from amgail.runs import origin
from amgail.runs.run_folder import FLAGFILE, stored_settings
from amgail.settings import Settings, resolve, to_text
from mgail.errors import InputError

# It changes nothing that a run learns, so it may change between attempts.
INCIDENTAL = "checkpoint_seconds"
ERROR_SUFFIX = ".error.json"
_NAMED = ("env", "demos", "algorithm", "recipe", "seed", INCIDENTAL)
_LONGEST_PART, _LONGEST_CHANGES = 40, 100


def run_folders(runs: Iterable[Settings], sweep_dir: Path) -> dict[Path, Settings]:
    """Gives each run its folder: the one that holds it already, if another release named that differently."""
    named = {sweep_dir / run_name(settings): settings for settings in runs}
    algorithms = {settings.algorithm for settings in named.values()}
    begun = {}
    for folder in sorted({path.parent for path in sweep_dir.glob(f"*/{FLAGFILE}")} - named.keys()):
        with contextlib.suppress(InputError):
            stored = stored_settings(folder)
            # A folder's own word imports nothing, and a copy that the user has renamed is not the sweep's.
            if stored.get("algorithm") in algorithms and re.search(r"_seed\d+_[0-9a-f]{8}$", folder.name):
                begun[sweep_dir / run_name(resolve(**stored))] = folder
    return {path if path.exists() else begun.get(path, path): settings for path, settings in named.items()}


def folder_for(settings: Settings, demonstrations: Demonstrations, init_policy: Policy | None, usual: Path) -> Path:
    """Returns the `usual` folder, unless its run learned from what the same files held before."""
    stored, start = origin.read_origin(usual).demos_fingerprint, origin.policy_fingerprint(init_policy)
    same_data = stored is None or origin.matches(stored, demonstrations)
    if same_data and origin.stored_policy_fingerprint(usual) in ("", start):
        return usual
    return usual.with_name(run_name(settings, origin.fingerprint(demonstrations) + start))


def run_name(settings: Settings, fingerprint: str = "") -> str:
    """Returns a name such as `Hopper-v5_tier2_amgail_upstream_gamma-0.9_seed0_5d41402a`.

    The digest covers every setting in use, so a run is never taken for one with other settings.
    """
    used = {name: value for name, value in settings.in_use().items() if name != INCIDENTAL}
    changes = [f"{name}-{to_text(value)}" for name, value in changed_settings(used).items()]
    parts = [
        _safe(settings.env, _LONGEST_PART),
        _safe("+".join(Path(source).stem for source in settings.demos), _LONGEST_PART),
        _safe(settings.algorithm, _LONGEST_PART),
        settings.recipe,
        _safe("_".join(changes), _LONGEST_CHANGES),
        _safe(f"seed{settings.seed}", _LONGEST_PART),
        hashlib.sha256((json.dumps(used, sort_keys=True) + fingerprint).encode()).hexdigest()[:8],
    ]
    return "_".join(filter(None, parts))


def changed_settings(used: dict[str, Any]) -> dict[str, Any]:
    """Returns the settings that the task, algorithm and recipe alone would not give, other than demos and seed.

    A user's algorithm is compared with the default one, because a report must not import it.
    """
    algorithm = used["algorithm"] if used["algorithm"] in table.ALGORITHMS else table.DEFAULT
    plain = resolve(env=used["env"], algorithm=algorithm, recipe=used["recipe"]).in_use()
    return {name: value for name, value in used.items() if name not in _NAMED and value != plain.get(name, ...)}


def error_path(run_dir: Path) -> Path:
    """A failure is noted beside the folder, because the run may have failed before making it."""
    return run_dir.with_name(f"{run_dir.name}{ERROR_SUFFIX}")


def _safe(text: str, length: int) -> str:
    return re.sub(r"[^\w.+]+", "-", text, flags=re.ASCII)[:length].strip("-.")
