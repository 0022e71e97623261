"""Which pictures a report holds, and what each one shows."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from amgail.report import curves, distributions
from amgail.report.cells import Panel
from amgail.report.drawing import Painter, colours_of, draw

_CURVES = (
    "The interquartile mean over seeds, in its 95% bootstrap band. A run that has ended stays at its last test, and "
    "the line is dashed from the first such end. A cell with a single test, such as cloning, is a level line. "
    "Unfinished runs are drawn only in a cell that has no finished one, and only as far as all of them have come."
)
_HISTOGRAM = "A bin lies between two faint lines. Runs that ended unsolved are counted in the grey column."
# File name: title, caption.
CAPTIONS = {
    "figure5": ("Figure 5: the demonstrations", "The return of each whole episode."),
    "figure6_iterations": ("Figure 6: learning against iterations", _CURVES),
    "figure6_steps": ("Figure 6: learning against simulator steps", f"Only steps used for training count. {_CURVES}"),
    "success": ("Success against simulator steps", _CURVES),
    "figure9": ("Figure 9: iterations to solve on tier 1", _HISTOGRAM),
    "figure10": ("Figure 10: iterations to solve on tier 2", _HISTOGRAM),
    "figure11": ("Figure 11: iterations to solve on tier 3", _HISTOGRAM),
    "convergence": ("Iterations to solve on other demonstrations", _HISTOGRAM),
    "final_returns": ("Final returns", "A dot for each run, beside the interquartile mean and its 95% interval."),
    "expert_buffer": (
        "AMGAIL's expert buffer",
        "The median episode, the quartiles, and the lowest to the highest, each as an interquartile mean over seeds. "
        "The line is dashed once a run has ended.",
    ),
}
_TIER_FIGURES = {"tier1": "figure9", "tier2": "figure10", "tier3": "figure11"}


class Picture(NamedTuple):
    name: str
    title: str
    caption: str
    png: bytes


def pictures(panels: list[Panel]) -> Iterator[Picture]:
    """Leaves out the panels, and the pictures, that would have nothing to show."""
    tested = [panel for panel in panels if any(cell.tested for cell in panel.cells)]
    finished = [panel for panel in panels if any(cell.values("final_return") for cell in panel.cells)]
    contents: dict[str, tuple[Painter, list[Panel]]] = {
        "figure5": (distributions.demonstrations, [panel for panel in panels if panel.first("demos_returns")]),
        "figure6_iterations": (partial(curves.learning_curves, field="iteration"), tested),
        "figure6_steps": (partial(curves.learning_curves, field="env_steps"), tested),
        "success": (curves.success_curves, [panel for panel in panels if curves.cells_with_success(panel)]),
        "final_returns": (distributions.final_returns, finished),
        "expert_buffer": (curves.expert_buffer, [panel for panel in panels if curves.adaptive_cells(panel)]),
    }
    for panel in panels:
        if any(cell.has_threshold for cell in panel.cells):
            name = _TIER_FIGURES.get(panel.demos, "convergence")
            contents.setdefault(name, (distributions.convergence, []))[1].append(panel)
    colours = colours_of(panels)
    for name, (title, caption) in CAPTIONS.items():
        if name in contents and contents[name][1]:
            paint, shown = contents[name]
            yield Picture(name, title, caption, draw(shown, paint, colours))
