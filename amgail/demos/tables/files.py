"""Joining the tables of a folder's files, where the end of a file ends an episode."""

import dataclasses
from collections.abc import Iterator, Mapping

import numpy as np

from amgail.demos.request import listing
from amgail.demos.tables.names import Role
from amgail.demos.tables.table import Ids, Table, concatenate, layout, runs
from mgail.errors import InputError


def join_files(tables: Mapping[str, Table]) -> Table:
    """Keeps the files' own ids if they tell the episodes apart, and otherwise names episodes after their files."""
    first_ids = [table.columns[Role.EPISODE][0] for table in tables.values() if Role.EPISODE in table.columns]
    if len(set(first_ids)) < len(tables):
        tables = {name: _named(name, table) for name, table in tables.items()}
    joined = concatenate(_aligned(tables))
    return joined if joined.ids == Ids.EPISODES else dataclasses.replace(joined, ids=Ids.FILES)


def _named(name: str, table: Table) -> Table:
    ids = table.columns.get(Role.EPISODE)
    if ids is None or len(heads := runs(ids)) == 1:
        return table.with_ids([name], [table.steps], table.ids)
    return table.with_ids([f"{name}/{each}" for each in ids[heads]], np.diff(heads, append=len(ids)), table.ids)


def _aligned(tables: Mapping[str, Table]) -> Iterator[Table]:
    """Yields each table with its columns in the first one's order."""
    first_name, first = next(iter(tables.items()))
    for name, table in tables.items():
        # A clock is only a help, so some files may lack it.
        if Role.CLOCK not in table.columns or Role.CLOCK not in first.columns:
            for each in tables.values():
                each.columns.pop(Role.CLOCK, None)
        if layout(table) != layout(first):
            raise InputError(f"{name} has {layout(table)}; expected {layout(first)}, as in {first_name}")
    for name, table in tables.items():
        for roles, own, wanted in (
            ((Role.OBSERVATIONS, Role.NEXT_OBSERVATIONS), table.observation_names, first.observation_names),
            ((Role.ACTIONS,), table.action_names, first.action_names),
        ):
            if own and wanted and own != wanted:
                if set(own) != set(wanted):
                    raise InputError(f"{name} has {listing(own)}; expected {listing(wanted)}, as in {first_name}")
                for role in table.columns.keys() & set(roles):
                    table.columns[role] = table.columns[role][:, [own.index(each) for each in wanted]]
        yield table
