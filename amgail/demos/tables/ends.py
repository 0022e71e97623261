"""Where a table's episodes end, and how. Flags are believed unless the other columns show that they end nothing."""

from functools import cached_property

import numpy as np

from amgail.demos import continuity
from amgail.demos.episodes import last_fills_time_limit
from amgail.demos.request import Request
from amgail.demos.tables.names import Role
from amgail.demos.tables.table import Ids, Table
from mgail.episode import End
from mgail.types import Array

_FEW, _MOST = 0.25, 0.75


class Ends:
    """Attributes:
    kinds: int8 [N], the `End` of each row.
    breaks: bool [N], whether the next observation differs from the following row.
    marked: Whether anything marks an end. If not, the rows may start anywhere and hold any number of episodes.
    """

    def __init__(self, table: Table, last_rows: Array | None, request: Request) -> None:
        """`last_rows` flags the rows after which the id changes, if there are ids."""
        self._table, self._columns, self._request = table, table.columns, request
        self._none = np.zeros(table.steps, bool)
        if Role.STARTS in self._columns:
            before_starts = np.append(self._columns[Role.STARTS][1:], True)
            last_rows = before_starts if last_rows is None else last_rows | before_starts
        self._has_ids = last_rows is not None
        self._last = self._none if last_rows is None else last_rows
        self.breaks = self._none
        if Role.NEXT_OBSERVATIONS in self._columns:
            self.breaks = continuity.breaks(self._columns[Role.OBSERVATIONS], self._columns[Role.NEXT_OBSERVATIONS])

        self._terminated, self._truncated = self._flags()
        self.kinds = np.where(self._terminated, End.TERMINATED, self._truncated * End.TIME_LIMIT).astype(np.int8)
        if table.ids == Ids.EPISODES:
            self.kinds[~self._last] = End.NONE
        elif Role.EPISODE_TERMINALS not in self._columns:
            self._drop_idle_terminals(stuck=self._drop_repeats())
            self._drop_misplaced_timeouts()
        if self._has_ids:
            self._end_ids()
        if table.ids != Ids.EPISODES:
            self.kinds[self.breaks & (self.kinds == End.NONE)] = End.CUT
        self.marked = bool(self.kinds.any())
        self.kinds[-1] = self.kinds[-1] or End.CUT

    def _flags(self) -> tuple[Array, Array]:
        columns = self._columns
        truncated, done = columns.get(Role.TIMEOUTS, self._none), columns.get(Role.DONES, self._none)
        if Role.TERMINALS in columns or Role.MASKS in columns:
            terminated = columns[Role.TERMINALS] if Role.TERMINALS in columns else ~columns[Role.MASKS]
        else:
            terminated = done & ~truncated
        if Role.EPISODE_TERMINALS in columns:
            return terminated & columns[Role.EPISODE_TERMINALS], columns[Role.EPISODE_TERMINALS]
        return terminated, truncated | (done & ~terminated)

    @cached_property
    def _pace(self) -> continuity.Pace:
        return continuity.Pace.within(
            self._columns[Role.OBSERVATIONS], self._terminated | self._truncated | self._last | self.breaks
        )

    def _resets_after(self, rows: Array) -> Array:
        observations = self._columns[Role.OBSERVATIONS]
        if len(observations) > self._table.steps + 1:
            # Each episode brings its last observation, so the flags must be right.
            return np.ones(len(rows), bool)
        resets: Array = self.breaks[rows] | self._pace.jumps(observations[rows + 1] - observations[rows])
        return resets

    def _drop_repeats(self) -> bool:
        """A flag that stays on ends its episode once, at its last row. Returns whether there was one."""
        raised = self.kinds != End.NONE
        rows = np.flatnonzero(raised[:-1] & raised[1:] & ~self._last[:-1] & ~self.breaks[:-1])
        if not len(rows) or (self._resets_after(continuity.sample(rows)).mean() >= 0.5 and not self._has_ids):
            return False
        self.kinds[rows] = End.NONE
        self._request.tell("An end flag stays on for several rows. Each such episode ends at the last of them.")
        return True

    def _drop_idle_terminals(self, stuck: bool) -> None:
        """As in AntMaze, `terminals` may only say that the goal is reached, while the episode goes on."""
        bounds = self._last | self._truncated | self.breaks
        inner, outer = np.flatnonzero((self.kinds == End.TERMINATED)[:-1] & ~bounds[:-1]), np.flatnonzero(bounds[:-1])
        # With a fixed horizon, time-outs keep their rhythm whatever the terminals say.
        periods = np.diff(np.flatnonzero(self._truncated), prepend=-1)
        regular = len(periods) > 1 and np.ptp(periods) <= 1
        if not (self._has_ids or regular or stuck or self.breaks.any()):
            return
        if len(inner):
            if self._resets_after(continuity.sample(inner)).mean() > _FEW:
                return
            is_reward = np.array_equal(self._terminated, self._columns.get(Role.REWARDS, self._none) > 0)
            evident = len(outer) > 0 and self._resets_after(continuity.sample(outer)).mean() >= _MOST
            if not (evident or (stuck and (self._has_ids or regular)) or (regular and is_reward)):
                return
            self.kinds[inner] = End.NONE
            self._request.tell("Its episodes go on after `terminals` is set, so that flag is not read as an end.")
        if len(inner) or (stuck and regular):
            self.kinds[self._truncated & (self.kinds != End.NONE)] = End.TIME_LIMIT

    def _drop_misplaced_timeouts(self) -> None:
        """Where next observations show resets at all, a time-out that no reset follows ends nothing."""
        rows = np.flatnonzero((self.kinds == End.TIME_LIMIT)[:-1] & ~self._last[:-1])
        if not (len(rows) and self.breaks.any()):
            return
        # If no time-out shows a break, their next observations may be the resets themselves.
        confirmed = self.breaks[rows] if self.breaks[rows].any() else self._resets_after(rows)
        # An episode that ran to the limit may, by chance, have stopped where the next one starts.
        stops = np.flatnonzero(np.append(self.kinds[:-1].astype(bool) | self.breaks[:-1] | self._last[:-1], True))
        lengths = np.diff(stops, prepend=-1)
        full = lengths[np.searchsorted(stops, rows)] == lengths.max()
        if (full & confirmed).any() or full.all():
            confirmed = confirmed | full
        if len(misplaced := rows[~confirmed]):
            self.kinds[misplaced] = End.NONE
            self._request.tell(f"Its episodes go on after {len(misplaced):,} of its time-outs, so those are ignored.")

    def _end_ids(self) -> None:
        """Decides how an id's rows end where no flag says so."""
        stops = np.flatnonzero(self._last) + 1
        unflagged = self.kinds[stops - 1] == End.NONE
        can_terminate = bool(self._columns.keys() & {Role.TERMINALS, Role.MASKS, Role.DONES})
        can_time_out = Role.TIMEOUTS in self._columns or {Role.TERMINALS, Role.DONES} <= self._columns.keys()
        kind = self._table.unflagged or (End.TIME_LIMIT if can_terminate else End.TERMINATED)
        # Rows that stop while both flags are down were cut off, unless the flags are mere placeholders.
        if can_terminate and can_time_out and self.kinds.any() and self._table.ids != Ids.EPISODES:
            kind = End.CUT
        kinds = np.full(len(stops), kind)
        # An id whose flags divide it into episodes is a session, and what follows its last flag is unfinished.
        sessions = np.logical_or.reduceat(self.kinds != End.NONE, np.append(0, stops[:-1]))
        kinds[sessions] = End.CUT
        if self._table.ids == Ids.LOGGED and can_terminate != can_time_out and self._was_cut_off(stops, unflagged):
            kinds[-1] = End.CUT
        self.kinds[stops[unflagged] - 1] = kinds[unflagged]

    @staticmethod
    def _was_cut_off(stops: Array, unflagged: Array) -> bool:
        """Whether the log's last rows fall short of a time limit. If operators stop at will, there is none."""
        others = np.diff(stops, prepend=0)[:-1][unflagged[:-1]]
        return len(set(others.tolist())) <= 1 and not last_fills_time_limit(stops)
