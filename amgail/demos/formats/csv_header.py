"""Finding a CSV file's header, and what each column means."""

import csv
import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from mgail.errors import InputError

logger = logging.getLogger(__name__)

_LINES_TO_SEARCH = 100
_DELIMITERS = ",;\t|"
# A name, perhaps a number, perhaps a unit: "obs_0", "Obs 0 (rad)", "# reward".
_NAME = re.compile(r"\W*([a-z][a-z_ ]*?)[\W_]*(\d*)\]?\s*(?:[(\[]\D.*[)\]])?")
_MEANINGS = {
    "observations": ("obs", "observation"),
    "actions": ("action",),
    "next_observations": ("nextobs", "nextobservation"),
    "qpos": ("qpos",),
    "qvel": ("qvel",),
    "rewards": ("reward",),
    "episode": ("episode", "episodeid"),
    "terminals": ("terminated", "terminal", "done"),
    "timeouts": ("truncated", "timeout"),
}
_NUMBERED = ("observations", "actions", "next_observations", "qpos", "qvel")
_BY_NAME = {name + plural: key for key, names in _MEANINGS.items() for name in names for plural in ("", "s")}


class Header(NamedTuple):
    delimiter: str
    names: list[str]
    columns: dict[str, list[int]]  # for each meaning, its places in a line, in order

    @property
    def places(self) -> list[int]:
        return [place for places in self.columns.values() for place in places]


def cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def find_header(lines: Iterator[tuple[int, str]]) -> Header:
    """Consumes numbered lines up to the first that names an observation and an action."""
    for _, line in islice(lines, _LINES_TO_SEARCH):
        for delimiter in _DELIMITERS if "action" in line.lower() else "":
            names = [name.strip() for name in cells(line, delimiter)]
            found = _meanings(names)
            if {"observations", "actions"} <= found.keys():
                header = Header(delimiter, names, {key: _in_order(names, key, found[key]) for key in found})
                if ignored := [name for place, name in enumerate(names) if name and place not in header.places]:
                    logger.info("Ignoring the CSV columns %s.", ", ".join(ignored))
                return header
    raise InputError(
        "it is not an npz file, HDF5 or a pickle, and has no CSV header; "
        "expected a line that names obs_0, … and action_0, …, separated by commas, semicolons or tabs"
    )


def _meanings(names: list[str]) -> dict[str, list[tuple[int, int]]]:
    """Returns the number and the place of each column, by meaning."""
    found = defaultdict(list)
    for place, name in enumerate(names):
        match = _NAME.fullmatch(name.lower())
        key = _BY_NAME.get(re.sub("[_ ]", "", match[1])) if match else None
        if match and key and (key in _NUMBERED or not match[2]):
            found[key].append((int(match[2] or 0), place))
    return found


def _in_order(names: list[str], key: str, columns: list[tuple[int, int]]) -> list[int]:
    columns = sorted(columns)
    for expected, (number, place) in enumerate(columns):
        if number < expected:
            twin = names[columns[expected - 1][1]]
            raise InputError(f"its columns {twin} and {names[place]} mean the same; expected only one of them")
        if number > expected:
            raise InputError(f"it has a column {names[place]} but no {_MEANINGS[key][0]}_{expected}; expected no gaps")
    return [place for _, place in columns]
