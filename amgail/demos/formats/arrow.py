"""imitation's folders: Arrow streams as Hugging Face's `datasets` saves them, with a row for each episode."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow

from amgail.demos.columns import column, require
from amgail.demos.episodes import build_each, spans
from amgail.demos.limits import check_size
from mgail.episode import Episode
from mgail.errors import InputError
from mgail.types import Array

# `infos` is pickled, and `terminal` is set on time-outs too, so neither is read.
_COLUMNS = ("obs", "acts", "rews")


def read(folder: Path) -> list[Episode]:
    return build_each(_episode, _rows(folder))


def _episode(row: tuple[Array, ...]) -> Episode:
    observations, actions, *rewards = row
    return Episode(observations, actions, column("rewards", rewards[0], len(actions)) if rewards else None)


def _rows(folder: Path) -> Iterator[tuple[Array, ...]]:
    for shard in json.loads((folder / "state.json").read_bytes())["_data_files"]:
        # Mapped, so that a size can be checked before memory is taken.
        with pyarrow.memory_map(str(folder / shard["filename"])) as file:
            stream = pyarrow.ipc.open_stream(file)
            require(stream.schema.names, "obs", "acts")
            names = [name for name in _COLUMNS if name in stream.schema.names]
            for batch in stream:
                yield from zip(*(_tables(name, batch[name]) for name in names), strict=True)


def _tables(name: str, episodes: pyarrow.Array) -> list[Array]:
    """Returns float32 [T, size] for each episode's nested lists."""
    # Arrow follows a damaged offset without looking.
    episodes.validate(full=True)
    values = episodes.flatten()
    check_size(name, [len(values)])
    shape = [len(values), 1]
    while pyarrow.types.is_nested(values.type):
        sizes = values.value_lengths().unique().to_pylist()
        if len(sizes) != 1:
            raise InputError(f"its {name} have rows of sizes {sizes}; expected one size")
        shape[1] *= sizes[0]
        values = values.flatten()
    check_size(name, shape)
    with np.errstate(over="ignore"):
        numbers = values.to_numpy(zero_copy_only=False).astype(np.float32).reshape(shape)
    return [numbers[start:stop] for start, stop in spans(episodes.value_lengths().to_numpy().cumsum())]
