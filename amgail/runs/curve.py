"""The picture of one run."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from amgail.runs.history import Measurement
from amgail.settings import Settings
from mgail.files import atomic_write


def title(settings: Settings) -> str:
    recipe = f", {settings.recipe} recipe" if settings.chosen.recipe else ""
    return f"{settings.algorithm} on {settings.env or 'an environment from a factory'}{recipe}"


def draw_curve(path: Path, settings: Settings, tests: list[Measurement], demos_return: float | None) -> None:
    steps, means, stds = np.array([(test.env_steps, test.return_mean, test.return_std) for test in tests]).T
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(steps, means, marker=".", label="Test return ± deviation")
    axes.fill_between(steps, means - stds, means + stds, alpha=0.2, linewidth=0)
    if demos_return is not None:
        axes.axhline(demos_return, color="tab:orange", linestyle="--", label="Demonstrations' mean")
    if settings.target_return is not None:
        axes.axhline(settings.target_return, color="grey", linestyle=":", label="Threshold")
    axes.set_title(title(settings), parse_math=False)
    axes.set(xlabel="Simulator steps that reached learning", ylabel="Return")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.legend()
    with atomic_write(path) as file:
        figure.savefig(file, format="png", dpi=120)
