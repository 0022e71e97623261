"""Settings as an absl flagfile that reruns the run from any directory."""

import dataclasses
import json
import os
from pathlib import Path

from amgail.demos.tiers import TIERS
from amgail.settings import FIELDS, Settings, from_text, to_text
from amgail.tasks.arguments import parse_env_kwargs
from mgail.errors import InputError


def portable(settings: Settings) -> Settings:
    """Returns the same run with absolute paths, and with `env_kwargs` on one line."""
    env_kwargs = settings.env_kwargs.strip()
    if not env_kwargs.isprintable():
        env_kwargs = json.dumps(parse_env_kwargs(env_kwargs))
    demos = tuple(map(_absolute, settings.demos))
    init_policy = settings.init_policy and os.path.realpath(os.path.expanduser(settings.init_policy))  # noqa: PTH111
    return dataclasses.replace(settings, demos=demos, env_kwargs=env_kwargs, init_policy=init_policy)


def _absolute(source: str) -> str:
    path = os.path.expanduser(source)  # noqa: PTH111 (pathlib's raises for an unknown user)
    is_path = source not in TIERS and os.path.exists(path)  # noqa: PTH110 (pathlib's raises without permission)
    return str(Path(path).resolve()) if is_path else source


def dumps(settings: Settings) -> str:
    lines = []
    for name, value in settings.in_use().items():
        text = to_text(value)
        # absl has no escapes: it splits a flagfile at line ends and strips each line.
        if _as_absl_reads(text) != text or (name in FIELDS and from_text(name, text) != value):
            raise InputError(
                f"{name}={text!r} cannot be kept in the run's flagfile, which takes no line break, "
                "no space at a name's end and only UTF-8. Rename it."
            )
        lines.append(f"--{name}={text}\n")
    return "".join(lines)


def _as_absl_reads(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\r", "\n").split("\n")[0].rstrip()
