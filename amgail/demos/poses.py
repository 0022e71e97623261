"""Simulator states (qpos and qvel) for demonstrations, from the file or rebuilt from the observations."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mgail.episode import Episode
from mgail.types import Array

if TYPE_CHECKING:
    from mgail.environment import Environment


class Layout(NamedTuple):
    """An observation that starts with qpos and qvel."""

    hidden: int  # leading positions that are left out; the floor is the same everywhere, so zero will do
    velocity_clip: float = np.inf


_LAYOUTS = {
    "InvertedPendulumEnv": Layout(0),
    "HalfCheetahEnv": Layout(1),
    "AntEnv": Layout(2),
    "HopperEnv": Layout(1, 10),
    "Walker2dEnv": Layout(1, 10),
}


def layout_of(env: Environment) -> Layout | None:
    simulator = env.gym.unwrapped
    kind = type(simulator)
    layout = _LAYOUTS.get(kind.__name__)
    if layout is None or not env.pose_size or not kind.__module__.startswith("gymnasium."):
        return None
    hides = getattr(simulator, "_exclude_current_positions_from_observation", False)
    return layout if hides else layout._replace(hidden=0)


def poses_for(episode: Episode, env: Environment, layout: Layout | None) -> Array | None:
    """Returns the episode's simulator states if they fit, with unknown rows rebuilt where the observation allows."""
    own = episode.poses if episode.poses is not None and episode.poses.shape[1] == env.pose_size else None
    if layout is None or (own is not None and np.isfinite(own).all()):
        return own
    rebuilt = np.zeros((len(episode.observations), env.pose_size), np.float32)
    rebuilt[:, layout.hidden :] = episode.observations[:, : env.pose_size - layout.hidden]
    rebuilt[(np.abs(rebuilt[:, env.qpos_size :]) >= layout.velocity_clip).any(axis=1)] = np.nan
    return rebuilt if own is None else np.where(np.isfinite(own).all(axis=1, keepdims=True), own, rebuilt)
