"""An inspection at a glance: a bar for each episode, and the histogram of returns."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from amgail.demos.inspection.summary import Inspection
from amgail.demos.inspection.text import most_telling, printable

_MOST_BARS = 100
_INCHES_PER_BAR = 0.17
_BINS = 30
_LONGEST_LABEL = 60
_COLOURS = {"success": "#009e73", "failure": "#d55e00", "whole": "#0072b2", "partial": "#cc79a7", "idle": "#d0d0d0"}


def draw(inspection: Inspection, title: str, path: Path) -> None:
    episodes = inspection.summary["per_episode"]
    shown = most_telling(episodes, _MOST_BARS)
    height = 1.2 + _INCHES_PER_BAR * len(shown)
    figure = Figure(figsize=(10, height + 2.6), layout="constrained")
    figure.suptitle(printable(title), parse_math=False, wrap=True)
    bars, histogram = figure.subplots(2, 1, height_ratios=[height, 2])
    _draw_bars(bars, inspection, shown)
    _draw_histogram(histogram, inspection.summary)
    figure.savefig(path, format="png", dpi=120)


def _kind(episode: dict[str, Any]) -> str:
    if episode["end"] == "partial":
        return "partial"
    return "whole" if episode["success"] is None else "success" if episode["success"] else "failure"


def _draw_bars(axes: Axes, inspection: Inspection, shown: list[int]) -> None:
    everyone = inspection.summary["per_episode"]
    episodes = [everyone[index] for index in shown]
    kinds = [_kind(each) for each in episodes]
    rows = range(len(shown))
    axes.barh(rows, [each["length"] for each in episodes], color=[_COLOURS[kind] for kind in kinds])
    for row, index in enumerate(shown):
        edges = np.flatnonzero(np.diff(inspection.idle[index], prepend=False, append=False)).reshape(-1, 2)
        axes.broken_barh([(start, stop - start) for start, stop in edges], (row - 0.4, 0.8), color=_COLOURS["idle"])
    for side, labels in (
        (axes, [each["id"] for each in episodes]),
        (axes.twinx(), ["; ".join(each["findings"]) for each in episodes]),
    ):
        side.set_yticks(rows, [printable(each)[:_LONGEST_LABEL] for each in labels], fontsize=8, parse_math=False)
        side.set_ylim(len(shown) - 0.4, -0.6)
        side.tick_params(axis="y", length=0)
    share = f" ({len(shown)} of {len(everyone):,})" if len(shown) < len(everyone) else ""
    axes.set(xlabel="Step", ylabel=f"Episode{share}")
    handles = [Patch(color=colour, label=kind) for kind, colour in _COLOURS.items() if kind in (*kinds, "idle")]
    axes.legend(handles=handles, loc="lower left", bbox_to_anchor=(0, 1), ncols=len(handles), frameon=False)


def _draw_histogram(axes: Axes, summary: dict[str, Any]) -> None:
    """Of the scores if the user named some, or else of the returns, or else of the lengths."""
    episodes = summary["per_episode"]
    choices = {
        "Score": [each["score"] for each in episodes if each["score"] is not None],
        "Return": summary["returns"],
        "Length": [each["length"] for each in episodes],
    }
    label = next(label for label, values in choices.items() if values)
    axes.hist(choices[label], _BINS, color=_COLOURS["whole"])
    axes.set(xlabel=label, ylabel="Episodes")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
