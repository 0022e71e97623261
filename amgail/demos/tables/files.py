"""Joining the tables of a folder's files, where the end of a file ends an episode."""

from collections.abc import Iterable, Iterator

import numpy as np

from amgail.demos.request import listing
from amgail.demos.tables.names import Role, first_places
from amgail.demos.tables.table import Ids, Table, concatenate, layout, runs
from mgail.errors import InputError
from mgail.types import Array


def join_files(tables: Iterable[tuple[str, Table]]) -> Table:
    """Keeps the files' own ids if they tell the episodes apart, and otherwise names episodes after their files."""
    own_ids: list[Array | None] = []
    labels: list[str] = []
    lengths: list[int] = []

    def noted(name: str, table: Table) -> Table:
        ids = table.columns.pop(Role.EPISODE, None)
        heads = np.zeros(1, int) if ids is None else runs(ids)
        own_ids.append(None if ids is None else ids[heads])
        labels.extend([name] if ids is None or len(heads) == 1 else [f"{name}/{each}" for each in ids[heads]])
        lengths.extend(np.diff(heads, append=table.steps))
        # A clock is only a help, so some files may lack it.
        table.columns.setdefault(Role.CLOCK, np.zeros(table.steps))
        return table

    joined = concatenate(_aligned((name, noted(name, table)) for name, table in tables))
    known = [ids for ids in own_ids if ids is not None]
    if len({ids[0] for ids in known}) == len(own_ids):
        own = np.concatenate(known).tolist()
        # A log's episode may go on in the next file, but two groups of one name are two episodes.
        if joined.ids != Ids.EPISODES or len(set(own)) == len(own):
            labels = own
    return joined.with_ids(labels, lengths, Ids.EPISODES if joined.ids == Ids.EPISODES else Ids.FILES)


def _aligned(tables: Iterator[tuple[str, Table]]) -> Iterator[Table]:
    """Yields each table with its columns in the first one's order."""
    first_name, first = next(tables)
    yield first
    for name, table in tables:
        if layout(table) != layout(first):
            raise InputError(f"{name} has {layout(table)}; expected {layout(first)}, as in {first_name}")
        for roles, own, wanted in (
            ((Role.OBSERVATIONS, Role.NEXT_OBSERVATIONS), table.observation_names, first.observation_names),
            ((Role.ACTIONS,), table.action_names, first.action_names),
        ):
            if own and wanted and own != wanted:
                if set(own) != set(wanted):
                    raise InputError(f"{name} has {listing(own)}; expected {listing(wanted)}, as in {first_name}")
                places = first_places(own)
                for role in table.columns.keys() & set(roles):
                    table.columns[role] = table.columns[role][:, [places[each] for each in wanted]]
        yield table
