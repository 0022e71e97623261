"""Showing chosen steps of an environment in a window."""

import importlib.util
from typing import Any

import gymnasium
from gymnasium.wrappers import HumanRendering

from mgail.errors import InputError


class _Still(gymnasium.Wrapper[Any, Any, Any, Any]):
    """`HumanRendering` draws on a reset, which here leaves the environment as it is."""

    def reset(self, **_: Any) -> tuple[Any, dict[str, Any]]:
        return None, {}


class _FrameWindow(gymnasium.Wrapper[Any, Any, Any, Any]):
    """For an environment that only returns frames: `render` shows one."""

    render_mode = "human"

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        super().__init__(env)
        self._window: Any = HumanRendering(_Still(env))

    def render(self) -> None:
        self._window.reset()

    def close(self) -> None:
        self._window.close()


def require_pygame() -> None:
    if not importlib.util.find_spec("pygame"):
        raise InputError("This environment only returns frames, and a window for them needs: pip install pygame")


def shown_on_request(gym: gymnasium.Env[Any, Any]) -> gymnasium.Env[Any, Any]:
    """Returns the environment so that only `Environment.render` draws, where Gymnasium would draw every step."""
    gym = gym.env if isinstance(gym, HumanRendering) else gym
    modes = gym.metadata.get("render_modes")
    if not modes or "human" in modes:
        gym.unwrapped.render_mode = None
        return gym
    if gym.render_mode not in ("rgb_array", "rgb_array_list") or "render_fps" not in gym.metadata:
        raise InputError("render needs an environment in the render mode human, or in rgb_array with a render_fps.")
    require_pygame()
    return _FrameWindow(gym)
