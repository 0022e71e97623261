"""Ranking demonstrations among themselves, and picking the best."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mgail.episode import Episode


class Ranking(NamedTuple):
    """One measure of the demonstrations. Only a return may be compared with the simulator's rewards.

    Attributes:
        measure: "score", "return" or "success".
        values: By index, each whole episode that has the measure. Higher is better.
    """

    measure: str
    values: dict[int, float]


def rank(episodes: Sequence[Episode]) -> Ranking | None:
    """Ranks by score, else by return, else by success, passing over a measure in which all are equal."""
    whole = {index: each for index, each in enumerate(episodes) if each.whole}
    # A return is missing where a whole source has no rewards, which says nothing about its worth.
    has_rewards = all(each.rewards is not None for each in whole.values())
    measures: dict[str, Mapping[int, float | None]] = {
        "score": {index: each.score for index, each in whole.items()},
        "return": {index: each.total_reward for index, each in whole.items() if has_rewards},
        "success": {index: each.success for index, each in whole.items()},
    }
    rankings = [
        Ranking(measure, known)
        for measure, values in measures.items()
        if (known := {index: float(value) for index, value in values.items() if value is not None})
    ]
    telling = [each for each in rankings if len(set(each.values.values())) > 1]
    return next(iter(telling or rankings), None)


def best_share(episodes: Sequence[Episode], ranking: Ranking, share: float) -> list[int]:
    """Returns the indices of the best episodes that hold `share` of all steps, with all that tie at the cut.

    The lowest value is never reached for, since that would keep every failure beside a few successes.
    """
    values = ranking.values
    missing, lowest = share * sum(len(each.actions) for each in episodes), min(values.values())
    kept: list[int] = []
    for value, group in itertools.groupby(sorted(values, key=lambda index: -values[index]), values.__getitem__):
        if kept and (missing <= 0 or value == lowest):
            break
        tied = list(group)
        kept += tied
        missing -= sum(len(episodes[index].actions) for index in tied)
    return sorted(kept)
