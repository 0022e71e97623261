"""Plots against time: test returns, and the returns in the expert buffer."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, PercentFormatter

from amgail.report.cells import Cell, Panel
from amgail.report.drawing import Colours, mark_returns
from amgail.report.statistics import interval, iqm
from amgail.runs.history import Measurement
from mgail.types import Array

_AXES = {"iteration": "Iterations", "env_steps": "Simulator steps"}
_MOST_POINTS, _RESAMPLES = 250, 500
# When one cell runs this many times as long as another, a linear axis would hide the short one.
_LOG_RATIO = 20


def learning_curves(axes: Axes, panel: Panel, colours: Colours, field: str) -> None:
    _curves(axes, [cell for cell in panel.cells if cell.tested], colours, field, lambda test: test.return_mean)
    mark_returns(axes.axhline, panel)
    axes.set(ylabel="Test return")


def success_curves(axes: Axes, panel: Panel, colours: Colours) -> None:
    # An environment may say nothing of success until it sees one.
    _curves(axes, cells_with_success(panel), colours, "env_steps", lambda test: test.success_rate or 0.0)
    for target in {cell.targets["target_success"] for cell in panel.cells} - {None}:
        axes.axhline(target or 0, color="black", linestyle=":", linewidth=1, label="Threshold")
    axes.set(ylabel="Success rate", ylim=(-0.03, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def cells_with_success(panel: Panel) -> list[Cell]:
    return [
        cell for cell in panel.cells if any(test.success_rate is not None for run in cell.plotted for test in run.tests)
    ]


def _curves(axes: Axes, cells: list[Cell], colours: Colours, field: str, read: Callable[[Measurement], float]) -> None:
    ends = []
    # Each line is thinner than the one below it, so that equal curves all show.
    for cell, width in zip(cells, np.linspace(1.1, 2.5, len(cells))[::-1], strict=True):
        times, returns, all_running = _aligned(cell, field, read)
        middle, (low, high), colour = iqm(returns), interval(returns, _RESAMPLES), colours[cell.label]
        if len(times) == 1 and cell.finished:
            axes.axhline(middle[0], color=colour, linewidth=width, label=cell.label)
            axes.axhspan(low[0], high[0], color=colour, alpha=0.12, linewidth=0)
            continue
        _line(axes, times, middle, all_running, color=colour, label=cell.label, width=width)
        axes.fill_between(times, low, high, color=colour, alpha=0.2, linewidth=0)
        ends.append(max(times[-1], 1))
    axes.set(xlabel=_AXES[field], xlim=(0, 1.03 * max(ends, default=1)))
    if not ends:
        axes.set_xticks([0])
    elif max(ends) > _LOG_RATIO * min(ends):
        powers = 10 ** np.arange(np.floor(np.log10(min(ends))), np.floor(np.log10(max(ends))) + 1)
        axes.set_xscale("symlog", linthresh=powers[0])
        axes.set(xticks=[0, *powers], xlabel=f"{_AXES[field]} (log scale)")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def adaptive_cells(panel: Panel) -> list[Cell]:
    """Those whose expert buffer can change."""
    cells = [cell for cell in panel.cells if cell.tested and _promotes(cell)]
    return [cell for cell in cells if all(test.expert_returns for run in cell.runs for test in run.tests)]


def _promotes(cell: Cell) -> bool:
    return "replace_expert_interval" in cell.settings or any(cell.values("promotions"))


def expert_buffer(axes: Axes, panel: Panel, colours: Colours) -> None:
    cells = adaptive_cells(panel)
    for cell in cells:
        times, quantiles, all_running = _aligned(cell, "iteration", lambda test: test.expert_returns)
        lowest, lower, median, upper, highest = iqm(quantiles).T
        _line(axes, times, median, all_running, color=colours[cell.label], label=cell.label)
        for low, high, alpha in ((lowest, highest, 0.12), (lower, upper, 0.25)):
            axes.fill_between(times, low, high, color=colours[cell.label], alpha=alpha / len(cells), linewidth=0)
    mark_returns(axes.axhline, panel)
    axes.set(xlabel="Iterations", ylabel="Return of an expert episode", xlim=(0, None))


def _aligned(cell: Cell, field: str, read: Callable[[Measurement], Any]) -> tuple[Array, Array, Array]:
    """Returns common times, each run's latest reading at each, and where no run has ended yet.

    A run that has ended stays at its last test. Leaving it out would bend the curve toward the runs that never solve.
    """
    tested = [np.array([getattr(test, field) for test in run.tests]) for run in cell.plotted]
    times = np.unique(np.concatenate(tested))
    times = times[times >= max(each[0] for each in tested)]
    if not cell.finished:
        times = times[times <= max(times[0], min(each[-1] for each in tested))]
    if len(times) > _MOST_POINTS:
        # Denser at the start, where the quick runs are.
        times = times[np.unique(np.round(np.linspace(0, 1, _MOST_POINTS) ** 2 * (len(times) - 1)).astype(int))]
    readings = [
        np.array([read(test) for test in run.tests])[np.searchsorted(each, times, side="right") - 1]
        for run, each in zip(cell.plotted, tested, strict=True)
    ]
    return times, np.array(readings), times <= min(each[-1] for each in tested)


def _line(axes: Axes, times: Array, values: Array, solid: Array, color: Any, label: str, width: float = 1.3) -> None:
    axes.plot(times[solid], values[solid], color=color, linewidth=width, label=label)
    rest = slice(max(solid.sum() - 1, 0), None)
    axes.plot(times[rest], values[rest], color=color, linewidth=width, linestyle=(0, (5 / width, 2.5 / width)))
