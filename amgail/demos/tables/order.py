"""Putting a log's rows in the order in which they happened, and finding where one id's rows stop."""

import dataclasses

import numpy as np

from amgail.demos.request import Request
from amgail.demos.tables.names import FLAGS, Role, natural
from amgail.demos.tables.table import Table, runs
from mgail.errors import InputError
from mgail.types import Array

# In ticks, the clock's usual advance in one step.
_NEAR_START = 0.75
_LONGEST_HICCUP = 10


def arrange(table: Table, request: Request) -> tuple[Table, Array | None]:
    """Returns the rows in order, and bool [N] for each last row of an id or before the clock restarts, if any."""
    clock = table.columns.get(Role.CLOCK)
    if clock is not None and not np.isfinite(clock).all():
        request.warn("Its step or time column is not a number or an ISO time in every row, so rows keep their order.")
        clock = None
    aligned = all(len(values) == table.steps for values in table.columns.values())
    if clock is None or not aligned or clock.min() == clock.max():
        _check_together(table)
        return table, _last_rows(table)

    advance = np.diff(clock)[~_id_changes(table)]
    if np.count_nonzero(advance < 0) > np.count_nonzero(advance > 0) and _in_order(_reversed(table)):
        request.tell("Its rows run from the newest to the oldest, so they are read backward.")
        table = _reversed(table)
    elif not _in_order(table):
        request.tell("Its rows are out of order, so they are sorted by their step or time.")
        table = _sorted(table)
    restarts, last = np.append(_restarts(table), False), _last_rows(table)
    _warn_of_gaps(table, request)
    if not (restarts & ~_flagged(table)).any():
        return table, last
    restarts[-1] = True
    return table, restarts if last is None else last | restarts


def _id_changes(table: Table) -> Array:
    ids = table.columns.get(Role.EPISODE)
    return np.zeros(table.steps - 1, bool) if ids is None else np.asarray(ids[1:] != ids[:-1])


def _last_rows(table: Table) -> Array | None:
    return np.append(_id_changes(table), True) if Role.EPISODE in table.columns else None


def _flagged(table: Table) -> Array:
    ends = np.zeros(table.steps, bool)
    for role in table.columns.keys() & set(FLAGS):
        flags = table.columns[role]
        ends |= np.roll(flags, -1) if role == Role.STARTS else ~flags if role == Role.MASKS else flags
    return ends


def _id_numbers(table: Table) -> Array:
    """Returns each row's id as its rank among the ids."""
    ids = table.columns.get(Role.EPISODE)
    if ids is None:
        return np.zeros(table.steps, np.int64)
    heads = runs(ids)
    ranks = {name: rank for rank, name in enumerate(sorted(set(ids[heads]), key=natural))}
    return np.repeat([ranks[name] for name in ids[heads]], np.diff(heads, append=len(ids)))


def _tick(table: Table) -> float:
    clock = table.columns[Role.CLOCK]
    advance = np.diff(clock)[~_id_changes(table)]
    if not (advance > 0).any():
        advance = np.diff(np.unique(clock))
    return float(np.median(advance[advance > 0]))


def _restarts(table: Table) -> Array:
    """Returns bool [N - 1]: whether the clock, within one id, goes back to where it starts."""
    clock = table.columns[Role.CLOCK]
    back = (np.diff(clock) < 0) & ~_id_changes(table)
    at_start = clock[1:] < clock.min() + _NEAR_START * _tick(table)
    # Episodes of one step repeat the start. A coarse clock would repeat other values too.
    ties = np.diff(clock) == 0
    if Role.EPISODE not in table.columns and (back & at_start).any() and not (ties & ~at_start).any():
        back |= ties
    restarts: Array = back & at_start
    return restarts


def _in_order(table: Table) -> bool:
    clock, changes, tick = table.columns[Role.CLOCK], _id_changes(table), _tick(table)
    back = (np.diff(clock) < 0) & ~changes
    firsts = np.flatnonzero(np.append(True, back | changes))
    lasts = np.append(firsts[1:], table.steps) - 1
    # The clock may go back after a flagged end, or to its start if the rows before began there too.
    from_start = clock[firsts] < clock.min() + _NEAR_START * tick
    excused = changes[lasts[:-1]] | _flagged(table)[lasts[:-1]] | (from_start[:-1] & from_start[1:])
    if not excused.all():
        return False
    if Role.EPISODE not in table.columns:
        return True
    # An id may return where logs were joined, but not to carry on where it stopped.
    ids = _id_numbers(table)[firsts]
    order = np.lexsort((clock[firsts], ids))
    earlier, later = order[:-1], order[1:]
    pause = clock[firsts[later]] - clock[lasts[earlier]]
    carries_on = (ids[earlier] == ids[later]) & (pause > 0) & (pause <= _LONGEST_HICCUP * tick)
    return not (carries_on & ~_flagged(table)[lasts[earlier]]).any()


def _take(table: Table, rows: Array | slice) -> Table:
    return dataclasses.replace(table, columns={role: values[rows] for role, values in table.columns.items()})


def _reversed(table: Table) -> Table:
    return _take(table, slice(None, None, -1))


def _sorted(table: Table) -> Table:
    clock, ids = table.columns[Role.CLOCK], _id_numbers(table)
    rows = np.lexsort((clock, ids))
    ties = np.flatnonzero((np.diff(clock[rows]) == 0) & (np.diff(ids[rows]) == 0))
    if len(ties):
        one, other = rows[ties[0]], rows[ties[0] + 1]
        raise InputError(
            f"its rows are out of order, and rows {one + 1} and {other + 1} of the data have the same step or time, "
            f"{clock[one]:.15g}; expected rows in order, or an episode column and each step once in an episode"
        )
    return _take(table, rows)


def _check_together(table: Table) -> None:
    """Without a clock, an id may return only if every episode is seen to end, as where logs were joined."""
    ids = table.columns.get(Role.EPISODE)
    if ids is None:
        return
    heads = runs(ids)
    if _flagged(table)[heads[1:] - 1].all():
        return
    seen: set[str] = set()
    for row in heads:
        if ids[row] in seen:
            raise InputError(
                f"row {row + 1} of the data returns to the earlier episode {ids[row]}; "
                "expected each episode's rows together under a name of its own, or a step or time column"
            )
        seen.add(ids[row])


def _warn_of_gaps(table: Table, request: Request) -> None:
    within = ~_id_changes(table) & ~_flagged(table)[:-1]
    advance, tick = np.diff(table.columns[Role.CLOCK]), _tick(table)
    # A count is exact, while a time jitters.
    counts = tick == 1 and not (advance % 1).any()
    gaps = np.flatnonzero(within & (advance > (1 if counts else _LONGEST_HICCUP) * tick))
    if len(gaps):
        request.warn(
            f"Its step or time skips ahead within an episode {len(gaps):,} time(s), first after row {gaps[0] + 1}. "
            "Rows may be missing there, or an episode may end unmarked."
        )
