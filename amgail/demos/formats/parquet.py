"""Parquet with a row for each step. A cell may be a list, and a struct's fields are columns."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow
import pyarrow.parquet

from amgail.demos.formats.arrow import as_rows
from amgail.demos.limits import check_size
from amgail.demos.request import Request
from amgail.demos.tables.plan import Plan, make_plan
from amgail.demos.tables.table import Table, concatenate, gather

_ROWS_AT_ONCE = 20_000
_BUFFER_BYTES = 2**18


def read(path: Path, request: Request) -> Table:
    with _open(path) as file:
        names, images = _columns(file.schema_arrow)
        plan = make_plan(names, request, images)
        plan.report(request)
        return concatenate(_tables(file, plan))


def columns_of(path: Path) -> tuple[list[str], list[str]]:
    """Returns the names of all columns, and of those that hold encoded images."""
    return _columns(pyarrow.parquet.read_schema(path))


def tables(paths: Sequence[Path], plan: Plan) -> Iterator[Table]:
    for path in paths:
        with _open(path) as file:
            yield from _tables(file, plan)


def _open(path: Path) -> pyarrow.parquet.ParquetFile:
    return pyarrow.parquet.ParquetFile(path, pre_buffer=False, buffer_size=_BUFFER_BYTES)


def _columns(schema: pyarrow.Schema) -> tuple[list[str], list[str]]:
    structs = [each for each in schema if pyarrow.types.is_struct(each.type)]
    if not structs:
        return schema.names, []
    # Hugging Face keeps an image as a struct of its bytes and its path.
    images = [each.name for each in structs if "bytes" in each.type.names]
    return [*_flatten(schema.empty_table().drop_columns(images)).column_names, *images], images


def _tables(file: pyarrow.parquet.ParquetFile, plan: Plan) -> Iterator[Table]:
    check_size("steps", [file.metadata.num_rows])
    for batch in file.iter_batches(_ROWS_AT_ONCE, columns=plan.names, use_threads=False):
        yield _gather(plan, _flatten(pyarrow.Table.from_batches([batch])))


def _gather(plan: Plan, batch: pyarrow.Table) -> Table:
    return gather(plan, lambda name: as_rows(name, batch[name].chunk(0)))


def _flatten(table: pyarrow.Table) -> pyarrow.Table:
    while any(pyarrow.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table
