"""Putting a policy, or any function, in an environment: what `evaluate` and `record` share."""

import contextlib
import logging
import os
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from amgail.policies.columns import arranged
from amgail.policies.policy import Policy, action_bounds, plain_policy
from amgail.tasks import environments, modules
from amgail.tasks.arguments import EnvKwargs, kwargs_text, parse_env_kwargs
from amgail.tasks.environments import EnvFactory, Gym
from amgail.tasks.playing import Act
from mgail.environment import Environment
from mgail.errors import InputError, TrainingError
from mgail.types import Array

logger = logging.getLogger(__name__)

# A policy, its file or run folder, a function from observation to action, or that function's "module:name".
type Actor = Policy | str | os.PathLike[str] | Callable[[Any], Any]


class _Watched(Environment):
    """Keeps the last observation as the environment gave it."""

    observation: Any = None

    def _observe(self, observation: Any) -> Array:
        self.observation = observation
        return super()._observe(observation)


@contextlib.contextmanager
def acting(
    actor: Actor, env: str | EnvFactory | None, env_kwargs: EnvKwargs | None, code: int | None, seed: int, **more: Any
) -> Iterator[tuple[Environment, Act]]:
    """Opens `env`, or else the policy's own, with `more` as further arguments for `gymnasium.make`."""
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"seed must be a whole number of at least 0, not {seed!r}.")
    function = _function(actor, code)
    with _make(function, env, env_kwargs, more) as gym:
        if isinstance(function, Policy):
            played = Environment(gym, seed, "evaluation")
            yield played, policy_act(arranged(function, gym), played)
        else:
            played = _Watched(gym, seed, "evaluation")
            yield played, _user_act(function, played)


def _function(actor: Actor, code: int | None) -> Callable[[Any], Any]:
    if isinstance(actor, str) and modules.is_reference(actor) and not Path(actor).exists():
        actor = modules.load(actor, "module:function")
    elif isinstance(actor, str | os.PathLike):
        actor = Policy.load(actor)
    if isinstance(actor, Policy):
        return plain_policy(actor, code)
    if not callable(actor):
        raise InputError(f"The policy must be a function from an observation to an action, not {actor!r}.")
    if code is not None:
        raise InputError("A function takes no code; only policies from algorithm=infogail do.")
    return actor


def _make(function: object, env: str | EnvFactory | None, env_kwargs: EnvKwargs | None, more: dict[str, Any]) -> Gym:
    if env is not None and not isinstance(env, str):
        return environments.checked_factory(env, env_kwargs)()
    if isinstance(function, Policy):
        env = env or _stored_env(function)
        if env_kwargs is None and env == function.env:
            env_kwargs = _stored_kwargs(function)
        elif env == function.env and (left_out := _left_out(function, env_kwargs or {})):
            logger.warning("env_kwargs replaces the policy's own, so %s is made without its %s.", env, left_out)
        elif env_kwargs is None and parse_env_kwargs(function.env_kwargs):
            logger.warning("The policy's env_kwargs belong to %s, so %s is made without them.", function.env, env)
    return environments.make_gym(env or "", kwargs_text(env_kwargs or {}), **more)


def _left_out(policy: Policy, env_kwargs: EnvKwargs) -> str:
    given = parse_env_kwargs(kwargs_text(env_kwargs))
    return ", ".join(name for name in parse_env_kwargs(policy.env_kwargs) if name not in given)


def _stored_env(policy: Policy) -> str:
    if not policy.env:
        raise InputError("This policy has no environment, or one from a factory. Name one with --env, or env=.")
    if policy.source and ":" in policy.env:
        raise _unconfirmed(policy, "env", policy.env, "imports a module")
    return policy.env


def _stored_kwargs(policy: Policy) -> str:
    if policy.source and _may_name_a_file(parse_env_kwargs(policy.env_kwargs)):
        raise _unconfirmed(policy, "env_kwargs", policy.env_kwargs, "may name a file or a module")
    return policy.env_kwargs


def _may_name_a_file(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_may_name_a_file, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and any(mark in value for mark in "./\\:")


def _unconfirmed(policy: Policy, name: str, value: str, risk: str) -> InputError:
    return InputError(
        f"The {name} in {policy.source} {risk}, which a policy file may not do by itself. "
        f"If you trust it, add --{name}={shlex.quote(value)} (in Python, {name}=)."
    )


def check_fit(policy: Policy, env: Environment, name: str = "The policy") -> None:
    if policy.state_size != env.state_size:
        raise InputError(
            f"{name} takes observations of size {policy.state_size}; those of {env.name} have {env.state_size}."
        )
    low, high = action_bounds(env.action_space)
    if policy.continuous:
        fits, gives = env.continuous_actions and policy.low.shape == low.shape, f"actions of shape {policy.low.shape}"
    else:
        fits = not env.continuous_actions and (policy.low, policy.high) == (low, high)
        gives = f"a choice of {policy.low} to {policy.high}"
    if not fits:
        raise InputError(f"{name} gives {gives}; {env.name} takes {env.action_space}.")


def policy_act(policy: Policy, env: Environment) -> Act:
    check_fit(policy, env)

    def act(state: Array) -> Any:
        if env.at_start:
            policy.reset()
        action = policy.act(state)
        return action.ravel() if policy.continuous else action - policy.low

    return act


def _user_act(function: Callable[[Any], Any], env: _Watched) -> Act:
    space = env.action_space
    reset = getattr(function, "reset", lambda: None)
    name = getattr(function, "__name__", "The policy")

    def act(_: Array) -> Any:
        try:
            if env.at_start:
                reset()
            answer = function(env.observation)
        except Exception as error:
            raise TrainingError(f"{name} raised {error!r}.") from error
        with contextlib.suppress(TypeError, ValueError):
            action = np.array(answer, np.float64).ravel()
            if isinstance(space, Box):
                if action.size == env.action_size and np.isfinite(action).all():
                    return action
            elif (index := action.item() - space.start) in np.arange(space.n):
                return int(index)
        raise InputError(f"{name} returned {answer!r}; {env.name} takes an action in {space}.")

    return act
