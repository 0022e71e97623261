"""Picking the best demonstrations."""

from collections.abc import Mapping

from mgail.ER import Score


def best_episodes(scores: Mapping[int, Score], rows: float) -> list[int]:
    """Returns the ids of the best episodes that together fill `rows`, and at least one."""
    best = []
    for episode_id in sorted(scores, key=lambda each: -scores[each].total):
        best.append(episode_id)
        rows -= scores[episode_id].rows
        if rows <= 0:
            break
    return best
