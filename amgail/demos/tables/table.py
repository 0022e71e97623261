"""A file's columns as checked arrays, by their role."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from amgail.demos import columns as checked
from amgail.demos.limits import check_size
from amgail.demos.tables.names import FLAGS, VECTORS, Role
from amgail.demos.tables.plan import Column, Plan
from mgail.episode import End
from mgail.errors import InputError
from mgail.types import Array

_GROWTH = 1.1
_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0, "y": 1.0, "n": 0.0}
_OUTCOMES = dict.fromkeys(("success", "succeeded", "ok", "pass"), 1.0) | dict.fromkeys(("fail", "failed", "failure"), 0)


class Ids(Enum):
    """What the rows that share an id are known to be."""

    LOGGED = auto()  # one or more episodes of a log, which may itself have been cut off
    FILES = auto()  # one or more episodes of a finished file
    EPISODES = auto()  # exactly one episode, whatever flags are raised within it


@dataclass(frozen=True)
class Table:
    """N steps.

    Attributes:
        columns: Vectors are float32 [N, size], flags bool [N], ids text [N], and the others floats [N].
            Observations, qpos and qvel may have one more row for each episode, or for the last.
        unflagged: How an id's rows end when no flag is raised, if the format defines that.
    """

    columns: dict[Role, Array]
    observation_names: tuple[str, ...] | None = None
    action_names: tuple[str, ...] | None = None
    ids: Ids = Ids.LOGGED
    unflagged: End | None = None

    @property
    def steps(self) -> int:
        return len(self.columns[Role.ACTIONS])

    def with_ids(self, names: Sequence[object], lengths: ArrayLike, ids: Ids) -> Table:
        """Gives consecutive runs of rows an id each."""
        labels = np.repeat(np.array([str(name) for name in names], object), np.asarray(lengths, np.int64))
        return dataclasses.replace(self, columns=self.columns | {Role.EPISODE: labels}, ids=ids)

    def as_episode(self, name: object) -> Table:
        """Marks all rows as one episode, and checks now what could not be told once it is joined to others."""
        checked.table("observations", self.columns[Role.OBSERVATIONS], self.steps, self.steps + 1)
        return self.with_ids([name], [self.steps], Ids.EPISODES)


def gather(plan: Plan, read: Callable[[str], Any]) -> Table:
    """Reads the planned columns. `read` returns whatever NumPy can make an array of."""
    found: dict[Role, Array] = {}
    names = {}
    for role in VECTORS:
        if role in plan.columns:
            found[role], names[role] = _vectors(plan.columns[role], read)
    steps = len(found[Role.ACTIONS])
    table = Table(found, names[Role.OBSERVATIONS], names[Role.ACTIONS])
    own = {role: [each.name for each in columns] for role, columns in plan.columns.items() if role not in VECTORS}
    for role in own.keys() & set(FLAGS):
        found[role] = np.any([_flags(name, read(name), steps) for name in own[role]], axis=0)
    for name in own.get(Role.REWARDS, ()):
        found[Role.REWARDS] = checked.column(name, read(name), steps)
    for name in own.get(Role.CLOCK, ()):
        found[Role.CLOCK] = _clock(read(name), steps)
    ids = {name: np.asarray(read(name)) for name in own.get(Role.EPISODE, ())}
    index = next((role for role in (Role.STOPS, Role.LENGTHS) if role in own), None)
    if ids and (index is None or any(values.size == steps for values in ids.values())):
        found[Role.EPISODE] = _labels(ids, steps)
    elif index is not None:
        table = _with_index(table, index, own[index][0], np.asarray(read(own[index][0])).ravel(), ids)
    for role in own.keys() & {Role.SUCCESS, Role.SCORE}:
        table.columns[role] = _marks(own[role][0], read(own[role][0]), table)
    return table


def concatenate(tables: Iterable[Table]) -> Table:
    """Joins tables that have the same columns. The arrays grow in place, so only one of the tables is held at once."""
    parts = iter(tables)
    if (first := next(parts, None)) is None:
        raise InputError("it holds no steps; expected at least one episode")
    if (second := next(parts, None)) is None:
        return first
    joined = {role: np.empty((0, *values.shape[1:]), values.dtype) for role, values in first.columns.items()}
    filled = dict.fromkeys(joined, 0)
    expected = layout(first)
    for table in chain([first, second], parts):
        if layout(table) != expected:
            raise InputError(f"it has both {expected} and {layout(table)}; expected the same in each episode")
        for role, values in table.columns.items():
            start, stop = filled[role], filled[role] + len(values)
            if stop > len(joined[role]):
                check_size(role, (stop, *values.shape[1:]))
                joined[role].resize((int(stop * _GROWTH), *values.shape[1:]), refcheck=False)
            joined[role][start:stop] = values
            filled[role] = stop
    return dataclasses.replace(first, columns={role: values[: filled[role]] for role, values in joined.items()})


def layout(table: Table) -> str:
    """Describes the columns, for comparing and for messages."""
    sizes = {role: f" of size {values.shape[1]}" if values.ndim == 2 else "" for role, values in table.columns.items()}
    return f"({', '.join(f'{role}{sizes[role]}' for role in sorted(sizes))})"


def runs(values: Array) -> Array:
    """Returns the first row of each run of equal values."""
    return np.flatnonzero(np.append(True, values[1:] != values[:-1]))


def truth(text: str) -> float:
    """Reads a flag or a mark that is written as a word or a number. Empty text is NaN."""
    word = text.strip().lower()
    return _TRUTHS[word] if word in _TRUTHS else _OUTCOMES[word] if word in _OUTCOMES else float(word or "nan")


def _vectors(columns: Sequence[Column], read: Callable[[str], Any]) -> tuple[Array, tuple[str, ...]]:
    parts: list[Array] = []
    names: list[str] = []
    for name, part in columns:
        values = checked.table(name, read(name), *[len(first) for first in parts[:1]])
        width = values.shape[1]
        if part is not None and max(part.start + 1, part.stop or 0) > width:
            raise InputError(f"its {name} have {width} values in a row; expected enough for the part that was named")
        parts.append(values[:, part or slice(None)])
        names += [name] if width == 1 else [f"{name}[{index}]" for index in range(width)[part or slice(None)]]
    return parts[0] if len(parts) == 1 else np.hstack(parts), tuple(names)


def _flags(name: str, values: Any, steps: int) -> Array:
    """A single flag for a whole episode belongs to its last row."""
    is_single = isinstance(values, int) or getattr(values, "shape", None) == ()
    return checked.flags(name, np.append(np.zeros(steps - 1), values) if is_single else values, steps)


def _clock(values: Any, steps: int) -> Array:
    """Returns NaN unless there is a time for each step, since a file may keep anything under such a name."""
    try:
        ticks = np.asarray(values).ravel()
        ticks = (ticks.astype("datetime64[us]") if ticks.dtype.kind in "OUS" else ticks).astype(np.float64)
    except TypeError, ValueError:
        return np.full(steps, np.nan)
    return ticks if len(ticks) == steps else np.full(steps, np.nan)


def _labels(columns: dict[str, Array], steps: int) -> Array:
    """Joins the ids in several columns, such as a run and an episode, into one text for each row."""
    ids = [values.ravel() for values in columns.values() if values.size == steps]
    if not ids:
        raise InputError(f"its {next(iter(columns))} do not have {steps} rows; expected an id for each step")
    if any((values != values).any() or (values.dtype == object and None in values) for values in ids):
        raise InputError(f"its {next(iter(columns))} have an empty row; expected an episode's id for each step")
    heads = np.unique(np.concatenate([runs(values) for values in ids]))
    texts = ["/".join(map(_label, each)) for each in zip(*(values[heads].tolist() for values in ids), strict=True)]
    return np.repeat(np.array(texts, object), np.diff(heads, append=steps))


def _label(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _with_index(table: Table, role: Role, name: str, values: Array, ids: dict[str, Array]) -> Table:
    """Reads an array with an entry for each episode. Logs also use these names for columns with a row for each step."""
    if role == Role.STOPS and len(values) == table.steps and values.max() <= 1:
        table.columns[Role.DONES] = checked.flags(name, values, table.steps) | table.columns.get(Role.DONES, False)
        return table
    lengths = np.diff(values, prepend=0) if role == Role.STOPS else values
    if (lengths > 0).all() and lengths.sum() == table.steps:
        return table.with_ids(list(_labels(ids, len(lengths)) if ids else range(len(lengths))), lengths, Ids.EPISODES)
    if len(values) != table.steps:
        raise InputError(
            f"its {name} do not cut its {table.steps} steps into episodes; expected them to cover each once"
        )
    return table


def _marks(name: str, values: Any, table: Table) -> Array:
    """Returns a mark or NaN for each step, from one for each step, for each id or for the whole file."""
    try:
        marks = np.asarray(values).ravel()
        if marks.dtype.kind in "OUS":
            marks = np.array([truth("" if each is None else _label(each)) for each in marks.tolist()])
        marks = marks.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"its {name} are not numbers ({error})") from error
    if len(marks) == table.steps:
        return marks
    if Role.EPISODE in table.columns:
        firsts = runs(table.columns[Role.EPISODE])
    else:
        ends = [table.columns[role][:-1] for role in FLAGS[:3] if role in table.columns]
        firsts = np.append(0, np.flatnonzero(np.any(ends, axis=0)) + 1)
    if len(marks) != len(firsts):
        raise InputError(
            f"it has {len(marks)} {name}; expected {table.steps}, or one for each of {len(firsts)} episodes"
        )
    return np.repeat(marks, np.diff(firsts, append=table.steps))
