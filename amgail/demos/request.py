"""What the user said about how to read a source, and what the readers have to say in return."""

import logging
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

logger = logging.getLogger(__name__)

# Names or patterns, as a list or separated by commas.
type Patterns = str | Iterable[str] | None


@dataclass
class Request:
    """The choices for one source.

    Attributes:
        observation_space: The environment's, whose keys can name columns.
        honoured: The choices above that a reader has applied.
        notes: The level of each message for the log. A folder's files would otherwise all say the same.
        plans: What each set of column names was found to mean, since a folder's files repeat theirs.
    """

    observation_columns: tuple[str, ...] = ()
    action_columns: tuple[str, ...] = ()
    score_column: str = ""
    filter_key: str = ""
    observation_space: Any = None
    honoured: set[str] = field(default_factory=set)
    notes: dict[str, int] = field(default_factory=dict)
    plans: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def tell(self, message: str) -> None:
        self.notes[message] = logging.INFO

    def warn(self, message: str) -> None:
        self.notes[message] = logging.WARNING

    def unheeded(self) -> list[str]:
        """Returns the choices that were made but that no reader has applied."""
        choices = ("observation_columns", "action_columns", "score_column", "filter_key")
        return [name for name in choices if getattr(self, name) and name not in self.honoured]

    def take_notes(self) -> dict[str, int]:
        notes, self.notes = self.notes, {}
        return notes


def log_notes(source: str, notes: dict[str, int]) -> None:
    for message, level in notes.items():
        logger.log(level, "%s: %s", source, message)


def as_patterns(given: Patterns) -> tuple[str, ...]:
    listed = given.split(",") if isinstance(given, str) else given or ()
    return tuple(name for each in listed if (name := each.strip()))


def listing(names: Iterable[object], most: int = 30) -> str:
    """Joins names for a message."""
    texts = [str(name) for name in names]
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more
