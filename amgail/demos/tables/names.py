"""The names under which logs and libraries keep each kind of column."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum, auto
from functools import lru_cache
from typing import NamedTuple


class Role(StrEnum):
    OBSERVATIONS = auto()
    ACTIONS = auto()
    NEXT_OBSERVATIONS = auto()
    QPOS = auto()
    QVEL = auto()
    REWARDS = auto()
    TERMINALS = auto()
    TIMEOUTS = auto()
    DONES = auto()  # an end of either kind
    MASKS = auto()  # 0 on a termination
    EPISODE_TERMINALS = auto()  # d3rlpy's ends, which overrule `terminals`
    STARTS = auto()
    EPISODE = auto()  # an id
    STOPS = auto()  # for each episode, the row after its last
    LENGTHS = auto()  # for each episode, its number of rows
    CLOCK = auto()  # a step count or a time
    SUCCESS = auto()
    SCORE = auto()


VECTORS = (Role.OBSERVATIONS, Role.ACTIONS, Role.NEXT_OBSERVATIONS, Role.QPOS, Role.QVEL)
FLAGS = (Role.TERMINALS, Role.TIMEOUTS, Role.DONES, Role.MASKS, Role.EPISODE_TERMINALS, Role.STARTS)
OBSERVATION_PREFIXES = ("obs", "observation", "observations")
ACTION_PREFIXES = ("action", "actions")

_ID = "(id|idx|index|indice|no|nr|num|number|name)"
_TIME_UNIT = "(s|sec|second|ms|milli|us|ns)"
# Patterns for a name without its separators or a plural's s. Where a file has two for one role, the first wins.
_SPELLINGS = {
    Role.OBSERVATIONS: ("obs|observation", "state"),
    Role.ACTIONS: ("action", "act|acs"),
    Role.NEXT_OBSERVATIONS: ("(next|new)(obs|observation)|(obs|observation)next", "(next|new)state"),
    Role.QPOS: ("qpos",),
    Role.QVEL: ("qvel",),
    Role.REWARDS: ("reward", "rew|rwd|stepreward"),
    Role.TERMINALS: ("(is)?(term|terminal|terminate|terminated|termination)",),
    Role.TIMEOUTS: ("(is)?(timeout|timedout|trunc|truncate|truncated|truncation|timelimittruncated)",),
    Role.DONES: ("(is|episode)?done(s?float)?|islast|isend|ended|endofepisode",),
    Role.MASKS: ("notdone|masks",),
    Role.EPISODE_TERMINALS: ("episodeterminal",),
    Role.STARTS: ("episodestart|isfirst|isinit|newepisode",),
    Role.EPISODE: (
        f"(episode|ep|traj|trajectory|demo|demonstration|rollout|trial|run){_ID}?|(env|eps){_ID}",
        f"attempt{_ID}?",
    ),
    Role.STOPS: ("episodeend",),
    Role.LENGTHS: ("(episode|ep|traj|trajectory|path)(length|len)",),
    Role.CLOCK: (
        f"(episode|ep|time)?(step|frame)({_ID}|count)?",
        "t|(time|timestamp|stamp|elapsed|simtime|datetime)(s|sec|ms|us|ns)?",
        f"(t|(wall|ros|unix|epoch|system|elapsed)?time(stamp)?){_TIME_UNIT}?|(field)?headerstamp|tick",
    ),
    Role.SUCCESS: ("(is|episode|task)?(success|successe|successful|succeeded)",),
}
_PATTERNS = [
    (role, rank, re.compile(f"(?:{spelling})s?"))
    for role, spellings in _SPELLINGS.items()
    for rank, spelling in enumerate(spellings)
]
# D4RL writes `infos/qpos`, and LeRobot `next.reward`.
_WRAPPER = re.compile(r"(infos?|next) ")
_UNIT = re.compile(r"\s*[(\[]\D.*[)\]]\s*$")
_AXES = "xyz"
# Each file of a folder asks about the same names.
_NAMES_TO_REMEMBER = 2**16


class Meaning(NamedTuple):
    role: Role
    rank: int  # lower is the likelier name
    number: int | None  # as in `obs_3`


@lru_cache(_NAMES_TO_REMEMBER)
def words(name: str) -> str:
    """Spells `Obs_0 (rad)` as `obs 0`, and `goalPos[1]` as `goal pos 1`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _UNIT.sub("", name))
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.lower()))


@lru_cache(_NAMES_TO_REMEMBER)
def meaning(name: str) -> Meaning | None:
    spelled = words(name)
    if found := _plain_meaning(spelled):
        return found
    wrapper = _WRAPPER.match(spelled)
    inner = _plain_meaning(spelled[wrapper.end() :]) if wrapper else None
    if inner is None or inner.role in (Role.OBSERVATIONS, Role.ACTIONS):
        return None
    # Only these describe the step itself when they are called next.
    if spelled.startswith("next") and inner.role not in (Role.REWARDS, Role.SUCCESS, *FLAGS[:3]):
        return None
    return inner._replace(rank=inner.rank + len(_PATTERNS))


def _plain_meaning(spelled: str) -> Meaning | None:
    stem, _, last = spelled.rpartition(" ")
    number = int(last) if last.isdecimal() else None
    joined = (spelled if number is None else stem).replace(" ", "")
    for role, rank, pattern in _PATTERNS:
        if pattern.fullmatch(joined) and (number is None or role in VECTORS):
            return Meaning(role, rank, number)
    return None


def first_places(names: Sequence[str]) -> dict[str, int]:
    """Returns `names.index` for each name, without a search for each."""
    return {name: place for place, name in reversed(list(enumerate(names)))}


def natural(name: str) -> list[tuple[int, str]]:
    """A sort key that puts `demo_2` before `demo_10`."""
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in re.findall(r"\d+|\D+", name)]


def in_order(names: Iterable[str]) -> list[str]:
    """Sorts the columns of one quantity by their number or axis. Any others keep the file's order."""
    listed = list(names)
    spelled = [words(name) for name in listed]
    numbered = len({re.sub(r"\d+", "0", each) for each in spelled}) == 1
    by_axis = len({each[:-1] for each in spelled}) == 1 and all(each[-1:] in _AXES for each in spelled)
    return sorted(listed, key=lambda name: natural(words(name))) if numbered or by_axis else listed
