"""The expert buffer: the episodes that are cloned, which the agent's better ones replace."""

import statistics
from collections.abc import Mapping

import numpy as np

from amgail.algorithms.cloning.examples import Pool
from amgail.algorithms.cloning.memory import Memory, Record
from amgail.algorithms.tuned.values import Rank
from amgail.demos import ranking
from mgail.types import Array

# An episode counts as an improvement if it beats this share of the cloning weight.
BAR_QUANTILE = 0.25


class ExpertBuffer:
    """Has room for as many ranked steps as the demonstrations have steps.

    A demonstration that cannot be compared with the agent's episodes has no rank, and is never replaced.

    Attributes:
        members: Their serial numbers.
        bar: The rank that an episode must beat to count as an improvement, if any member has a rank.
        ending_share: The share of members that terminate, or 0 if their ranks show that lasting longer is better.
    """

    saved = ("members", "promotions")

    def __init__(self, memory: Memory, ranks: Mapping[Record, Rank], least_room: int, uses_marks: bool) -> None:
        self.memory, self.ranks = memory, ranks
        demos = memory.records[: memory.demos]
        self.room = max(sum(record.length for record in demos), least_room)
        self.members = [record.serial for record in demos]
        self.promotions = 0
        marks = ranking.rank([memory.episode(record) for record in demos]) if uses_marks else None
        self._marks = {demos[index]: value for index, value in marks.values.items()} if marks else {}
        self.restored()
        # A user's own scores say most about the demonstrations, though they cannot rank the agent's episodes.
        by_score = marks and marks.measure == "score"
        self.first_pool = Pool(memory, demos, _weights(demos, self._marks)) if by_score else self.pool

    def restored(self) -> None:
        """Call also after ranks or rows have changed."""
        members = set(self.members)
        self._arrange([record for record in self.memory.records if record.serial in members])

    def _arrange(self, records: list[Record]) -> None:
        records.sort(key=lambda record: record.serial)
        self.members = [record.serial for record in records]
        self.ranked = sorted((each for each in records if each in self.ranks), key=self._place)
        self.unranked = [record for record in records if record not in self.ranks]
        weights = _weights(self.ranked, {record: self.ranks[record].total for record in self.ranked})
        both = np.concatenate([weights, _weights(self.unranked, self._marks)])
        self.pool = Pool(self.memory, self.ranked + self.unranked, both)
        self.ending_share = self._ending_share(records)
        self.ranked_pool, self.bar = None, None
        if self.ranked:
            self.ranked_pool = Pool(self.memory, self.ranked)
            shares = self.pool.cumulative[: len(self.ranked)]
            self.bar = self.ranks[self.ranked[shares.searchsorted(BAR_QUANTILE * shares[-1])]]

    def _place(self, record: Record) -> tuple[Rank, bool, int]:
        """Of equal ranks, a demonstration counts as the better, and otherwise the episode of the later policy."""
        return self.ranks[record], record.start < self.memory.demo_rows, record.serial

    def _ending_share(self, records: list[Record]) -> float:
        totals, lengths = [self.ranks[each].total for each in self.ranked], [each.length for each in self.ranked]
        if len(set(totals)) > 1 and len(set(lengths)) > 1 and np.corrcoef(totals, lengths)[0, 1] > 0.5:
            return 0.0
        return float(np.mean([record.terminated for record in records if record.whole] or [False]))

    def is_passed_by(self, episode: Record) -> bool:
        return self.bar is not None and self.ranks[episode] > self.bar

    def no_better(self, episodes: list[Record], than: list[Record]) -> list[bool]:
        """Says of each episode whether nothing shows it to be better than the median of the others."""
        usual = statistics.median_low([self.ranks[each] for each in than if each in self.ranks] or [Rank(0, 0)])
        return [self.ranks.get(episode, usual) <= usual for episode in episodes]

    def promote(self, episodes: list[Record]) -> None:
        """Each replaces the worst members, unless that would cost one that it does not beat."""
        ranked, promotions = list(self.ranked), self.promotions
        for episode in episodes:
            place, lost = self._place(episode), 0
            if ranked and place < self._place(ranked[0]):
                continue
            free = max(self.room, episode.length) - sum(record.length for record in ranked)
            while free < episode.length and lost < len(ranked) and self._place(ranked[lost]) < place:
                free += ranked[lost].length
                lost += 1
            if free >= episode.length:
                ranked = sorted([*ranked[lost:], episode], key=self._place)
                self.promotions += 1
        if self.promotions > promotions:
            self._arrange(ranked + self.unranked)


def _weights(records: list[Record], values: Mapping[Record, float]) -> Array:
    """One deviation more makes a step e times as likely. The mean over the steps is 1, and so is an unknown's."""
    weights = np.ones(len(records))
    known = [index for index, record in enumerate(records) if record in values]
    if known:
        worth = np.array([values[records[index]] for index in known])
        raw = np.exp((worth - worth.max()) / (worth.std() or 1))
        weights[known] = raw / np.average(raw, weights=[records[index].active for index in known])
    return weights
