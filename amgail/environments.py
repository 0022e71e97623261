"""Making a Gymnasium environment from what the user named."""

import re
from typing import Any

import gymnasium

import mgail.environment  # noqa: F401 (it keeps MuJoCo from writing a log file while a model loads)
from amgail.settings import parse_env_kwargs
from mgail.errors import InputError


def make_gym(env_id: str, env_kwargs: str = "{}", **more: Any) -> gymnasium.Env[Any, Any]:
    """`env_kwargs` is a JSON object, as in the setting of that name."""
    if not env_id:
        raise InputError("Name an environment, such as --env=Hopper-v5.")
    old = re.fullmatch(r"(\w+)-v[0-3]", env_id)
    if old and "mujoco" in str(getattr(gymnasium.registry.get(f"{old[1]}-v5"), "entry_point", "")):
        raise InputError(f"{env_id} needs the retired mujoco-py. Use {old[1]}-v5.")
    arguments = {"disable_env_checker": True, **parse_env_kwargs(env_kwargs), **more}
    try:
        return gymnasium.make(env_id, **arguments)
    except Exception as error:
        raise InputError(f"Cannot make {env_id}: {error}") from error
