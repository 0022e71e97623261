"""Correcting how a source's episodes end by what the time limit says, where its flags are missing or wrong."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from amgail.demos import continuity
from mgail.episode import End, Episode
from mgail.types import Array

_STEPS_TO_MEASURE = 20_000
_RECENT_STEPS = 6
_NEARLY_ALL = 0.9
# A step this many times larger than nearly every other must be a reset.
_UNMISTAKABLE = 3


def settle(episodes: Sequence[Episode], time_limit: int | None) -> list[Episode]:
    """Returns one source's episodes. An episode that the source shows to be longer than the limit stays whole."""
    # An id or a time-out shows that the source marks every end itself.
    unbounded = not any(each.name is not None or each.end == End.TIME_LIMIT for each in episodes)
    if time_limit is None:
        return _time_out_at(episodes, _apparent_limit(episodes)) if unbounded else list(episodes)
    episodes = _divide(episodes, time_limit) if unbounded else _rejoin(episodes, time_limit)
    # D4RL's `qlearning_dataset` leaves out the step on which an episode times out.
    if unbounded and any(_is_broken_off(each) and each.length == time_limit - 1 for each in episodes[:-1]):
        episodes = _time_out_at(episodes, time_limit - 1)
    # Most formats have one flag for both kinds of end.
    timed = [
        _ending(each, End.TIME_LIMIT) if each.from_reset and each.length == time_limit else each for each in episodes
    ]
    was_in_force = any(each.length == time_limit for each in timed)
    return _without_false_tail(timed, time_limit) if was_in_force else timed


def with_own_timeouts(episodes: Sequence[Episode]) -> list[Episode]:
    """Where one flag marks both kinds of end, a longest length that many share is an undeclared time limit."""
    longest = max(each.length for each in episodes)
    full = [each for each in episodes if each.whole and each.length == longest and not each.success]
    if longest == 1 or len(full) < max(2, len(episodes) / 4) or any(each.end == End.TIME_LIMIT for each in episodes):
        return list(episodes)
    return [_ending(each, End.TIME_LIMIT) if each in full else each for each in episodes]


def without_false_timeouts(episodes: list[Episode], time_limit: int | None = None) -> list[Episode]:
    """For libraries that flag a recording which was merely stopped as a time-out."""
    lengths = [each.length for each in episodes if each.end == End.TIME_LIMIT]
    longest = max(lengths, default=0)
    if lengths.count(longest) > max(1, len(lengths) / 2):
        return [_ending(each, End.CUT) if _falls_short(each, longest) else each for each in episodes]
    return _without_false_tail(episodes, time_limit or max((each.length for each in episodes), default=0))


def _without_false_tail(episodes: list[Episode], time_limit: int) -> list[Episode]:
    """If only the last episode times out early, the recording stopped there. If others do too, an operator chose to."""
    early = [index for index, each in enumerate(episodes) if _falls_short(each, time_limit)]
    if len(episodes) > 1 and early == [len(episodes) - 1] and episodes[-1].score is None:
        return [*episodes[:-1], _ending(episodes[-1], End.CUT)]
    return episodes


def _falls_short(episode: Episode, time_limit: int) -> bool:
    return episode.end == End.TIME_LIMIT and episode.length < time_limit and not episode.success


def _ending(episode: Episode, end: End) -> Episode:
    return episode if episode.end == end else dataclasses.replace(episode, end=end)


def _has_outcome(episode: Episode) -> bool:
    return len(episode.observations) > len(episode.actions)


def _is_broken_off(episode: Episode) -> bool:
    return episode.end == End.CUT and episode.from_reset and _has_outcome(episode) and episode.lost_reward is None


def _apparent_limit(episodes: Sequence[Episode]) -> int | None:
    """The length at which most unflagged resets come, if no episode is longer."""
    lengths = [each.length for each in episodes if _is_broken_off(each)]
    longest = max(each.length for each in episodes)
    return longest if longest > 1 and lengths.count(longest) > max(1, len(lengths) / 2) else None


def _time_out_at(episodes: Sequence[Episode], length: int | None) -> list[Episode]:
    return [
        _ending(each, End.TIME_LIMIT) if _is_broken_off(each) and each.length == length else each for each in episodes
    ]


def _steps_within(episodes: Sequence[Episode], time_limit: int) -> Array:
    """Returns a sample of the changes from one observation to the next, but for those at a multiple of the limit."""
    share = max(1, _STEPS_TO_MEASURE // len(episodes))
    changes = []
    for each in episodes[:_STEPS_TO_MEASURE]:
        rows = np.arange(1, len(each.actions))
        rows = rows[rows % time_limit != 0]
        rows = rows[np.unique(np.linspace(0, len(rows) - 1, min(share, len(rows)), dtype=int))]
        changes.append(each.observations[rows] - each.observations[rows - 1])
    return np.concatenate(changes)


def _divide(episodes: Sequence[Episode], time_limit: int) -> list[Episode]:
    """Cuts rows that run past the limit, if the observations show a reset there or cannot show one."""
    long = [each for each in episodes if _overruns(each, time_limit)]
    if not long:
        return list(episodes)
    steps = _steps_within(episodes, time_limit)
    pace = continuity.Pace(steps)
    # The rows that lead up to each multiple of the limit, and the row there.
    window = np.arange(-min(_RECENT_STEPS, time_limit), 1)
    around = [each.observations[np.arange(time_limit, each.length, time_limit)[:, None] + window] for each in long]
    seen = pace.sudden(np.diff(np.concatenate(around), axis=1)).mean() >= 0.5
    exact = all(each.end == End.CUT and each.length % time_limit == 0 for each in long)
    if not (seen or (exact and not pace.jumps(steps, _UNMISTAKABLE).any())):
        return list(episodes)
    return [part for each in episodes for part in (_parts(each, time_limit) if _overruns(each, time_limit) else [each])]


def _overruns(episode: Episode, time_limit: int) -> bool:
    return episode.length > time_limit and episode.lost_reward is None


def _parts(episode: Episode, time_limit: int) -> Iterator[Episode]:
    for start in range(0, episode.length, time_limit):
        is_last = start + time_limit >= episode.length
        rows = slice(start, None if is_last else start + time_limit)
        yield dataclasses.replace(
            episode,
            observations=episode.observations[rows],
            actions=episode.actions[rows],
            rewards=None if episode.rewards is None else episode.rewards[rows],
            poses=None if episode.poses is None else episode.poses[rows],
            end=episode.end if is_last else End.TIME_LIMIT,
            from_reset=True,
            success=episode.success if is_last else None,
            score=episode.score if is_last else None,
        )


def _rejoin(episodes: Sequence[Episode], time_limit: int) -> list[Episode]:
    """Joins fragments between time-outs that come before the limit and that no reset follows."""
    early = np.array(
        [_falls_short(each, time_limit) and each.name is None and not _has_outcome(each) for each in episodes]
    )
    early[-1] = False
    if not early.any():
        return list(episodes)
    firsts, lasts = (np.array([each.observations[row] for each in episodes]) for row in (0, -1))
    smooth = np.append(~continuity.Pace(_steps_within(episodes, time_limit)).jumps(firsts[1:] - lasts[:-1]), False)
    certain = np.array([each.end == End.TERMINATED or each.length == time_limit for each in episodes[:-1]])
    resets_show = certain.any() and (~smooth[:-1][certain]).mean() >= _NEARLY_ALL
    uneven = len({each.length for each in episodes}) > 1

    joined: list[Episode] = []
    chain: list[Episode] = []
    length = 0
    for each, goes_on in zip(episodes, early & smooth, strict=True):
        chain.append(each)
        length += each.length
        if not goes_on or length >= time_limit:
            belongs = (resets_show and length <= time_limit) or (uneven and length == time_limit)
            joined += [_join(chain)] if belongs and len(chain) > 1 else chain
            chain, length = [], 0
    return joined


def _join(fragments: Sequence[Episode]) -> Episode:
    def rows(name: str) -> Array | None:
        parts = [getattr(each, name) for each in fragments]
        return None if any(part is None for part in parts) else np.concatenate(parts)

    arrays: dict[str, Any] = {name: rows(name) for name in ("observations", "actions", "rewards", "poses")}
    return dataclasses.replace(fragments[-1], **arrays, from_reset=fragments[0].from_reset)
