"""Pickles: CS285's list of episodes, CS294's dict of tables, and upstream's buffer."""

from pathlib import Path
from typing import Any

import numpy as np

from amgail.demos.columns import column, flags, require, table
from amgail.demos.episodes import FLAT_NAMES, build_each, split
from amgail.demos.formats import upstream
from amgail.demos.formats.unpickling import UpstreamBuffer, unpickle
from mgail.episode import End, Episode
from mgail.errors import InputError


def read(path: Path) -> list[Episode]:
    content = unpickle(path)
    if isinstance(content, UpstreamBuffer):
        return upstream.read(vars(content))
    if isinstance(content, dict):
        require(content, "observations", "actions")
        return split(**{name: content[name] for name in FLAT_NAMES if name in content})
    if isinstance(content, list | tuple) and all(isinstance(each, dict) for each in content):
        return build_each(_cs285_episode, content)
    raise InputError("it holds no demonstrations; expected a dict of arrays, a list of such dicts or upstream's buffer")


def _cs285_episode(path: dict[str, Any]) -> Episode:
    require(path, "observation", "action")
    actions = table("actions", path["action"])
    steps = len(actions)
    observations = table("observations", path["observation"])
    if "next_observation" in path and len(observations) == steps:
        observations = np.vstack([observations, table("next observations", path["next_observation"], steps)[-1:]])
    ended = "terminal" not in path or flags("terminals", path["terminal"], steps)[-1]
    rewards = column("rewards", path["reward"], steps) if "reward" in path else None
    return Episode(observations, actions, rewards, End.FALL if ended else End.CUT)
