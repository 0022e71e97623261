"""The lines below a CSV header as numbers. NumPy parses them; this finds the line and column when it cannot."""

import functools
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from amgail.demos.formats.csv_header import Header, cells
from amgail.demos.limits import check_size
from mgail.errors import InputError
from mgail.types import Array

_LINES_AT_ONCE = 10_000
_TRUTHS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0}
_EXPECTED = {"episode": "an episode's name or number", "terminals": "0 or 1", "timeouts": "0 or 1"}


class RowParser:
    """Gives a column for each of `header.places`. Episodes are numbered in order of first appearance."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._labels: dict[str, int] = {}
        self._meaning_at = {place: key for key, places in header.columns.items() for place in places}
        special: dict[str, Callable[[str], float]] = {"episode": self._label, "terminals": _flag, "timeouts": _flag}
        self._converters = {
            place: functools.cache(special[key]) for place, key in self._meaning_at.items() if key in special
        }
        self._numeric = [place for place in header.places if place not in self._converters]
        self._named = max(place for place, name in enumerate(header.names) if name) + 1
        # Each decimal mark seen so far, and where.
        self._marks: dict[str, str] = {}

    def parse(self, lines: Iterator[tuple[int, str]]) -> Array:
        plain = self._plain_lines(lines)
        blocks, rows = [], 0
        while block := list(islice(plain, _LINES_AT_ONCE)):
            rows += len(block)
            check_size("steps", [rows, len(self._meaning_at)])
            numbers = self._numbers([line for _, line in block], self._header.places)
            if numbers is None:
                raise next(self._faults(block))
            blocks.append(numbers)
        if not blocks:
            raise InputError("it has a header but no rows; expected a row for each step")
        return np.concatenate(blocks)

    def _plain_lines(self, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """Leaves out empty rows, and gives the others without quotes and with decimal points."""
        delimiter, separators = self._header.delimiter, len(self._header.names) - 1
        blank = f'{delimiter} \t\n"'
        for number, line in lines:
            if not line.strip(blank):
                continue
            comma = delimiter != "," and "," in line
            new_mark = (comma and "," not in self._marks) or ("." not in self._marks and "." in line)
            if new_mark or '"' in line or "−" in line or line.count(delimiter) != separators:
                yield number, self._tidy(number, line)
            else:
                yield number, line.replace(",", ".") if comma else line

    def _tidy(self, number: int, line: str) -> str:
        delimiter, names = self._header.delimiter, self._header.names
        row = cells(line, delimiter)
        if line.count('"') % 2 and row[-1].endswith("\n"):
            raise InputError(f"line {number} ends inside quotes; expected no line break in a cell")
        if len(row) < self._named or "".join(row[len(names) :]).strip():
            short = len(row) < self._named
            hint = "it is cut off, or is not a step" if short else "decimal commas need semicolons between cells"
            raise InputError(f"line {number} has {len(row)} cell(s); expected the header's {self._named} ({hint})")
        for mark in {".", ","} - self._marks.keys():
            if marked := [row[place] for place in self._numeric if mark in row[place]]:
                self._marks[mark] = f"{marked[0].strip()!r} in line {number}"
        if len(self._marks) > 1:
            raise InputError(
                f"it has both {' and '.join(self._marks.values())}; "
                "expected one decimal mark throughout, and no thousands separators"
            )
        return delimiter.join(cell.replace(",", ".").replace(delimiter, " ") for cell in row).replace("−", "-")

    def _numbers(self, lines: list[str], places: list[int]) -> Array | None:
        """Returns None unless every cell is usable."""
        delimiter = self._header.delimiter
        converters: dict[int | str, Any] = {
            place: self._converters[place] for place in self._converters.keys() & places
        }
        try:
            numbers: Array = np.loadtxt(
                lines, np.float32, comments=None, delimiter=delimiter, converters=converters, usecols=places, ndmin=2
            )
        except ValueError:
            return None
        return numbers if np.isfinite(numbers).all() else None

    def _faults(self, block: list[tuple[int, str]]) -> Iterator[InputError]:
        header = self._header
        for number, line in block:
            for place in header.places if self._numbers([line], header.places) is None else ():
                if self._numbers([line], [place]) is None:
                    cell = line.split(header.delimiter)[place].strip()
                    found = f"holds {cell!r}" if cell else "is empty"
                    expected = _EXPECTED.get(self._meaning_at[place], "a finite number")
                    yield InputError(f"line {number}, column {header.names[place]} {found}; expected {expected}")

    def _label(self, cell: str) -> float:
        return self._labels.setdefault(cell.strip(), len(self._labels)) if cell.strip() else np.nan


def _flag(cell: str) -> float:
    word = cell.strip().lower()
    value = _TRUTHS[word] if word in _TRUTHS else float(word)
    return value if value in (0, 1) else np.nan
