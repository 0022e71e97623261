"""Filming an episode, without a display."""

import contextlib
import itertools
import logging
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from gymnasium.envs.mujoco.mujoco_env import MujocoEnv

from amgail.outputs import new_output
from amgail.tasks.playing import Act, attempt
from mgail.environment import Environment, Outcome
from mgail.errors import InputError
from mgail.types import Array

logger = logging.getLogger(__name__)

# Drawing in software is slow, so a faster simulator has steps left out. The video still runs in real time.
FRAMES_PER_SECOND = 30
BACKENDS = ("egl", "osmesa", "glfw")
_ATTEMPT = "import mujoco; mujoco.Renderer(mujoco.MjSpec().compile(), 8, 8).close()"


def film_episode(env: Environment, act: Act, path: Path, overwrite: bool) -> Outcome:
    """Plays the next episode, and writes it as an H.264 mp4."""
    if path.suffix.lower() != ".mp4":
        raise InputError(f"The video's name must end in .mp4, unlike {path}.")
    rate = env.gym.metadata.get("render_fps") or FRAMES_PER_SECOND
    stride = max(1, round(rate / FRAMES_PER_SECOND))
    steps = itertools.count()
    _follow_the_robot(env.gym.unwrapped)
    with new_output(path, overwrite) as draft, _mp4(draft, rate / stride) as add_frame, _offscreen(env):

        def film_and_act(state: Array) -> Any:
            if next(steps) % stride == 0:
                add_frame(_frame(env))
            return act(state)

        outcome = attempt(env, film_and_act)
        if not outcome.diverged:
            add_frame(_frame(env))
    return outcome


@contextlib.contextmanager
def _mp4(path: Path, rate: float) -> Iterator[Callable[[Array], None]]:
    try:
        import imageio_ffmpeg
    except ImportError as error:
        raise InputError("A video needs imageio-ffmpeg: pip install '.[video]' in the checkout.") from error
    writer: Any = None
    frames = 0

    def add_frame(frame: Array) -> None:
        nonlocal writer, frames
        if writer is None:
            # H.264 needs even sides. The default block of 16 would rescale most pictures.
            writer = imageio_ffmpeg.write_frames(str(path), frame.shape[1::-1], fps=rate, macro_block_size=2)
            stack.enter_context(contextlib.closing(writer)).send(None)
        writer.send(frame)
        frames += 1

    with contextlib.ExitStack() as stack:
        yield add_frame
    # The writer ignores ffmpeg's exit status, so a full disk would pass unnoticed.
    with contextlib.suppress(RuntimeError):
        if imageio_ffmpeg.count_frames_and_secs(str(path))[0] == frames:
            return
    raise OSError("ffmpeg did not write every frame")


def _follow_the_robot(simulator: object) -> None:
    """Gymnasium's default camera stands still, so a runner leaves the picture within a second."""
    if isinstance(simulator, MujocoEnv) and simulator.camera_id is None and simulator.camera_name is None:
        # A model without this camera gives -1, which is that default.
        simulator.mujoco_renderer.camera_id = mujoco.mj_name2id(simulator.model, mujoco.mjtObj.mjOBJ_CAMERA, "track")


def _frame(env: Environment) -> Array:
    try:
        frame = env.gym.render()
    except Exception as error:
        raise InputError(f"{env.name} cannot draw a frame: {str(error) or repr(error)}") from error
    if not isinstance(frame, np.ndarray) or frame.dtype != np.uint8 or frame.shape[2:] != (3,):
        raise InputError(f"{env.name} cannot be filmed: its render() must return uint8 RGB in rgb_array mode.")
    return np.ascontiguousarray(frame)


@contextlib.contextmanager
def _offscreen(env: Environment) -> Iterator[None]:
    """On Linux, points Gymnasium at a backend that works. Left alone, it picks GLFW even with no display."""
    if sys.platform != "linux" or not isinstance(env.gym.unwrapped, MujocoEnv):
        yield
        return
    chosen = os.environ.get("MUJOCO_GL")
    backend = next(filter(can_draw, [chosen] if chosen else BACKENDS), None)
    if backend is None:
        raise InputError(
            f"MuJoCo cannot draw{f' with MUJOCO_GL={chosen}' if chosen else ''}: a system package is missing. "
            "On Debian or Ubuntu, run `apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri` for EGL, "
            "or `apt-get install libosmesa6` for OSMesa."
        )
    os.environ["MUJOCO_GL"] = backend
    try:
        yield
    finally:
        if not chosen:
            del os.environ["MUJOCO_GL"]


def can_draw(backend: str) -> bool:
    """Tries it in another process: a failed attempt may crash, and it ties PyOpenGL to that backend."""
    variables = {**os.environ, "MUJOCO_GL": backend}
    done = subprocess.run([sys.executable, "-P", "-c", _ATTEMPT], env=variables, capture_output=True, check=False)
    logger.debug("MUJOCO_GL=%s: %s", backend, done.stderr.decode(errors="replace"))
    return done.returncode == 0
