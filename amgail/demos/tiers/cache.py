"""The tiers, recorded once and then read from the user's cache."""

import hashlib
import logging
import os
from importlib import metadata, resources
from pathlib import Path
from typing import Any

from amgail.demos import reading
from amgail.demos.contents import Contents
from amgail.demos.formats import saved
from amgail.tasks.arguments import EnvKwargs, kwargs_text, parse_env_kwargs
from mgail.episode import Episode
from mgail.errors import InputError, TrainingError

logger = logging.getLogger(__name__)


def tier(name: str, env_id: str, env_kwargs: EnvKwargs = "{}") -> list[Episode]:
    """Processes that record at once write the same episodes, each atomically, so they need no lock."""
    import platformdirs  # a saved policy imports this package, and needs only NumPy

    arguments = parse_env_kwargs(kwargs_text(env_kwargs))
    folder = Path(os.environ.get("AMGAIL_CACHE_DIR") or platformdirs.user_cache_dir("amgail")).expanduser()
    path = folder / f"{name}-{_key(env_id, arguments)}.npz"
    try:
        return reading.read(path).episodes
    except InputError as error:
        logger.debug("No usable cache entry. %s", error)
    episodes = _record(name, env_id, arguments)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        saved.write(Contents(episodes), path)
    except (OSError, TrainingError) as error:
        logger.warning("Cannot cache %s, so the next run records it again. Set AMGAIL_CACHE_DIR. (%s)", name, error)
    return episodes


def _key(env_id: str, arguments: dict[str, Any]) -> str:
    versions = [metadata.version(package) for package in ("amgail", "gymnasium", "mujoco")]
    digest = hashlib.sha256(repr([env_id, *versions, *sorted(arguments.items())]).encode())
    for weights in sorted((resources.files("amgail.demos.tiers") / "weights").iterdir(), key=str):
        if weights.name.startswith(env_id):
            digest.update(weights.read_bytes())
    return digest.hexdigest()[:16]


def _record(name: str, env_id: str, arguments: dict[str, Any]) -> list[Episode]:
    # Imported late: a cached tier needs no simulator.
    from amgail.demos.tiers import bands
    from amgail.demos.tiers.demonstrator import Demonstrator

    if name == "tier2":
        others = (tier(other, env_id, arguments) for other in ("tier1", "tier3"))
        return [episode for each in others for episode in bands.first_steps(each, bands.TIER_STEPS // 2)]
    demonstrator = Demonstrator.load(bands.weights_path(env_id, name))
    logger.info("Recording %s of %s for the cache.", name, env_id)
    # Other arguments make another task, with other returns.
    band = None if arguments else bands.BANDS[env_id][name]
    return bands.record(env_id, demonstrator, bands.TIER_STEPS, band, kwargs_text(arguments))
