"""What an algorithm needs of the demonstrations, and which of them it keeps."""

import logging
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from mgail.errors import InputError

if TYPE_CHECKING:
    from mgail.episode import Episode

logger = logging.getLogger(__name__)

Select = Callable[[str, Sequence["Episode"]], Sequence["Episode"]]

FILTERED_SHARE = 0.2


def every_episode(algorithm: str, episodes: Sequence[Episode]) -> Sequence[Episode]:
    return episodes


def whole(algorithm: str, episodes: Sequence[Episode]) -> Sequence[Episode]:
    """Keeps every episode, if some run from a reset to an end."""
    _check_whole(algorithm, episodes)
    return episodes


def rankable(algorithm: str, episodes: Sequence[Episode]) -> Sequence[Episode]:
    """Keeps every episode, if some can be ranked by their rewards or by a reward model."""
    from amgail.algorithms.reward_model import MAX_STATE_SIZE

    _check_whole(algorithm, episodes)
    if lack_rewards(episodes) and episodes[0].observations.shape[1] > MAX_STATE_SIZE:
        raise InputError(
            f"These demonstrations lack rewards, and the reward model takes up to {MAX_STATE_SIZE} observed values. "
            "The algorithms mgail, bc, gail and infogail need no rewards."
        )
    return every_episode(algorithm, episodes)


def best(share: float) -> Select:
    """Keeps that share of the demonstrations' steps, best episodes first."""

    def select(algorithm: str, episodes: Sequence[Episode]) -> Sequence[Episode]:
        from amgail.demos.ranking import best_share, rank

        _check_whole(algorithm, episodes)
        if (ranking := rank(episodes)) is None:
            raise _cannot_rank(algorithm, "rewards, scores and success labels")
        kept = best_share(episodes, ranking, share)
        chosen, least = [episodes[index] for index in kept], min(ranking.values[index] for index in kept)
        logger.info(
            "%s keeps %d of %d episodes, with %.0f%% of the steps: %s.",
            *(algorithm, len(chosen), len(episodes), 100 * count_rows(chosen) / count_rows(episodes)),
            "the successes" if ranking.measure == "success" and least else f"a {ranking.measure} of {least:g} or more",
        )
        return every_episode(algorithm, chosen)

    return select


def count_rows(episodes: Sequence[Episode]) -> int:
    return sum(len(episode.actions) for episode in episodes)


def lack_rewards(episodes: Sequence[Episode]) -> bool:
    return any(episode.rewards is None for episode in episodes)


def _check_whole(algorithm: str, episodes: Sequence[Episode]) -> None:
    if not any(episode.whole for episode in episodes):
        raise _cannot_rank(algorithm, "marked ends of episodes")


def _cannot_rank(algorithm: str, missing: str) -> InputError:
    return InputError(
        f"{algorithm} ranks whole episodes, and these demonstrations lack {missing}. "
        "The algorithms mgail, bc, gail and infogail rank nothing, and still apply."
    )
