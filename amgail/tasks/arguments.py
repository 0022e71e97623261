"""An environment's arguments, which are stored as JSON. Importing this loads no simulator."""

import json
from collections.abc import Mapping
from typing import Any

from mgail.errors import InputError

# A mapping, or the JSON object that the flag takes.
type EnvKwargs = str | Mapping[str, Any]


def parse_env_kwargs(text: str) -> dict[str, Any]:
    try:
        arguments = json.loads(text)
    except ValueError:
        arguments = None
    if not isinstance(arguments, dict):
        raise InputError(f'env_kwargs must be a JSON object such as {{"g": 9.8}}, not {text}.')
    return arguments


def kwargs_text(env_kwargs: EnvKwargs) -> str:
    try:
        return env_kwargs if isinstance(env_kwargs, str) else json.dumps(dict(env_kwargs))
    except (TypeError, ValueError) as error:
        raise InputError(f"env_kwargs are saved as JSON ({error}). For other values, use a factory.") from error
