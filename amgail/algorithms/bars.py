"""A progress bar that fits the terminal."""

import shutil
from typing import Any

from tqdm import tqdm


def terminal_bar(**options: Any) -> tqdm[Any]:
    size = shutil.get_terminal_size()  # tqdm's own look-up hides the bar on a terminal that reports no size
    return tqdm(ncols=size.columns - 1, nrows=size.lines, **options)
