"""The lines below a CSV header in the plain form that NumPy parses: no quotes, decimal points, a number to a cell."""

import re
from collections.abc import Collection, Iterator

from amgail.demos.formats.csv_header import Header, cells
from mgail.errors import InputError

type Lines = Iterator[tuple[int, str]]

_LINES_IN_A_CELL = 1000
_MOST_SKELETONS = 10_000
# What Python, NumPy and PyTorch print around the numbers of a list.
_WRAPPING = re.compile(r"np\.\w+|array|tensor|(?:dtype|device)=[^,)]+")
_SPACES = str.maketrans("[](),;\n\t", " " * 8)
# A spreadsheet's (0.5) is a negative number, not a tuple.
_LIST = re.compile(r"\s*(?:\[|(?:array|tensor)\(|\([^,]*,[ )])")
_NO_DIGITS = str.maketrans("", "", "0123456789.-+e")
_NO_BRACKETS = str.maketrans("", "", '"[]')


class PlainLines:
    """Attributes:
    widths: How many cells each column becomes. A column of lists is spread out as its first row is.
    """

    def __init__(self, header: Header, numeric: Collection[int]) -> None:
        """`numeric` are the places of the columns that must hold numbers."""
        self._header, self._numeric = header, numeric
        self._named = max(place for place, name in enumerate(header.names) if name) + 1
        self.widths = [1] * len(header.names)
        self._lists: list[int] | None = None
        # What is left of a line with lists without its numbers, if dropping its brackets makes it plain.
        self._skeletons: set[str] = set()
        # Each decimal mark seen so far, and where.
        self._marks: dict[str, str] = {}

    def of(self, lines: Lines, heading: str) -> Lines:
        """Leaves out empty rows, and the header's line, `heading`, where joined files repeat it."""
        delimiter, separators = self._header.delimiter, len(self._header.names) - 1
        blank, marks = f'{delimiter} \t\n"', self._marks
        for number, line in lines:
            if not line.strip(blank) or line == heading:
                continue
            if self._skeletons and line.translate(_NO_DIGITS) in self._skeletons:
                yield number, line.translate(_NO_BRACKETS)
                continue
            comma = delimiter != "," and "," in line
            new_mark = (comma and "," not in marks) or ("." not in marks and "." in line)
            quotes = line.count('"') if '"' in line else 0
            if new_mark or self._lists != [] or quotes % 2 or "−" in line or line.count(delimiter) != separators:
                plain = self._tidy(number, self._cells(number, line, lines))
                if self._lists and len(self._skeletons) < _MOST_SKELETONS and _is_plain_without_brackets(line, plain):
                    self._skeletons.add(line.translate(_NO_DIGITS))
                yield number, plain
            else:
                plain = line.replace('"', "") if quotes else line
                yield number, plain.replace(",", ".") if comma else plain

    def _cells(self, number: int, line: str, lines: Lines) -> list[str]:
        """Takes further lines while a quoted cell is open, as when NumPy wraps a long array."""
        for _ in range(_LINES_IN_A_CELL):
            row = cells(line, self._header.delimiter)
            if not (line.count('"') % 2 and row[-1].endswith("\n")):
                return row
            line += next(lines, (0, ""))[1]
        raise InputError(f"line {number} opens a quote that is never closed")

    def _tidy(self, number: int, row: list[str]) -> str:
        delimiter, names = self._header.delimiter, self._header.names
        if len(row) < self._named or "".join(row[len(names) :]).strip():
            hint = "decimal commas need semicolons between cells"
            if len(row) < self._named:
                hint = "it is cut off, or is not a step"
            elif any(map(_LIST.match, row)):
                hint = "a list needs quotes around it"
            raise InputError(f"line {number} has {len(row)} cell(s); expected the header's {self._named} ({hint})")
        if self._lists is None:
            self._lists = [place for place in sorted(self._numeric) if _LIST.match(row[place])]
            for place in self._lists:
                self.widths[place] = max(1, len(_items(row[place])))
        if len(self._marks) < 2:
            self._check_marks(number, row)
        plain = [cell.replace(",", ".").replace(delimiter, " ").replace("\n", " ") for cell in row]
        for place in self._lists:
            items = _items(row[place])
            if len(items) != self.widths[place]:
                raise InputError(
                    f"line {number}, column {names[place]} lists {len(items)} value(s); "
                    f"expected {self.widths[place]}, as in the first row"
                )
            plain[place] = delimiter.join(items)
        return delimiter.join(plain).replace("−", "-")

    def _check_marks(self, number: int, row: list[str]) -> None:
        lists = set(self._lists or ())
        for mark in {".", ","} - self._marks.keys():
            marked = [row[place] for place in self._numeric if mark in row[place] and place not in lists]
            if marked:
                self._marks[mark] = f"{marked[0].strip()!r} in line {number}"
        if len(self._marks) > 1:
            raise InputError(
                f"it has both {' and '.join(self._marks.values())}; "
                "expected one decimal mark throughout, and no thousands separators"
            )


def _is_plain_without_brackets(line: str, plain: str) -> bool:
    return line.translate(_NO_BRACKETS).replace(" ", "").strip() == plain.replace(" ", "")


def _items(cell: str) -> list[str]:
    return (_WRAPPING.sub("", cell) if "(" in cell else cell).translate(_SPACES).split()
