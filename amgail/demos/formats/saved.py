"""The npz files that we write: the flat layout, plus a row for each episode with what flags cannot say."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from amgail.demos.columns import column, require, table
from amgail.demos.contents import Contents
from amgail.demos.episodes import build_each, spans
from amgail.demos.provenance import Provenance
from mgail.episode import End, Episode
from mgail.errors import InputError
from mgail.files import atomic_write
from mgail.types import Array

FORMAT_VERSION = 1
_REQUIRED = (
    "observations", "actions", "last_observations",
    "episode_rows", "episode_ends", "episode_from_reset", "episode_lost_rewards", "episode_pose_sizes",
)  # fmt: skip
_MARKS = ("episode_successes", "episode_scores", "episode_names")
_NAMES = ("observation_names", "action_names")


def write(contents: Contents, path: Path) -> None:
    """NaN stands for whatever an episode lacks."""
    episodes = contents.episodes
    rows = np.array([len(each.actions) for each in episodes])
    stops = rows.cumsum()
    ends = np.zeros(stops[-1], np.int8)
    ends[stops - 1] = [each.end for each in episodes]
    arrays: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "actions": np.concatenate([each.actions for each in episodes]),
        "terminals": ends == End.TERMINATED,
        "timeouts": ends == End.TIME_LIMIT,
        "episode_rows": rows,
        "episode_ends": ends[stops - 1],
        "episode_from_reset": np.array([each.from_reset for each in episodes], bool),
        "episode_lost_rewards": np.array([each.lost_reward for each in episodes], np.float64),
        "episode_pose_sizes": np.array([0 if each.poses is None else each.poses.shape[1] for each in episodes]),
        "episode_successes": np.array([each.success for each in episodes], np.float64),
        "episode_scores": np.array([each.score for each in episodes], np.float64),
        "episode_names": np.array([each.name or "" for each in episodes]),
    }
    arrays["observations"], arrays["last_observations"] = _stack([each.observations for each in episodes], stops)
    if arrays["episode_pose_sizes"].any():
        arrays["poses"], arrays["last_poses"] = _stack([each.poses for each in episodes], stops)
    if any(each.rewards is not None for each in episodes):
        rewards, _ = _stack([None if each.rewards is None else each.rewards[:, None] for each in episodes], stops)
        arrays["rewards"] = rewards[:, 0]
    for name in (*_NAMES, "discrete_actions"):
        if getattr(contents, name) is not None:
            arrays[name] = np.array(getattr(contents, name))
    if contents.provenance:
        arrays["provenance"] = np.array(contents.provenance.to_json())
    with atomic_write(path) as file:
        np.savez(file, **arrays)


def _stack(tables: Sequence[Array | None], stops: Array) -> tuple[Array, Array]:
    """Returns the rows from before each action, and the row from after each episode."""
    width = max(each.shape[1] for each in tables if each is not None)
    before = np.full((stops[-1], width), np.nan, np.float32)
    after = np.full((len(stops), width), np.nan, np.float32)
    for index, (each, (start, stop)) in enumerate(zip(tables, spans(stops), strict=True)):
        if each is not None:
            before[start:stop, : each.shape[1]] = each[: stop - start]
            if len(each) > stop - start:
                after[index, : each.shape[1]] = each[-1]
    return before, after


def read(arrays: Mapping[str, Array]) -> Contents:
    version = arrays["format_version"].tolist()
    if version != FORMAT_VERSION:
        raise InputError(f"it has format version {version}; this amgail reads {FORMAT_VERSION}, so upgrade it")
    require(arrays, *_REQUIRED)
    stops = arrays["episode_rows"].cumsum()
    steps = int(stops[-1])
    actions = table("actions", arrays["actions"], steps)
    rewards = column("rewards", arrays["rewards"], steps) if "rewards" in arrays else None
    has_last = ~np.isnan(arrays["last_observations"]).all(axis=1)

    def with_last(name: str) -> Array:
        return np.insert(table(name, arrays[name], steps), stops[has_last], arrays[f"last_{name}"][has_last], axis=0)

    observations = with_last("observations")
    poses = with_last("poses") if "poses" in arrays else None
    has_rewards = np.zeros(len(stops), bool)
    if rewards is not None:
        has_rewards = np.logical_or.reduceat(~np.isnan(rewards), np.append(0, stops[:-1]))

    def build(row: tuple[Any, ...]) -> Episode:
        taken, observed, end, from_reset, lost_reward, pose_size, success, score, name, rewarded = row
        return Episode(
            observations=observations[slice(*observed)],
            actions=actions[slice(*taken)],
            rewards=rewards[slice(*taken)] if rewards is not None and rewarded else None,
            end=End(end),
            from_reset=from_reset,
            poses=poses[slice(*observed), :pose_size] if poses is not None and pose_size else None,
            lost_reward=None if np.isnan(lost_reward) else lost_reward,
            success=None if np.isnan(success) else bool(success),
            score=None if np.isnan(score) else score,
            name=name or None,
        )

    facts = [arrays[f"episode_{name}"].tolist() for name in ("ends", "from_reset", "lost_rewards", "pose_sizes")]
    for name, absent in zip(_MARKS, (np.nan, np.nan, ""), strict=True):
        facts.append(arrays[name].tolist() if name in arrays else [absent] * len(stops))
    episodes = build_each(build, zip(spans(stops), spans(stops + has_last.cumsum()), *facts, has_rewards, strict=True))
    observed, acted = (tuple(arrays[name].tolist()) if name in arrays else None for name in _NAMES)
    discrete = bool(arrays["discrete_actions"]) if "discrete_actions" in arrays else None
    provenance = Provenance.from_json(arrays["provenance"].item()) if "provenance" in arrays else None
    return Contents(episodes, observed, acted, discrete, provenance)
