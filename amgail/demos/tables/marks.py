"""One success mark and one score for each episode, from columns with a row for each step."""

import numpy as np

from amgail.demos.request import Request
from amgail.demos.tables.names import Role, meaning
from mgail.errors import InputError
from mgail.types import Array


def successes(marks: Array | None, stops: Array, request: Request) -> list[bool | None]:
    """Takes each episode's last mark, which serves a constant, a mark on the last row and a flag that turns on."""
    if marks is None:
        return [None] * len(stops)
    if (wrong := ~np.isnan(marks) & (marks != 0) & (marks != 1)).any():
        if (named := meaning(request.score_column)) and named.role == Role.SUCCESS:
            return [None] * len(stops)
        raise InputError(
            f"its success column holds {marks[wrong.argmax()]:g} in row {wrong.argmax() + 1} of the data; "
            "expected 0 or 1. If it holds scores, name it in --score_column"
        )
    last, ever = _last(marks, stops), np.fmax.reduceat(marks, np.append(0, stops[:-1]))
    if (ever == 1).any() and not (last == 1).any():
        request.tell("Success is never set on an episode's last row, so a success on any row counts.")
        last = ever
    return [None if np.isnan(mark) else bool(mark) for mark in last]


def scores(marks: Array | None, stops: Array, request: Request) -> list[float | None]:
    """Takes each episode's last mark. Where one row holds the mark and zeros fill the others, takes that row's."""
    if marks is None:
        return [None] * len(stops)
    if np.isnan(marks).all():
        raise InputError("its score column is empty; expected a score for each episode")
    starts = np.append(0, stops[:-1])
    filled = ~np.isnan(marks) & (marks != 0)
    chosen = _last(marks, stops)
    if np.add.reduceat(filled, starts, dtype=np.int64).max() <= 1:
        chosen = np.where(np.isnan(chosen), np.nan, np.nan_to_num(_last(np.where(filled, marks, np.nan), stops)))
    elif (np.fmax.reduceat(marks, starts) > np.fmin.reduceat(marks, starts)).any():
        request.warn("The score changes within an episode, so its last value counts.")
    if missing := np.count_nonzero(np.isnan(chosen)):
        request.warn(f"{missing:,} of its {len(stops):,} episodes have no score.")
    return [None if np.isnan(mark) else float(mark) for mark in chosen]


def _last(marks: Array, stops: Array) -> Array:
    """Returns each episode's last mark that is not NaN, or NaN."""
    rows = np.maximum.reduceat(np.where(np.isnan(marks), -1, np.arange(len(marks))), np.append(0, stops[:-1]))
    return np.where(rows < 0, np.nan, marks[rows])
