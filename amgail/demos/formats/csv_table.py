"""CSV with a header and a row for each step."""

import json
from pathlib import Path

import numpy as np

from amgail.demos.episodes import last_fills_time_limit, spans, split
from amgail.demos.formats.csv_header import find_header
from amgail.demos.formats.csv_rows import RowParser
from mgail.episode import Episode
from mgail.errors import InputError
from mgail.types import Array


def read(path: Path) -> list[Episode]:
    with path.open("rb") as raw:
        encoding = json.detect_encoding(raw.read(4))
    # Names and numbers are ASCII, so a title or a note in a local code page may be garbled.
    with path.open(encoding=encoding, errors="replace") as file:
        lines = enumerate(file, start=1)
        header = find_header(lines)
        numbers = RowParser(header).parse(lines)
    widths = np.cumsum([len(places) for places in header.columns.values()])
    tables = {key: numbers[:, start:stop] for key, (start, stop) in zip(header.columns, spans(widths), strict=True)}
    if "episode" in tables:
        _mark_ends(tables.pop("episode")[:, 0], tables)
    return split(**tables)


def _mark_ends(labels: Array, tables: dict[str, Array]) -> None:
    """Adds flags where the episode changes without one. It ended in the way that the file has no column for."""
    flags = [tables[name][:, 0] == 1 for name in ("terminals", "timeouts") if name in tables]
    last = np.append(labels[1:] != labels[:-1], True)
    unflagged = last & ~np.any(flags, axis=0)
    # Labels may repeat where files were joined, but then every episode must be seen to end.
    repeats = np.flatnonzero(last[:-1] & (labels[1:] <= np.maximum.accumulate(labels)[:-1]))
    if len(repeats) and unflagged[:-1].any():
        raise InputError(
            f"row {repeats[0] + 2} below the header returns to an earlier episode; "
            "expected each episode's rows together, under a name of its own"
        )
    tables["cuts"] = unflagged.copy()
    if len(flags) == 1 and not last_fills_time_limit(np.flatnonzero(last) + 1):
        unflagged[-1] = False
    if len(flags) < 2:
        tables["timeouts" if "terminals" in tables else "terminals"] = unflagged
