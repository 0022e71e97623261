"""What an algorithm needs of the demonstrations, and which of them it keeps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from mgail.errors import InputError

if TYPE_CHECKING:
    from mgail.episode import Episode

Select = Callable[[str, Sequence["Episode"]], Sequence["Episode"]]

FILTERED_SHARE = 0.2


def every_episode(algorithm: str, episodes: Sequence[Episode]) -> Sequence[Episode]:
    if all(len(episode.actions) < 2 for episode in episodes):
        raise InputError("Every demonstration is one step long, and an episode's first step is never sampled.")
    return episodes


def rankable(algorithm: str, episodes: Sequence[Episode]) -> Sequence[Episode]:
    """Keeps every episode, if some can be ranked by their rewards or by a reward model."""
    from amgail.algorithms.reward_model import MAX_STATE_SIZE

    _check_ranks(algorithm, episodes, needs_rewards=False)
    if lack_rewards(episodes) and episodes[0].observations.shape[1] > MAX_STATE_SIZE:
        raise InputError(
            f"These demonstrations lack rewards, and the reward model takes up to {MAX_STATE_SIZE} observed values. "
            "The algorithms mgail, bc, gail and infogail need no rewards."
        )
    return every_episode(algorithm, episodes)


def best(share: float) -> Select:
    """Keeps that share of the demonstrations' steps, best episodes first."""

    def select(algorithm: str, episodes: Sequence[Episode]) -> Sequence[Episode]:
        from amgail.demos.ranking import best_episodes
        from mgail.ER import Score

        _check_ranks(algorithm, episodes, needs_rewards=True)
        scores = {
            i: Score(each.total_reward or 0.0, len(each.actions)) for i, each in enumerate(episodes) if each.whole
        }
        kept = sorted(best_episodes(scores, share * count_rows(episodes)))
        return every_episode(algorithm, [episodes[index] for index in kept])

    return select


def count_rows(episodes: Sequence[Episode]) -> int:
    return sum(len(episode.actions) for episode in episodes)


def lack_rewards(episodes: Sequence[Episode]) -> bool:
    return any(episode.rewards is None for episode in episodes)


def _check_ranks(algorithm: str, episodes: Sequence[Episode], needs_rewards: bool) -> None:
    missing = []
    if needs_rewards and lack_rewards(episodes):
        missing.append("rewards")
    if not any(episode.whole for episode in episodes):
        missing.append("marked ends of episodes")
    if missing:
        raise InputError(
            f"{algorithm} ranks whole episodes by reward, and these demonstrations lack {' and '.join(missing)}. "
            "The algorithms mgail, bc, gail and infogail rank nothing, and still apply."
        )
