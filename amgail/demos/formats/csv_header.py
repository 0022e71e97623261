"""Finding a CSV file's header, which may lie below a title."""

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

from amgail.demos.request import Request
from amgail.demos.tables.plan import Plan, make_plan
from mgail.errors import InputError

LINES_TO_SEARCH = 100
_DELIMITERS = ",;\t|"
_NUMBER = re.compile(r"\s*[-+−\[(]*\d[\d.,eE+\- \])]*\s*")


class Header(NamedTuple):
    line: int  # counted from 0
    delimiter: str
    names: list[str]
    plan: Plan


def cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def find_header(lines: Sequence[str], request: Request) -> Header:
    """Returns the first line that names an observation and an action, or says what the likeliest header lacks."""
    refusal, most = None, 1
    for index, line in enumerate(lines):
        for delimiter in sorted((each for each in _DELIMITERS if each in line), key=line.count, reverse=True):
            # NumPy starts its header with a comment mark.
            names = [name.strip() for name in cells(line.removeprefix("#"), delimiter)]
            texts = sum(bool(name) and not _NUMBER.fullmatch(name) for name in names)
            try:
                if texts:
                    return Header(index, delimiter, names, make_plan(names, request))
            except InputError as error:
                if texts > max(most, len(names) / 2) and _heads_numbers(lines[index + 1 :], delimiter):
                    refusal, most = error, texts
    raise refusal or InputError(
        "it is not an npz file, HDF5, Parquet or a pickle, and has no CSV header; "
        "expected a line that names the columns, separated by commas, semicolons or tabs"
    )


def _heads_numbers(lines: Sequence[str], delimiter: str) -> bool:
    return any(_NUMBER.fullmatch(cell) for line in lines if delimiter in line for cell in cells(line, delimiter))
