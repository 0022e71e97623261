"""Cloning from demonstrations that are too large to copy."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import numpy as np

from amgail.algorithms.cloning.memory import Memory, Record
from mgail.episode import Episode
from mgail.types import Array

# Batches come faster from a copy, so smaller demonstrations get one.
MOST_COPIED_BYTES = 200_000_000


def cloning_memory(demos: Sequence[Episode]) -> Memory:
    """Returns a memory that gives the same batches either way, and that may not take further episodes."""
    size = sum(each.observations.nbytes + each.actions.nbytes for each in demos)
    return Memory(demos) if size <= MOST_COPIED_BYTES else BorrowedMemory(demos)


class BorrowedMemory(Memory):
    """Looks observations and actions up in the episodes' own arrays. It has no rewards."""

    def __init__(self, demos: Sequence[Episode]) -> None:
        super().__init__(demos)
        starts = np.array([record.start for record in self.records])
        self.observations = cast(Array, _Joined([each.observations for each in demos], starts))
        self.actions = cast(Array, _Joined([each.actions for each in demos], starts))

    def _store(self, episode: Episode, record: Record) -> None:
        """Zeros that are never written take no memory."""


class _Joined:
    """Tables that are indexed by row as if each began at its start in one array. A table's last row fills any gap."""

    def __init__(self, tables: Sequence[Array], starts: Array) -> None:
        self._tables, self._starts = tables, starts
        self._last_rows = np.array([len(table) - 1 for table in tables])
        self.shape = (int(starts[-1]) + len(tables[-1]), tables[0].shape[1])

    def __getitem__(self, rows: Array) -> Array:
        order = rows.argsort(axis=None)
        rising = rows.ravel()[order]
        owners = self._starts.searchsorted(rising, "right") - 1
        within = np.minimum(rising - self._starts[owners], self._last_rows[owners])
        firsts = np.flatnonzero(np.diff(owners, prepend=-1)).tolist()
        found = np.empty((rows.size, self.shape[1]), np.float32)
        for first, stop in pairwise([*firsts, rows.size]):
            found[order[first:stop]] = self._tables[owners[first]][within[first:stop]]
        return found.reshape(*rows.shape, self.shape[1])

    def take(self, rows: Array, axis: int) -> Array:
        return self[rows]
