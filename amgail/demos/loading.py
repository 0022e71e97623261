"""One way in for every source of demonstrations."""

import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from amgail.demos import identifying, reading
from amgail.demos.contents import Contents
from amgail.demos.demonstrations import Demonstrations
from amgail.demos.keys import keys_of
from amgail.demos.request import Patterns, Request, as_patterns, listing, log_notes
from amgail.demos.spaces import in_key_order
from amgail.demos.tiers import TIERS, cache
from amgail.tasks.arguments import EnvKwargs, kwargs_text
from mgail.errors import InputError

logger = logging.getLogger(__name__)

type Source = str | os.PathLike[str]


def load(
    sources: Source | Iterable[Source],
    env_id: str | None = None,
    *,
    env_kwargs: EnvKwargs = "{}",
    observation_columns: Patterns = None,
    action_columns: Patterns = None,
    score_column: str | None = None,
    filter_key: str | None = None,
    observation_space: Any = None,
) -> Demonstrations:
    """Reads and combines files, folders, local Minari ids, and "tier1", "tier2" or "tier3" of `env_id`.

    Args:
        env_kwargs: The environment's arguments, under which a tier is recorded.
        observation_columns: Names or patterns of the columns or keys that make up an observation, in order.
        action_columns: The same for an action.
        score_column: A column with one score for each episode, where higher is better.
        filter_key: The subset of a robomimic file to read.
        observation_space: In place of `env_id`'s. If it is a Dict, columns named after its keys are found.
    """
    listed = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not listed or "" in listed:
        raise InputError("A source of demonstrations is missing; expected a file, a folder, tier1, tier2 or tier3.")
    if observation_space is None and env_id and any(source not in TIERS for source in listed):
        observation_space = _space_of(env_id, env_kwargs)
    patterns = as_patterns(observation_columns), as_patterns(action_columns)
    request = Request(*patterns, score_column or "", filter_key or "", observation_space)
    parts = _read_all(listed, env_id, env_kwargs, request)
    if idle := request.unheeded():
        raise InputError(f"--{idle[0]} does not apply to {', '.join(name for name, _ in parts)}. Leave it out.")
    unrewarded = [name for name, contents in parts if contents.episodes[0].rewards is None]
    if 0 < len(unrewarded) < len(parts):
        logger.warning("There are no rewards in %s, unlike the other sources.", ", ".join(unrewarded))
    keys = keys_of(observation_space)
    return Demonstrations.of_sources([(name, in_key_order(name, contents, keys)) for name, contents in parts])


def _space_of(env_id: str, env_kwargs: EnvKwargs) -> Any:
    # Imported late: reading a file needs no simulator.
    from amgail.tasks.environments import make_gym

    with make_gym(env_id, kwargs_text(env_kwargs)) as gym:
        return gym.observation_space


def _read_all(
    sources: Sequence[Source], env_id: str | None, env_kwargs: EnvKwargs, request: Request
) -> list[tuple[str, Contents]]:
    """Files that are named one by one and hold one episode each, some without any mark, are read as a folder is."""
    parts, notes = [], []
    for source in sources:
        parts.append((os.fspath(source), _read(source, env_id, env_kwargs, request)))
        notes.append(request.take_notes())
    if len(parts) > 1 and _are_episode_files(parts):
        paths = [Path(source) for source in sources]
        stems = [path.stem for path in paths]
        names = stems if len(set(stems)) == len(stems) else [f"{index}/{stem}" for index, stem in enumerate(stems)]
        together = reading.read_as_episodes(dict(zip(names, paths, strict=True)), request)
        parts, notes = [(listing(map(os.fspath, sources), most=3), together)], [request.take_notes()]
    for (name, _), messages in zip(parts, notes, strict=True):
        log_notes(name, messages)
    return parts


def _are_episode_files(parts: Sequence[tuple[str, Contents]]) -> bool:
    if any(len(contents.episodes) > 1 or contents.action_names is None for _, contents in parts):
        return False
    # CS294's pickles hold many episodes without a mark between them.
    kinds = [identifying.identify(identifying.locate(Path(name))) for name, _ in parts]
    is_log = all(kind is not None and kind[0] != identifying.PICKLE for kind in kinds)
    return is_log and not all(contents.episodes[0].whole for _, contents in parts)


def _read(source: Source, env_id: str | None, env_kwargs: EnvKwargs, request: Request) -> Contents:
    if source not in TIERS:
        return reading.read(Path(source), request)
    if env_id is None:
        raise InputError(f"{source} is recorded in an environment, so name one, as in --env=Hopper-v5.")
    return Contents(cache.tier(str(source), env_id, env_kwargs))
