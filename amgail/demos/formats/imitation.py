"""What imitation's trajectories mean, in either of its layouts."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from amgail.demos.columns import column
from amgail.demos.contents import Contents
from amgail.demos.episodes import build_each
from mgail.episode import End, Episode
from mgail.types import Array


class Trajectory(NamedTuple):
    """`terminal` is set on time-outs too. It is unset on a fragment that stops before its episode does."""

    obs: Array
    acts: Array
    rews: Array | None = None
    terminal: bool = True


def contents(trajectories: Iterable[Trajectory]) -> Contents:
    previous: Trajectory | None = None

    def build(numbered: tuple[int, Trajectory]) -> Episode:
        nonlocal previous
        index, each = numbered
        carries_on = previous is not None and not previous.terminal and np.array_equal(previous.obs[-1], each.obs[0])
        previous = each
        rewards = None if each.rews is None else column("rewards", each.rews, len(each.acts))
        end = End.TERMINATED if each.terminal else End.CUT
        return Episode(each.obs, each.acts, rewards, end, from_reset=not carries_on, name=str(index))

    return Contents(build_each(build, enumerate(trajectories)))
