"""The picture of one run."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from amgail.runs.history import Measurement
from amgail.settings import Settings
from mgail.files import atomic_write


def title(settings: Settings) -> str:
    recipe = f", {settings.recipe} recipe" if settings.chosen.recipe else ""
    task = f" on {settings.env}" if settings.env else ""
    return f"{settings.algorithm}{task}{recipe}"


def draw_curve(path: Path, settings: Settings, tests: list[Measurement], demos_return: float | None) -> None:
    steps, means, stds = np.array([(test.env_steps, test.return_mean, test.return_std) for test in tests]).T
    has_success = any(test.success_rate is not None for test in tests)
    figure = Figure(figsize=(7, 4 + 2 * has_success), layout="constrained")
    panels = figure.subplots(1 + has_success, sharex=True, squeeze=False)[:, 0]
    axes = panels[0]
    axes.plot(steps, means, marker=".", label="Test return ± deviation")
    axes.fill_between(steps, means - stds, means + stds, alpha=0.2, linewidth=0)
    if demos_return is not None:
        axes.axhline(demos_return, color="tab:orange", linestyle="--", label="Demonstrations' mean")
    if settings.target_return is not None:
        axes.axhline(settings.target_return, color="grey", linestyle=":", label="Threshold")
    axes.set_title(title(settings), parse_math=False)
    axes.set(ylabel="Return")
    if has_success:
        panels[1].plot(steps, [test.success_rate or 0 for test in tests], marker=".", color="tab:green")
        if settings.target_success is not None:
            panels[1].axhline(settings.target_success, color="grey", linestyle=":")
        panels[1].set(ylabel="Success rate", ylim=(-0.05, 1.05))
        panels[1].yaxis.set_major_formatter(PercentFormatter(1))
    panels[-1].set(xlabel="Simulator steps used for training")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.legend()
    with atomic_write(path) as file:
        figure.savefig(file, format="png", dpi=120)
