"""Cutting a table into episodes."""

import numpy as np

from amgail.demos import columns as checked
from amgail.demos.contents import Contents
from amgail.demos.episodes import build_each, spans
from amgail.demos.request import Request
from amgail.demos.tables import marks
from amgail.demos.tables.ends import Ends
from amgail.demos.tables.names import Role
from amgail.demos.tables.order import arrange
from amgail.demos.tables.table import Table
from amgail.demos.time_limits import without_false_timeouts
from mgail.episode import End, Episode
from mgail.errors import InputError
from mgail.types import Array


def split(table: Table, request: Request) -> Contents:
    """The episodes share the table's memory, unless they need room for their last observations."""
    _check_outcomes(table)
    table, last_rows = arrange(table, request)
    columns, steps = table.columns, table.steps
    observations = columns[Role.OBSERVATIONS]
    if len(observations) < steps:
        checked.table("observations", observations, steps)
    ends = Ends(table, last_rows, request)
    stops = np.flatnonzero(ends.kinds) + 1
    checked.table("observations", observations, steps, steps + 1, steps + len(stops))
    poses = None
    if Role.QPOS in columns:
        poses = np.hstack([checked.table(role, columns[role], len(observations)) for role in (Role.QPOS, Role.QVEL)])

    has_outcome = np.full(len(stops), len(observations) == steps + len(stops))
    has_outcome[-1] = len(observations) > steps
    if Role.NEXT_OBSERVATIONS in columns:
        has_outcome = _true_outcomes(table, ends, stops, request)
        after = stops[has_outcome]
        observations = _insert(observations, after, columns[Role.NEXT_OBSERVATIONS][after - 1])
        poses = None if poses is None else _insert(poses, after, np.nan)

    def build(row: tuple[tuple[int, int], tuple[int, int], bool | None, float | None]) -> Episode:
        taken, observed, success, score = slice(*row[0]), slice(*row[1]), row[2], row[3]
        return Episode(
            observations=observations[observed],
            actions=columns[Role.ACTIONS][taken],
            rewards=columns[Role.REWARDS][taken] if Role.REWARDS in columns else None,
            end=End(ends.kinds.item(taken.stop - 1)),
            from_reset=ends.marked,
            poses=None if poses is None else poses[observed],
            success=success,
            score=score,
            name=columns[Role.EPISODE][taken.start] if Role.EPISODE in columns else None,
        )

    successes = marks.successes(columns.get(Role.SUCCESS), stops, request)
    scores = marks.scores(columns.get(Role.SCORE), stops, request)
    episodes = build_each(build, zip(spans(stops), spans(stops + has_outcome.cumsum()), successes, scores, strict=True))
    if Role.EPISODE_TERMINALS in columns:
        episodes = without_false_timeouts(episodes)
    return Contents(episodes, table.observation_names, table.action_names)


def _check_outcomes(table: Table) -> None:
    observations, following = table.columns[Role.OBSERVATIONS], table.columns.get(Role.NEXT_OBSERVATIONS)
    if len(observations) != table.steps:
        table.columns.pop(Role.NEXT_OBSERVATIONS, None)
    elif following is not None and following.shape != observations.shape:
        raise InputError(f"its next_observations have shape {following.shape}; expected {observations.shape}")


def _true_outcomes(table: Table, ends: Ends, stops: Array, request: Request) -> Array:
    """Returns whether each episode's last next observation is its own. Many loggers store the following reset."""
    last = stops[:-1] - 1
    moved = (table.columns[Role.NEXT_OBSERVATIONS][last] != table.columns[Role.OBSERVATIONS][last]).any(axis=1)
    borrowed = ~ends.breaks[last] & moved
    if borrowed.any():
        request.tell("An episode's last next observation is left out where it is the following episode's first.")
    # Nothing follows the last episode, so it is judged by those that ended as it did.
    alike = ends.kinds[last] == ends.kinds[-1]
    witnesses = borrowed[alike] if alike.any() or ends.kinds[-1] == End.CUT else borrowed
    return ~np.append(borrowed, len(witnesses) > 0 and witnesses.all())


def _insert(rows: Array, before: Array, values: Array | float) -> Array:
    """As `np.insert` along the first axis, for rising places, but without its temporary copies."""
    places = before + np.arange(len(before))
    result = np.empty((len(rows) + len(before), rows.shape[1]), rows.dtype)
    result[places] = values
    for shift, (start, stop) in enumerate(spans(np.append(before, len(rows)))):
        result[start + shift : stop + shift] = rows[start:stop]
    return result
