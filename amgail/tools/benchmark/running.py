"""Running the chosen parts of the benchmark in turn."""

import logging
import pkgutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from amgail.tools.benchmark import ON_INPUTS, ON_TASKS, SIZES
from amgail.tools.benchmark.inputs import Input
from amgail.tools.benchmark.timing import Timing
from mgail.errors import InputError

logger = logging.getLogger(__name__)


def benchmark(parts: list[str], sizes: list[str]) -> Iterator[Timing]:
    """Yields each figure as soon as it is measured."""
    for flag, given, known in ("parts", parts, ON_TASKS | ON_INPUTS), ("sizes", sizes, SIZES):
        if not given or set(given) - known.keys():
            raise InputError(f"{flag} must be some of {', '.join(known)}, not {','.join(given)!r}.")
    timers = {}
    for part in parts:
        try:
            timers[part] = pkgutil.resolve_name(f"amgail.tools.benchmark.{(ON_TASKS | ON_INPUTS)[part]}")
        except ModuleNotFoundError as error:
            logger.warning("Skipping %s, which needs pip install '.[formats,onnx]' in the checkout (%s).", part, error)

    for part in filter(ON_TASKS.__contains__, timers):
        yield from timers[part]()
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            given_input = Input(*SIZES[size], Path(folder))
            for part in filter(ON_INPUTS.__contains__, timers):
                yield from timers[part](given_input)
