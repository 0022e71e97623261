"""Checking demonstrations against an environment, and putting them in the form that its buffers hold."""

import dataclasses
from typing import TYPE_CHECKING, Any

import numpy as np

from amgail.demos.demonstrations import Demonstrations
from amgail.demos.poses import layout_of, poses_for
from mgail.episode import End, Episode
from mgail.errors import InputError
from mgail.types import Array

if TYPE_CHECKING:
    from mgail.environment import Environment

_ANT_SIZES = " Ant's observations have size 111 in -v2, 27 in -v4 and 105 in -v5."


def fit(demonstrations: Demonstrations, env: "Environment", clip_actions: bool) -> list[Episode]:
    """Returns the episodes with one-hot discrete actions, time-outs told from falls, and poses that `env` takes."""
    _check_sizes(demonstrations, env)
    space: Any = env.action_space
    layout = layout_of(env)
    fitted = []
    for index, episode in enumerate(demonstrations.episodes):
        actions = episode.actions
        if not env.continuous_actions:
            try:
                actions = _one_hot(actions, int(space.start), env.action_size)
            except InputError as error:
                raise InputError(f"{demonstrations.origin(index)}: {error} for {env.name}.") from error
        elif clip_actions:
            actions = actions.clip(space.low.ravel(), space.high.ravel())
        # Most formats have one flag for both kinds of end, and some have none for a time-out.
        timed_out = episode.from_reset and episode.length == env.time_limit
        end = End.TIME_LIMIT if timed_out else episode.end
        fitted.append(dataclasses.replace(episode, actions=actions, end=end, poses=poses_for(episode, env, layout)))
    return fitted


def _check_sizes(demonstrations: Demonstrations, env: "Environment") -> None:
    where = demonstrations.origin(0)
    if demonstrations.observation_size != env.state_size:
        raise InputError(
            f"{where}: its observations have size {demonstrations.observation_size}; "
            f"expected {env.state_size} for {env.name}.{_ANT_SIZES if env.name.startswith('Ant-') else ''}"
        )
    sizes = {env.action_size} if env.continuous_actions else {1, env.action_size}
    if demonstrations.action_size not in sizes:
        expected = env.action_size if env.continuous_actions else f"1 (or {env.action_size}, one-hot)"
        raise InputError(
            f"{where}: its actions have size {demonstrations.action_size}; expected {expected} for {env.name}."
        )


def _one_hot(actions: Array, start: int, count: int) -> Array:
    if actions.shape[1] == 1:
        hot = actions == np.arange(start, start + count)
        expected = f"a whole number from {start} to {start + count - 1}"
    else:
        hot = (actions == 1) & (np.count_nonzero(actions, axis=1, keepdims=True) == 1)
        expected = "a one-hot row"
    if not (valid := hot.any(axis=1)).all():
        step = valid.argmin()
        found = ", ".join(f"{value:g}" for value in actions[step])
        raise InputError(f"its action at step {step} is {found}; expected {expected}")
    return np.asarray(hot, np.float32)
