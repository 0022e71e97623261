"""Reading lists of values, and the settings in `--also` and `--when`."""

import re
from typing import Any

from amgail.settings import FIELDS, from_text, suggestion
from mgail.errors import InputError

# Each setting, and the values to try.
Axes = dict[str, list[Any]]

MAX_RUNS = 100_000
_QUOTED_OR_CHARACTER = re.compile(r'"(?:\\.|[^"\\])*"|.', re.DOTALL)


def parse_values(name: str, text: str) -> list[Any]:
    """Reads `a,b`, the range `0..4`, and lists in brackets: `[200,100],[64,64]`."""
    if name not in FIELDS:
        # It may belong to a user's algorithm. `resolve` reads it, or refuses it.
        return [word.strip().removeprefix("[").removesuffix("]") for word in _split(text, ",")]
    kind = FIELDS[name].kind
    if (kind.length and "[" not in text) or (name.endswith("_columns") and not text.startswith("[")):
        return [from_text(name, text)]  # one pair or one list of columns, as `train` takes it
    values: list[Any] = []
    for word in (piece.strip() for piece in _split(text, ",")):
        span = re.fullmatch(r"(\d+)\.\.(\d+)", word)
        if span and kind.item is int:
            first, last = map(int, span.groups())
            if not 0 <= last - first < MAX_RUNS:
                raise InputError(f"{name}={word} must count upward, over at most {MAX_RUNS:,} values.")
            values += range(first, last + 1)
        else:
            bracketed = kind.sequence and word.startswith("[") and word.endswith("]")
            values.append(from_text(name, word[1:-1] if bracketed else word))
    return values


def parse_axes(text: str) -> Axes:
    """Reads `name=values name=values`."""
    return _axes(_words(text), text)


def parse_condition(text: str) -> Axes:
    """As `parse_axes`, for settings that every run has a value for. A misspelt one would silently match nothing."""
    axes = parse_axes(text)
    for name in axes.keys() - FIELDS.keys():
        raise InputError(f"There is no setting {name}.{suggestion(name, list(FIELDS))}")
    return axes


def parse_rule(text: str) -> tuple[Axes, Axes]:
    """Reads `name=values then name=values` as a condition and its changes."""
    words = _words(text)
    if "then" not in words:
        raise InputError(f"--when={text} lacks 'then', as in --when='env=Hopper-v5 then n_train_iters=5000'.")
    middle = words.index("then")
    return parse_condition(" ".join(words[:middle])), _axes(words[middle + 1 :], text)


def _axes(words: list[str], text: str) -> Axes:
    pairs = [word.removeprefix("--").partition("=") for word in words]
    if not pairs or not all(sign for _, sign, _ in pairs):
        raise InputError(f"Cannot read {text!r}. Settings are written name=value,value, with spaces between settings.")
    return {name: parse_values(name, values) for name, _, values in pairs}


def _words(text: str) -> list[str]:
    return [word for word in _split(text, " ") if word]


def _split(text: str, separator: str) -> list[str]:
    """Splits outside brackets, braces and double quotes."""
    pieces, depth = [""], 0
    for token in _QUOTED_OR_CHARACTER.findall(text):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == separator and not depth:
            pieces.append("")
        else:
            pieces[-1] += token
    if depth:
        raise InputError(f"The brackets in {text!r} do not match.")
    return pieces
