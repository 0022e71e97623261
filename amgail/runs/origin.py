"""The data and the environment that a run learned from, which its settings only name."""

import contextlib
import hashlib
import json
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from amgail.demos import Demonstrations
from amgail.demos.provenance import Provenance
from amgail.demos.tiers import TIERS
from amgail.policies.policy import Policy
from amgail.runs import migrations
from amgail.runs.run_folder import INITIAL_POLICY, RESULT, RunFolder

if TYPE_CHECKING:
    from mgail.environment import Environment


class Origin(NamedTuple):
    """Under these keys in `result.json`. None is unknown, as before a run's first checkpoint."""

    demos_fingerprint: str | None = None
    environment: str | None = None


def fingerprint(demonstrations: Demonstrations) -> str:
    """A tier counts by its name, because each kind of CPU records other episodes from the same demonstrator."""
    tiers = [name for name, _ in demonstrations.sources if name in TIERS]
    if not tiers:
        return demonstrations.fingerprint()
    own = [each for name, contents in demonstrations.by_source() if name not in TIERS for each in contents.episodes]
    return "+".join([*tiers, Demonstrations(own).fingerprint()] if own else tiers)


def matches(stored: str, demonstrations: Demonstrations) -> bool:
    """Format 1 took a tier by its content too."""
    return stored == fingerprint(demonstrations) or stored == demonstrations.fingerprint()


def describe(env: Environment) -> str:
    """Returns what tells apart the environments that Python functions make: wrappers, class, id and arguments."""
    provenance = Provenance.of(env.gym)
    return f"{env.gym} {json.dumps(provenance.env_kwargs, sort_keys=True)}" if provenance else str(env.gym)


def read_origin(run_dir: Path) -> Origin:
    """Reads the result or, for a run that is unfinished or of format 1, just the record in a checkpoint."""
    folder = RunFolder(run_dir)
    result = folder.read_json(RESULT) or {}
    if result.keys() >= set(Origin._fields):
        return Origin(*(result[key] for key in Origin._fields))
    for path in folder.checkpoints.paths():
        with contextlib.suppress(OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile), np.load(path) as arrays:
            record: dict[str, Any] = json.loads(arrays["values"].tobytes())["run"]
            return Origin(migrations.current_fingerprint(record), record["environment"])
    return Origin()


def policy_fingerprint(policy: Policy | None) -> str:
    if policy is None:
        return ""
    arrays = sorted(policy.arrays().items())
    return hashlib.sha256(b"".join(key.encode() + np.asarray(value).tobytes() for key, value in arrays)).hexdigest()


def stored_policy_fingerprint(run_dir: Path) -> str:
    """Returns that of the policy from which a run started, or nothing."""
    path = run_dir / INITIAL_POLICY
    return policy_fingerprint(Policy.load(path) if path.exists() else None)
