"""CSV with a header and a row for each step."""

import json
from itertools import chain, islice
from pathlib import Path

from amgail.demos.formats.csv_header import LINES_TO_SEARCH, find_header
from amgail.demos.formats.csv_rows import RowParser
from amgail.demos.request import Request
from amgail.demos.tables.names import Role
from amgail.demos.tables.table import Table, concatenate, gather
from mgail.errors import InputError


def read(path: Path, request: Request) -> Table:
    with path.open("rb") as raw:
        encoding = json.detect_encoding(raw.read(4))
    # Numbers are ASCII, so only a title, a name or a note in a local code page may be garbled.
    with path.open(encoding=encoding, errors="replace") as file:
        head = list(islice(file, LINES_TO_SEARCH))
        header = find_header(head, request)
        header.plan.report(request)
        header.plan.columns.pop(Role.LENGTHS, None)
        below = enumerate(chain(head[header.line + 1 :], file), start=header.line + 2)
        blocks = RowParser(header).blocks(below, heading=head[header.line])
        if (first := next(blocks, None)) is None:
            raise InputError("it has a header but no rows; expected a row for each step")
        return concatenate(gather(header.plan, block.__getitem__) for block in chain([first], blocks))
