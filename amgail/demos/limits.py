"""The size limit, checked on what a file declares before memory is taken for it."""

import math
from collections.abc import Sequence

from mgail.config import MAX_ROWS
from mgail.errors import InputError

# 8 GB as float32. It stops a table of few but enormous rows.
MAX_NUMBERS = 2_000_000_000


def check_size(name: str, shape: Sequence[int]) -> None:
    if len(shape) and shape[0] > MAX_ROWS:
        raise InputError(f"it declares {shape[0]:,} rows of {name}; the limit is {MAX_ROWS:,}")
    if math.prod(shape) > MAX_NUMBERS:
        raise InputError(f"it declares {math.prod(shape):,} numbers in {name}; the limit is {MAX_NUMBERS:,}")
