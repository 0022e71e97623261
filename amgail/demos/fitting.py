"""Checking demonstrations against an environment, and putting them in the form that its buffers hold."""

import dataclasses
from typing import TYPE_CHECKING, Any

import numpy as np

from amgail.demos.demonstrations import Demonstrations
from amgail.demos.keys import keys_of
from amgail.demos.poses import layout_of, poses_for
from amgail.demos.provenance import compare
from amgail.demos.spaces import SpaceCheck, in_key_order, key_layout
from amgail.demos.time_limits import settle, with_own_timeouts
from mgail.episode import Episode
from mgail.errors import InputError
from mgail.types import Array

if TYPE_CHECKING:
    from mgail.environment import Environment

_ANT_SIZES = " Ant's observations have size 111 in -v2, 27 in -v4 and 105 in -v5."


def fit(demonstrations: Demonstrations, env: Environment, clip_actions: bool, may_reset: bool = True) -> list[Episode]:
    """Returns the episodes with one-hot discrete actions, the ends that the time limit implies, and simulator states.

    Rows may be divided or joined, so the episodes need not match those given. If the order or the range of the
    observations is in doubt and `may_reset` allows, the environment is reset once for comparison.
    """
    keys = keys_of(env.gym.observation_space)
    ordered = [(name, in_key_order(name, contents, keys)) for name, contents in demonstrations.by_source()]
    for name, contents in ordered:
        if contents.provenance:
            compare(name, contents.provenance, env.gym)
    _check_sizes(Demonstrations.of_sources(ordered), env)
    check = SpaceCheck(env.gym, may_reset)
    layout = layout_of(env)
    fitted = []
    for name, contents in ordered:
        check.run(name, contents)
        episodes = settle(contents.episodes, env.time_limit)
        if env.time_limit is None and not contents.provenance:  # a recording tells the two kinds of end apart
            episodes = with_own_timeouts(episodes)
        for index, episode in enumerate(episodes):
            try:
                actions = _actions(episode.actions, env, clip_actions)
            except InputError as error:
                raise InputError(f"{name}: episode {index}: {error} for {env.name}.") from error
            fitted.append(dataclasses.replace(episode, actions=actions, poses=poses_for(episode, env, layout)))
    return fitted


def fitted_names(demonstrations: Demonstrations, env: Environment) -> tuple[str, ...]:
    """Returns the files' own name for each value of the observations that `fit` returns, if they have any."""
    names = demonstrations.observation_names or ()
    layout = key_layout(demonstrations.name, names, keys_of(env.gym.observation_space))
    return layout.names if layout else names


def without_environment(demonstrations: Demonstrations) -> list[Episode]:
    """Returns the episodes with the ends that the data alone implies. Discrete actions stay one column."""
    settled = []
    for _, contents in demonstrations.by_source():
        episodes = settle(contents.episodes, None)
        # Equal lengths alone may be chance, but failures that all last equally long ran out of time.
        is_marked = not contents.provenance and all(each.success is not None for each in episodes)
        settled += with_own_timeouts(episodes) if is_marked else episodes
    return settled


def _actions(actions: Array, env: Environment, clip: bool) -> Array:
    space: Any = env.action_space
    if not env.continuous_actions:
        return _one_hot(actions, int(space.start), env.action_size)
    if not clip:
        return actions
    clipped = np.asarray(actions.clip(space.low.ravel(), space.high.ravel()), np.float32)
    # Keeping an equal copy would double the actions' memory.
    return actions if clipped.tobytes() == actions.tobytes() else clipped


def _check_sizes(demonstrations: Demonstrations, env: Environment) -> None:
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
