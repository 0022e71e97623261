"""imitation's folders: Arrow streams as Hugging Face's `datasets` saves them, with a row for each episode."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow

from amgail.demos.columns import require, table
from amgail.demos.contents import Contents
from amgail.demos.episodes import spans
from amgail.demos.formats import imitation
from amgail.demos.limits import check_size
from amgail.demos.request import Request
from mgail.errors import InputError
from mgail.types import Array

# `infos` is pickled, so it is not read.
_COLUMNS = ("obs", "acts", "rews")


def read(folder: Path, request: Request) -> Contents:
    return imitation.contents(_trajectories(folder))


def as_rows(name: str, values: pyarrow.Array) -> Array:
    """Returns [N, size] for N cells, each a value or nested lists of one size. A null number becomes NaN."""
    shape = [len(values), 1]
    while True:
        values = getattr(values, "storage", values)
        if not pyarrow.types.is_nested(values.type):
            break
        sizes = values.value_lengths().unique().to_pylist()
        if len(sizes) != 1 or sizes[0] is None:
            raise InputError(f"its {name} have rows of sizes {sizes}; expected one size")
        shape[1] *= sizes[0]
        values = values.flatten()
    check_size(name, shape)
    rows: Array = values.to_numpy(zero_copy_only=False).reshape(shape)
    return rows


def _trajectories(folder: Path) -> Iterator[imitation.Trajectory]:
    for shard in json.loads((folder / "state.json").read_bytes())["_data_files"]:
        # Mapped, so that a size can be checked before memory is taken.
        with pyarrow.memory_map(str(folder / shard["filename"])) as file:
            stream = pyarrow.ipc.open_stream(file)
            require(stream.schema.names, "obs", "acts")
            for batch in stream:
                columns: dict[str, list[Any]] = {
                    name: _tables(name, batch[name]) for name in _COLUMNS if name in stream.schema.names
                }
                if "terminal" in stream.schema.names:
                    columns["terminal"] = batch["terminal"].to_pylist()
                for row in zip(*columns.values(), strict=True):
                    yield imitation.Trajectory(**dict(zip(columns, row, strict=True)))


def _tables(name: str, episodes: pyarrow.Array) -> list[Array]:
    """Returns float32 [T, size] for each episode's nested lists."""
    # Arrow follows a damaged offset without looking.
    episodes.validate(full=True)
    rows = as_rows(name, episodes.flatten())
    # The episodes must outlive the mapped file.
    numbers = table(name, rows.copy() if rows.dtype == "float32" else rows)
    return [numbers[start:stop] for start, stop in spans(episodes.value_lengths().to_numpy().cumsum())]
