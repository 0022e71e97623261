"""Making a Gymnasium environment from what the user named."""

import re
import warnings
from collections.abc import Callable
from typing import Any

import glfw
import gymnasium
from gymnasium.envs.mujoco.mujoco_env import MujocoEnv

import mgail.environment  # noqa: F401 (it keeps MuJoCo from writing a log file while a model loads)
from amgail.tasks.arguments import EnvKwargs, parse_env_kwargs
from amgail.tasks.modules import find_modules_here
from amgail.tasks.window import require_pygame
from mgail.errors import InputError

type Gym = gymnasium.Env[Any, Any]
type EnvFactory = Callable[[], Gym]


def make_gym(env_id: str, env_kwargs: str = "{}", **more: Any) -> Gym:
    """`env_kwargs` is a JSON object, as in the setting of that name."""
    if not env_id:
        raise InputError("Name an environment, such as --env=Hopper-v5.")
    old = re.fullmatch(r"(\w+)-v[0-3]", env_id)
    if old and "mujoco" in str(getattr(gymnasium.registry.get(f"{old[1]}-v5"), "entry_point", "")):
        raise InputError(f"{env_id} needs the retired mujoco-py. Use {old[1]}-v5.")
    if ":" in env_id:
        find_modules_here()
    arguments = {"disable_env_checker": True, **parse_env_kwargs(env_kwargs), **more}
    try:
        gym = gymnasium.make(env_id, **arguments)
    except Exception as error:
        raise InputError(f"Cannot make {env_id}: {str(error) or repr(error)}") from error
    if isinstance(gym, gymnasium.wrappers.HumanRendering):
        require_pygame()
    # Without a display, MuJoCo's viewer would abort the process.
    if gym.render_mode == "human" and isinstance(gym.unwrapped, MujocoEnv) and not _has_display():
        gym.close()
        raise InputError("--render needs a display. Without one, amgail evaluate --video=FILE.mp4 films a policy.")
    return gym


def _has_display() -> bool:
    with warnings.catch_warnings(action="ignore", category=glfw.GLFWError):
        return bool(glfw.init())


def checked_factory(factory: EnvFactory, env_kwargs: EnvKwargs | None) -> EnvFactory:
    """Wraps a user's function so that its mistakes are named."""
    if not callable(factory):
        raise InputError(f"env must be a Gymnasium id or a function that makes an environment, not {factory}.")
    if env_kwargs:
        raise InputError("env_kwargs go with a Gymnasium id. A factory passes its own arguments.")
    made: list[Gym] = []

    def make() -> Gym:
        gym = factory()
        if not isinstance(gym, gymnasium.Env):
            raise InputError(f"The factory must return a gymnasium.Env, not {gym!r}.")
        if any(gym.unwrapped is earlier for earlier in made):
            raise InputError("The factory must make a new environment at each call, since tests run in their own.")
        made.append(gym.unwrapped)
        return gym

    return make
