"""An inspection's summary in words and tables."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from amgail.demos.request import listing

MOST_ROWS = 250
_BINS = 12
_BAR_WIDTH = 40


def number(value: float) -> str:
    return f"{value:.1f}" if abs(value) >= 100 else f"{value:.4g}"


def printable(text: str) -> str:
    """A name in a file must not steer the terminal."""
    return "".join(each if each.isprintable() else "?" for each in text)


_COLUMNS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "id": ("Episode", printable),
    "length": ("Steps", str),
    "return": ("Return", number),
    "success": ("Success", lambda success: "yes" if success else "no"),
    "score": ("Score", number),
    "idle_share": ("Idle", "{:.0%}".format),
    "end": ("End", str),
}


def describe(summary: dict[str, Any]) -> str:
    blocks = ["\n".join(map(printable, _overview(summary))), _episodes(summary["per_episode"])]
    if summary["returns"]:
        blocks.append(f"Whole episodes by return\n{histogram(summary['returns'])}")
    return "\n\n".join(blocks)


def most_telling(episodes: Sequence[dict[str, Any]], most: int) -> list[int]:
    """Returns the places of that many episodes, in order, preferring those that stand apart."""
    return sorted(sorted(range(len(episodes)), key=lambda index: not episodes[index]["findings"])[:most])


def histogram(returns: Sequence[float]) -> str:
    """As in the paper's figure 5."""
    if np.isclose(min(returns), max(returns)):
        return f"{returns[0]:g} |{'#' * _BAR_WIDTH} {len(returns)}"
    counts, edges = np.histogram(returns, _BINS)
    # Enough digits to tell neighbouring edges apart.
    digits = max(0, 1 - int(np.floor(np.log10(edges[1] - edges[0]))))
    labels = [f"{edge:.{digits}f}" for edge in edges]
    width = max(map(len, labels))
    bars = np.ceil(counts / counts.max() * _BAR_WIDTH).astype(int)
    return "\n".join(
        f"{low:>{width}} to {high:>{width}} |{'#' * bar} {count}"
        for low, high, bar, count in zip(labels, labels[1:], bars, counts, strict=False)
    )


def _overview(summary: dict[str, Any]) -> Iterator[str]:
    timed_out = f", of which {summary['time_outs']:,} timed out" if summary["time_outs"] else ""
    yield f"Whole episodes:   {summary['episodes']:,}{timed_out}"
    yield f"Partial episodes: {summary['pieces']:,}"
    yield f"Steps:            {summary['steps']:,}"
    for kind in ("observation", "action"):
        names = summary[f"{kind}_columns"]
        label = f"{kind.capitalize()} size:"
        yield f"{label:<18}{summary[f'{kind}_size']}" + (
            f" ({listing(names, 6 if max(map(len, names)) < 15 else 2)})" if names else ""
        )
    if summary["recorded_in"]:
        yield f"Recorded in:      {listing(dict.fromkeys(each['env'] for each in summary['recorded_in']))}"
    if summary["pose_share"]:
        yield f"Simulator states: {summary['pose_share']:.0%} of observations"
    if summary["returns"]:
        mean, std, low, high = (number(summary[f"return_{name}"]) for name in ("mean", "std", "min", "max"))
        yield f"Return:           {mean} ± {std}, from {low} to {high}"
    if summary["success_rate"] is not None:
        yield f"Success:          {summary['success_rate']:.0%}"
    if summary["outside_share"]:
        yield f"{summary['outside_share']:.1%} of action values lie outside the bounds."
    yield from summary["findings"]
    marked = summary["success_rate"] is not None or any(each["score"] is not None for each in summary["per_episode"])
    if not summary["episodes"]:
        yield "No episode is whole, since nothing marks an end. Add a column named episode, terminated or truncated."
        yield "The algorithms mgail, bc, gail and infogail still apply; those that rank episodes do not."
    elif not summary["has_rewards"] and not marked:
        yield "Nothing ranks these episodes: there are no rewards, no success column and no --score_column."


def _episodes(episodes: Sequence[dict[str, Any]]) -> str:
    shown = [episodes[index] for index in most_telling(episodes, MOST_ROWS)]
    columns = [
        [title, *("" if each[key] is None else spell(each[key]) for each in shown)]
        for key, (title, spell) in _COLUMNS.items()
        if any(each[key] is not None for each in shown)
    ]
    widths = [max(map(len, column)) for column in columns]
    apart = sum(bool(each["findings"]) for each in episodes)
    notes = ["Findings" * bool(apart), *(printable("; ".join(each["findings"])) for each in shown)]
    lines = [
        "  ".join([*(cell.rjust(width) for cell, width in zip(row, widths, strict=True)), note]).rstrip()
        for *row, note in zip(*columns, notes, strict=True)
    ]
    if len(shown) < len(episodes):
        lines.append(f"These are {len(shown)} of {len(episodes):,} episodes. --json lists them all.")
    return "\n".join([*lines, f"Episodes with findings: {apart:,}"])
