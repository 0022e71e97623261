"""Dataclass fields that carry their own help and range."""

import dataclasses
import math
import numbers
import operator
import typing
from collections.abc import Sequence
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
    return dataclasses.field(default=default, metadata={"help": help, "choices": choices, "bounds": bounds})


class Kind(typing.NamedTuple):
    """What a field's annotation allows."""

    item: type
    optional: bool
    sequence: bool
    length: int | None = None


@cache
def kinds(settings_class: type) -> dict[str, Kind]:
    """Reads the annotations `X`, `X | None`, `tuple[X, X]` and `tuple[X, ...]`."""
    result = {}
    for name, hint in typing.get_type_hints(settings_class).items():
        arguments = typing.get_args(hint)
        sequence = typing.get_origin(hint) is tuple
        length = len(arguments) if sequence and ... not in arguments else None
        result[name] = Kind(arguments[0] if arguments else hint, isinstance(hint, UnionType), sequence, length)
    return result


@dataclasses.dataclass(frozen=True, kw_only=True)
class Checked:
    """Checks every field's type and range when built, and stores plain Python values."""

    def __post_init__(self) -> None:
        settings_class: type = type(self)
        for field in dataclasses.fields(self):
            value, kind = getattr(self, field.name), kinds(settings_class)[field.name]
            if kind.sequence:
                if not isinstance(value, list | tuple) or kind.length not in (None, len(value)):
                    raise InputError(
                        f"{field.name} must be a list of {kind.length or 'any number of'} values, not {value!r}."
                    )
                value = tuple(_checked(field, kind.item, item) for item in value)
            elif value is not None or not kind.optional:
                value = _checked(field, kind.item, value)
            object.__setattr__(self, field.name, value)


def _checked(field: dataclasses.Field[Any], kind: type, value: Any) -> Any:
    accepted, description = _KINDS[kind]
    wrong_kind = not isinstance(value, accepted) or isinstance(value, bool) != (kind is bool)
    if wrong_kind or (kind is float and not math.isfinite(value)):
        raise InputError(f"{field.name} must be {description}, not {value!r}.")
    choices = field.metadata["choices"]
    if choices and value not in choices:
        raise InputError(f"{field.name} must be one of {', '.join(choices)}, not {value!r}.")
    for relation, bound in field.metadata["bounds"].items():
        if not _BOUNDS[relation](value, bound):
            raise InputError(f"{field.name} must be {relation.replace('_', ' ')} {bound}, not {value}.")
    return kind(value)
