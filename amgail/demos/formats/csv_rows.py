"""Plain CSV lines as columns. NumPy parses them; this finds the line and column when it cannot."""

import functools
import math
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import accumulate, islice, pairwise
from typing import Any

import numpy as np

from amgail.demos.formats.csv_header import Header
from amgail.demos.formats.csv_lines import Lines, PlainLines
from amgail.demos.tables.names import FLAGS, VECTORS, Role, first_places
from amgail.demos.tables.table import truth
from mgail.errors import InputError
from mgail.types import Array

_LINES_AT_ONCE, _CELLS_AT_ONCE = 10_000, 4_000_000
_LARGEST = float(np.finfo(np.float32).max)
_SUMMARY = re.compile(r"\W*(?:grand )?(total|sum|average|mean)s?:?\s*[,;|\t]", re.IGNORECASE)
_MARKS = (Role.SUCCESS, Role.SCORE)
_EXPECTED = {Role.EPISODE: "an episode's name or number", Role.SUCCESS: "0 or 1"} | dict.fromkeys(FLAGS, "0 or 1")


class RowParser:
    """Gives the planned columns by name, for a block of rows at a time."""

    def __init__(self, header: Header) -> None:
        self._header = header
        # Of a column's two roles, the first is the stricter.
        roles = reversed(header.plan.columns.items())
        places = first_places(header.names)
        self._roles = {places[column.name]: role for role, columns in roles for column in columns}
        self._labels: dict[str, int] = {}
        self._lines = PlainLines(header, [p for p, role in self._roles.items() if role in (*VECTORS, Role.REWARDS)])
        self._converters: dict[Role, Callable[[str], float]] = {
            Role.EPISODE: functools.cache(self._label),
            Role.CLOCK: _time,
            **dict.fromkeys(_MARKS, functools.lru_cache(truth)),
            **dict.fromkeys((*FLAGS, Role.STOPS), functools.cache(_flag)),
        }

    def blocks(self, lines: Lines, heading: str) -> Iterator[dict[str, Array]]:
        plain = self._lines.of(lines, heading)
        count = min(_LINES_AT_ONCE, 1 + _CELLS_AT_ONCE // len(self._header.names))
        while block := list(islice(plain, count)):
            if summary := _SUMMARY.match(block[-1][1]):
                raise InputError(f"line {block[-1][0]} holds the {summary[1]} of the rows; expected only steps")
            columns = self._parse([line for _, line in block], list(self._roles))
            if columns is None:
                raise next(self._faults(block))
            yield columns

    @functools.cached_property
    def _cells(self) -> list[range]:
        """Each column's cells in a plain line. They are known once the first row has been read."""
        return [range(*span) for span in pairwise(accumulate(self._lines.widths, initial=0))]

    def _parse(self, lines: list[str], places: list[int]) -> dict[str, Array] | None:
        """Returns None unless every cell is usable."""
        roles = {cell: self._roles[place] for place in places for cell in self._cells[place]}
        converters: dict[int | str, Any] = {
            cell: self._converters[role] for cell, role in roles.items() if role in self._converters
        }
        load = functools.partial(np.loadtxt, lines, comments=None, delimiter=self._header.delimiter, ndmin=2)
        try:
            numbers = load(converters=converters, usecols=list(roles))
        except ValueError:
            try:
                # A log may observe a switch as TRUE and FALSE.
                numbers = load(converters=dict.fromkeys(roles, truth) | converters, usecols=list(roles))
            except ValueError:
                return None
        columns = {}
        is_usable: Any = (np.abs(numbers) <= _LARGEST).all(axis=0).tolist()
        for place, stop in zip(places, accumulate(self._lines.widths[place] for place in places), strict=True):
            own = slice(stop - self._lines.widths[place], stop)
            role, values = self._roles[place], numbers[:, own]
            # A clock may hold anything, and a mark may be empty.
            if not (all(is_usable[own]) or role == Role.CLOCK or (role in _MARKS and not _is_too_large(values))):
                return None
            if role == Role.EPISODE:
                values = np.array(list(self._labels), object)[values.astype(np.int64)]
            columns[self._header.names[place]] = values
        return columns

    def _faults(self, block: list[tuple[int, str]]) -> Iterator[InputError]:
        # Halving finds the first bad line without parsing thousands one by one.
        while len(block) > 1:
            half = block[: len(block) // 2]
            is_bad = self._parse([line for _, line in half], list(self._roles)) is None
            block = half if is_bad else block[len(half) :]
        number, line = block[0]
        for place, role in sorted(self._roles.items()):
            if self._parse([line], [place]) is None:
                row = line.split(self._header.delimiter)
                cell = " ".join(row[index].strip() for index in self._cells[place])
                found = f"holds {cell!r}" if cell else "is empty"
                expected = _EXPECTED.get(role, "a finite number")
                yield InputError(f"line {number}, column {self._header.names[place]} {found}; expected {expected}")

    def _label(self, cell: str) -> float:
        # A column of whole numbers may have been saved as 7.0.
        label = re.sub(r"^(\d+)\.0+$", r"\1", cell.strip())
        return self._labels.setdefault(label, len(self._labels)) if label else math.nan


def _is_too_large(values: Array) -> bool:
    return bool((np.abs(values) > _LARGEST).any())


def _flag(cell: str) -> float:
    value = truth(cell)
    return value if value in (0, 1) else math.nan


def _time(cell: str) -> float:
    """Returns NaN for what is neither a number nor an ISO time."""
    try:
        return float(cell)
    except ValueError:
        try:
            moment = datetime.fromisoformat(cell.strip())
        except ValueError:
            return math.nan
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
