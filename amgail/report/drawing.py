"""What the pictures share: a grid of panels, each label's colour, and the legend."""

import io
import itertools
import textwrap
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from amgail.report.cells import Panel

# Each label's colour, the same in every picture.
Colours = dict[str, Any]
Painter = Callable[[Axes, Panel, Colours], None]

COLUMNS = 3
SIGNATURE = "AMGAIL report"
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a user's $ is a dollar sign
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def colours_of(panels: list[Panel]) -> Colours:
    labels = dict.fromkeys(cell.label for panel in panels for cell in panel.cells)
    paired = matplotlib.colormaps["tab20"](range(20))
    return dict(zip(labels, itertools.cycle([*paired[::2], *paired[1::2]])))


def draw(panels: list[Panel], paint: Painter, colours: Colours) -> bytes:
    """Returns a PNG with a plot for each panel, and one legend. Each task starts a row, unless all have one panel."""
    groups = [list(each) for _, each in itertools.groupby(panels, lambda panel: panel.env)]
    if len(groups) == len(panels):
        groups = [panels]
    rows = [each[start : start + COLUMNS] for each in groups for start in range(0, len(each), COLUMNS)]
    columns = max(map(len, rows))
    with matplotlib.rc_context(_STYLE):
        figure = Figure(layout="constrained")
        grid = figure.add_gridspec(len(rows), columns, hspace=0.06, wspace=0.04)
        entries: dict[str, Any] = {}
        for i, row in enumerate(rows):
            for j, panel in enumerate(row):
                axes = figure.add_subplot(grid[i, j])
                axes.set_title(_wrapped(panel.title, 44))
                axes.xaxis.set_major_formatter(EngFormatter(sep=""))
                paint(axes, panel, colours)
                entries |= {label: handle for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)}

        width = max(4.0 * columns, 6.5)
        order = [label for label in colours if label in entries] + [label for label in entries if label not in colours]
        labels = [_wrapped(label, 60) for label in order]
        lines = [line for label in labels for line in label.splitlines()]
        across = max(1, int(width / (0.8 + 0.075 * max(map(len, lines), default=0))))
        if labels:
            handles = [entries[label] for label in order]
            figure.legend(handles, labels, loc="outside lower center", ncols=across, frameon=False)
        figure.set_size_inches(width, 2.8 * len(rows) + 0.3 + 0.25 * len(lines) / across)
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=110, metadata={"Software": SIGNATURE})
    return picture.getvalue()


def mark_returns(line: Callable[..., Any], panel: Panel) -> None:
    """Draws the threshold and the demonstrators' mean with `axhline` or `axvline`."""
    for target in {cell.settings["target_return"] for cell in panel.cells} - {None}:
        line(target, color="black", linestyle=":", linewidth=1, label="Threshold")
    if (mean := panel.first("demos_return")) is not None:
        line(mean, color="grey", linestyle=(0, (6, 3)), linewidth=1, label="Demonstrations' mean")


def _wrapped(text: str, width: int) -> str:
    """A very long name keeps both its ends, where names tend to differ."""
    return textwrap.fill(text if len(text) <= 3 * width else f"{text[:width]}…{text[-width:]}", width)
