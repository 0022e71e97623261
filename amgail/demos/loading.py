"""One way in for every source of demonstrations."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from amgail.demos import reading
from amgail.demos.demonstrations import Demonstrations
from amgail.demos.tiers import TIERS, cache
from mgail.episode import Episode
from mgail.errors import InputError

logger = logging.getLogger(__name__)

Source: TypeAlias = str | os.PathLike[str]


def load(sources: Source | Iterable[Source], env_id: str | None = None) -> Demonstrations:
    """Reads and combines files, folders, local Minari ids, and "tier1", "tier2" or "tier3" of `env_id`."""
    listed = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not listed or "" in listed:
        raise InputError("A source of demonstrations is missing; expected a file, a folder, tier1, tier2 or tier3.")
    parts = [(os.fspath(source), _read(source, env_id)) for source in listed]
    unrewarded = [name for name, episodes in parts if episodes[0].rewards is None]
    if 0 < len(unrewarded) < len(parts):
        logger.warning("There are no rewards in %s, so only amgail can rank these episodes.", ", ".join(unrewarded))
    return Demonstrations(
        (episode for _, episodes in parts for episode in episodes),
        ((name, len(episodes)) for name, episodes in parts),
    )


def _read(source: Source, env_id: str | None) -> list[Episode]:
    if source not in TIERS:
        return reading.read(Path(source))
    if env_id is None:
        raise InputError(f"{source} is recorded in an environment, so name one, as in --env=Hopper-v5.")
    return cache.tier(str(source), env_id)
