"""The histogram of returns, as in the paper's figure 5."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mgail.files import atomic_write

_TEXT_BINS = 12
_TEXT_WIDTH = 40
_PICTURE_BINS = 30


def as_text(returns: Sequence[float]) -> str:
    if np.isclose(min(returns), max(returns)):
        return f"{returns[0]:g} |{'#' * _TEXT_WIDTH} {len(returns)}"
    counts, edges = np.histogram(returns, _TEXT_BINS)
    # Enough digits to tell neighbouring edges apart.
    digits = max(0, 1 - int(np.floor(np.log10(edges[1] - edges[0]))))
    labels = [f"{edge:.{digits}f}" for edge in edges]
    width = max(map(len, labels))
    bars = np.ceil(counts / counts.max() * _TEXT_WIDTH).astype(int)
    return "\n".join(
        f"{low:>{width}} to {high:>{width}} |{'#' * bar} {count}"
        for low, high, bar, count in zip(labels, labels[1:], bars, counts, strict=False)
    )


def draw(returns: Sequence[float], title: str, path: Path) -> None:
    # Imported late: it takes longer than all the rest of `inspect`.
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.hist(returns, _PICTURE_BINS)
    axes.set_title(title, parse_math=False, wrap=True)
    axes.set(xlabel="Return", ylabel="Whole episodes")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    with atomic_write(path) as file:
        figure.savefig(file, format="png", dpi=120)
