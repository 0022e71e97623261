"""Giving a policy its values in the order in which it learned them, wherever they come from."""

import dataclasses
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from amgail.demos.keys import keys_of, places_by_key
from amgail.demos.request import listing
from amgail.demos.spaces import Layout, SpaceCheck, key_layout
from amgail.demos.tables.names import meaning, words
from amgail.policies import network
from amgail.policies.observations import Part, parts_of
from amgail.policies.policy import Policy
from mgail.errors import InputError


def arranged(policy: Policy, gym: Any, columns: Sequence[str] = (), may_reset: bool = True) -> Policy:
    """Returns the same behaviour for the flat observations of `gym`.

    `columns` are a run's demonstrations' names for those values, if they have any.
    """
    parts, keys = parts_of(gym.observation_space), keys_of(gym.observation_space)
    source, is_flat = str(policy.source or "The policy"), len(policy.parts) == 1
    if not is_flat:
        layout = _by_part(policy, parts) if len(parts) > 1 else _from_keys(policy.parts, columns)
    elif policy.parts[0].path:  # a single key has no order
        layout = None
    else:
        layout = key_layout(source, policy.columns, keys, "Train it again with the right --observation_columns.")
    if layout := layout or _by_name(source, policy.columns, columns):
        return _rearranged(policy, layout, parts)
    if is_flat and not policy.env and len(keys) > 1 and policy.state_size == sum(key.size for key in keys):
        _check_unnamed(source, policy, gym, may_reset)
    return policy


def _by_part(policy: Policy, parts: Sequence[Part]) -> Layout | None:
    """For the same keys, in any order."""
    if set(policy.parts) != set(parts):
        return None
    stops = dict(zip(policy.parts, accumulate(part.size for part in policy.parts), strict=True))
    places = [place for part in parts for place in range(stops[part] - part.size, stops[part])]
    return Layout.of(places, [policy.columns[place] for place in places] if policy.columns else ())


def _from_keys(parts: Sequence[Part], columns: Sequence[str]) -> Layout | None:
    """For a policy that takes a Dict, and columns that are named after its keys."""
    by_key = places_by_key(columns, [".".join(map(str, part.path)) for part in parts])
    places = [place for each in by_key for place in each]
    if list(map(len, by_key)) != [part.size for part in parts] or len(places) != len(columns):
        return None
    return Layout.of(np.argsort(places).tolist(), columns)


def _by_name(source: str, known: Sequence[str], columns: Sequence[str]) -> Layout | None:
    """Columns that were renamed keep their places, so any others must have kept theirs."""
    before, now = list(map(words, known)), list(map(words, columns))
    if not now or len(before) != len(now):
        return None
    if sorted(before) == sorted(now) and len(set(now)) == len(now):
        return Layout.of([before.index(name) for name in now], columns)
    if moved := [name for name, old, new in zip(columns, before, now, strict=True) if new != old and new in before]:
        raise InputError(
            f"{source} learned from the columns {listing(known)}. The demonstrations have {listing(moved)} elsewhere, "
            "and other names too. Give the policy's order with --observation_columns."
        )
    return Layout.of(range(len(now)), columns) if set(before) & set(now) else None


def _check_unnamed(source: str, policy: Policy, gym: Any, may_reset: bool) -> None:
    """Values that are only numbered stand for the flat observation, as in demonstrations. A log's own have no order."""
    if not all(map(meaning, policy.columns)):
        raise InputError(
            f"{source} learned from the columns {listing(policy.columns)}, and nothing says which of them belong to "
            f"the observation's {listing(key.name for key in keys_of(gym.observation_space))}. "
            "Train it again with --env, and with --observation_columns in the order of those keys."
        )
    statistics = policy.normalization
    SpaceCheck(gym, may_reset).run_on_moments(source, statistics.states_mean, statistics.states_std)


def _rearranged(policy: Policy, layout: Layout, parts: tuple[Part, ...]) -> Policy:
    """Where a value becomes one-hot, each choice's row of weights stands for that choice as it was normalised."""
    old, places, choices = policy.normalization, layout.places, np.array(layout.choices, np.float32)
    mean, std, plain = old.states_mean[places], old.states_std[places], np.isnan(choices)
    factors = np.where(plain, 1, (choices - mean) / std)[:, None]
    weights = dict(policy.weights)
    for name in weights.keys() & {"dense0", network.SKIP}:
        weights[name] = {**weights[name], "weights": weights[name]["weights"][places] * factors}
    new = dataclasses.replace(old, states_mean=np.where(plain, mean, 0), states_std=np.where(plain, std, 1))
    return dataclasses.replace(policy, weights=weights, normalization=new, parts=parts, columns=layout.names)
