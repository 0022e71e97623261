"""What we understood of some demonstrations, as plain values for JSON."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from amgail.demos.demonstrations import Demonstrations
from amgail.demos.fitting import fit, without_environment
from amgail.demos.inspection import findings, motion
from mgail.episode import End, Episode
from mgail.types import Array

if TYPE_CHECKING:
    from mgail.environment import Environment

_STATISTICS = ("mean", "std", "min", "max")
_ENDS = {End.TERMINATED: "terminated", End.TIME_LIMIT: "truncated"}


class Inspection(NamedTuple):
    summary: dict[str, Any]
    idle: list[Array]  # bool [T] for each episode


def inspect(demonstrations: Demonstrations, env: Environment | None = None) -> Inspection:
    """With `env`, also checks the demonstrations against it."""
    episodes = without_environment(demonstrations) if env is None else fit(demonstrations, env, clip_actions=False)
    whole = [each for each in episodes if each.whole]
    returns = [each.total_reward or 0.0 for each in whole] if demonstrations.has_rewards else []
    successes = [each.success for each in whole if each.success is not None]
    moves = motion.measure(episodes)
    names = [
        *_names("obs", demonstrations.observation_names, episodes[0].observations.shape[1]),
        *_names("action", demonstrations.action_names, episodes[0].actions.shape[1]),
    ]
    rows = zip(episodes, moves.idle, findings.of_episodes(episodes, moves, names), strict=True)
    summary = {
        "episodes": len(whole),
        "pieces": len(episodes) - len(whole),
        "time_outs": sum(each.end == End.TIME_LIMIT for each in whole),
        "steps": demonstrations.steps,
        "observation_size": demonstrations.observation_size,
        "action_size": demonstrations.action_size,
        "observation_columns": demonstrations.observation_names,
        "action_columns": demonstrations.action_names,
        "recorded_in": [dataclasses.asdict(each) for each in demonstrations.provenances if each],
        "has_rewards": demonstrations.has_rewards,
        **{f"return_{name}": float(getattr(np, name)(returns)) if returns else None for name in _STATISTICS},
        "success_rate": float(np.mean(successes)) if successes else None,
        "pose_share": _pose_share(episodes),
        "outside_share": _outside_share(episodes, env.action_space) if env and env.continuous_actions else None,
        "findings": findings.of_columns(moves, names),
        "returns": returns,
        "per_episode": [_about(index, *row) for index, row in enumerate(rows)],
    }
    return Inspection(summary, moves.idle)


def _about(index: int, episode: Episode, idle: Array, oddities: list[str]) -> dict[str, Any]:
    return {
        "id": str(index) if episode.name is None else episode.name,
        "length": episode.length,
        "return": episode.total_reward,
        "success": episode.success,
        "score": episode.score,
        "idle_share": np.count_nonzero(idle) / len(idle),
        "end": _ENDS[episode.end] if episode.whole else "partial",
        "findings": oddities,
    }


def _names(kind: str, own: Sequence[str] | None, size: int) -> Sequence[str]:
    return own if own and len(own) == size else [f"{kind}_{index}" for index in range(size)]


def _pose_share(episodes: Sequence[Episode]) -> float:
    known = sum(int(np.isfinite(each.poses).all(axis=1).sum()) for each in episodes if each.poses is not None)
    return known / sum(len(each.observations) for each in episodes)


def _outside_share(episodes: Sequence[Episode], space: Any) -> float:
    actions = np.concatenate([each.actions for each in episodes])
    return float(np.mean((actions < space.low.ravel()) | (actions > space.high.ravel())))
