"""Importing the user's own code, named as `module:name`."""

import pkgutil
import re
import sys
from pathlib import Path
from typing import Any

from mgail.errors import InputError


def is_reference(text: str) -> bool:
    return bool(re.fullmatch(r"[\w.]+:[\w.]+", text))


def find_modules_here() -> None:
    """Lets a module that the user names be a file in the working directory. Installed ones still come first."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)


def load(reference: str, expected: str) -> Any:
    find_modules_here()
    try:
        return pkgutil.resolve_name(reference)
    except Exception as error:
        raise InputError(f"Cannot import {reference} as {expected}: {error!r}.") from error
