"""Dataclass fields that carry their own help and range."""

import dataclasses
import math
import numbers
import operator
import typing
from collections.abc import Iterable, Sequence
from functools import cache
from types import UnionType
from typing import Any

from mgail.errors import InputError

_BOUNDS = {"at_least": operator.ge, "above": operator.gt, "at_most": operator.le, "below": operator.lt}
_KINDS: dict[type, tuple[type, str]] = {
    int: (numbers.Integral, "a whole number"),
    float: (numbers.Real, "a finite number"),
    bool: (bool, "true or false"),
    str: (str, "text"),
}


def setting(default: Any, help: str, *, choices: Sequence[str] = (), **bounds: float) -> Any:
    """Declares a field. `bounds` are any of at_least, above, at_most and below."""
    return dataclasses.field(default=default, metadata={"help": help, "choices": choices, "bounds": bounds.items()})


class Kind(typing.NamedTuple):
    """What a field's annotation allows."""

    item: type
    optional: bool
    sequence: bool
    length: int | None = None


def _kind(hint: Any) -> Kind:
    """Reads the annotations `X`, `X | None`, `tuple[X, X]` and `tuple[X, ...]`."""
    arguments = typing.get_args(hint)
    sequence = typing.get_origin(hint) is tuple
    length = len(arguments) if sequence and ... not in arguments else None
    return Kind(arguments[0] if arguments else hint, isinstance(hint, UnionType), sequence, length)


class Setting(typing.NamedTuple):
    """A field of a `Checked` class."""

    name: str
    kind: Kind
    default: Any
    help: str = ""
    choices: Sequence[str] = ()
    bounds: Iterable[tuple[str, float]] = ()

    def checked(self, value: Any) -> Any:
        """Returns the value in plain Python types, or says what is wrong with it."""
        kind = self.kind
        if not kind.sequence:
            return None if value is None and kind.optional else self._checked_item(value)
        if not isinstance(value, list | tuple) or kind.length not in (None, len(value)):
            raise InputError(f"{self.name} must be a list of {kind.length or 'any number of'} values, not {value!r}.")
        return tuple(map(self._checked_item, value))

    def _checked_item(self, value: Any) -> Any:
        item = self.kind.item
        accepted, description = _KINDS[item]
        wrong_kind = not isinstance(value, accepted) or isinstance(value, bool) != (item is bool)
        if wrong_kind or (item is float and not math.isfinite(value)):
            raise InputError(f"{self.name} must be {description}, not {value!r}.")
        if self.choices and value not in self.choices:
            raise InputError(f"{self.name} must be one of {', '.join(self.choices)}, not {value!r}.")
        for relation, bound in self.bounds:
            if not _BOUNDS[relation](value, bound):
                raise InputError(f"{self.name} must be {relation.replace('_', ' ')} {bound}, not {value}.")
        return item(value)


def settings_of(group: type) -> dict[str, Setting]:
    """Returns the fields of a `Checked` class that were declared with `setting`."""
    return _settings_of(group)  # mypy takes a frozen dataclass's class for unhashable, but not a plain `type`


@cache
def _settings_of(group: type) -> dict[str, Setting]:
    hints = typing.get_type_hints(group)
    return {
        field.name: Setting(field.name, _kind(hints[field.name]), field.default, **field.metadata)
        for field in dataclasses.fields(group)
        if field.metadata
    }


@dataclasses.dataclass(frozen=True, kw_only=True)
class Checked:
    """Checks every field's type and range when built, and stores plain Python values."""

    def __post_init__(self) -> None:
        for name, each in settings_of(type(self)).items():
            object.__setattr__(self, name, each.checked(getattr(self, name)))
