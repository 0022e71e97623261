"""Plots of how episodes and runs are spread: demonstrations, times to solve, and final returns."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator, ScalarFormatter

from amgail.report.cells import Panel
from amgail.report.drawing import Colours, mark_returns
from amgail.report.statistics import estimate


def demonstrations(axes: Axes, panel: Panel, _: Colours) -> None:
    returns = panel.first("demos_returns")
    marks = [0, *returns, *({cell.settings["target_return"] for cell in panel.cells} - {None})]
    axes.hist(returns, 40, range=(min(marks), max(marks)), color="lightsteelblue")
    mark_returns(axes.axvline, panel)
    axes.set(xlabel="Return", ylabel="Episodes")
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))


def convergence(axes: Axes, panel: Panel, colours: Colours) -> None:
    """Runs that finished unsolved get a bar of their own, off the axis of time."""
    cells = [cell for cell in panel.cells if cell.has_threshold]
    times = [cell.times("iteration") for cell in cells]
    # With nothing solved, the axis spans how long the runs went on.
    shown = np.concatenate([each[solved] for each, solved in times])
    last = shown.max() if shown.size else max(each.max() for each, _ in times)
    edges = np.asarray(MaxNLocator(10, integer=True, steps=[1, 2, 5, 10]).tick_values(0, max(last, 10)))
    step = edges[1] - edges[0]
    width, unsolved_at = 0.85 * step / len(cells), edges[-1] + 1.5 * step
    for i, (cell, (each, solved)) in enumerate(zip(cells, times, strict=True)):
        offset, colour = (i + 0.5 - len(cells) / 2) * width, colours[cell.label]
        counts = np.histogram(each[solved], edges)[0]
        axes.bar(edges[:-1] + step / 2 + offset, counts, width, color=colour, label=cell.label)
        axes.bar(unsolved_at + offset, sum(not run.solved for run in cell.finished), width, color=colour)
    axes.axvspan(unsolved_at - 0.75 * step, unsolved_at + 0.75 * step, color="0.92", zorder=0)
    for edge in edges:
        axes.axvline(edge, color="0.88", linewidth=0.6, zorder=0)
    ticks = edges[::2]
    axes.set_xticks([*ticks, unsolved_at], [*map(EngFormatter(sep="").format_eng, ticks), "Not\nsolved"])
    axes.set(xlabel="Iterations to solve", ylabel="Runs", xlim=(0, unsolved_at + 0.75 * step))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))


def final_returns(axes: Axes, panel: Panel, colours: Colours) -> None:
    cells = [cell for cell in panel.cells if cell.values("final_return")]
    for place, cell in enumerate(cells):
        returns, colour = cell.values("final_return"), colours[cell.label]
        found = estimate(returns)
        axes.plot(np.linspace(place - 0.3, place - 0.1, len(returns)), returns, ".", color=colour, alpha=0.6)
        axes.plot(place + 0.1, found.value, "D", color=colour, label=cell.label)
        if found.low is not None and found.high is not None:
            axes.vlines(place + 0.1, found.low, found.high, color=colour, linewidth=2)
    mark_returns(axes.axhline, panel)
    axes.set(xticks=[], xlim=(-0.6, len(cells) - 0.5), ylabel="Return at the last test")
