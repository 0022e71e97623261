"""Upstream's default settings against ours."""

import ast
from collections.abc import Iterator
from enum import StrEnum
from fnmatch import fnmatchcase
from importlib import resources
from typing import Any, NamedTuple

from amgail import settings
from amgail.tools.upstream_diff.notes import SETTINGS, Successor
from amgail.tools.upstream_diff.source import Source, printable


class Verdict(StrEnum):
    """In the order in which they are shown."""

    DIFFERENT = "different"
    COMPUTED = "not a constant"
    UPSTREAM_ONLY = "upstream only"
    SAME = "same"
    OURS_ONLY = "ours only"


class Default(NamedTuple):
    """One row of the table. A side without the setting has empty text."""

    name: str
    upstream: str
    ours: str
    verdict: Verdict
    note: str


def compare_defaults(upstream: Source) -> list[Default]:
    theirs, ours, tasks = _assignments(upstream), settings.resolve().in_use(), _tasks()
    rows = []
    for name, node in theirs.items():
        successor = SETTINGS.get(name, Successor(""))
        our_name = successor.setting or name
        shown, verdict = "", Verdict.UPSTREAM_ONLY
        if our_name in settings.FIELDS:
            default = settings.FIELDS[our_name].default
            shown = _text(default) if our_name == name else f"--{our_name}={settings.to_text(default)}"
            verdict = _verdict(node, default)
        ours.pop(our_name, None)
        note = successor.note or _overrides(name, tasks)
        rows.append(Default(name, printable(ast.unparse(node)), shown, verdict, note))
    for name, default in ours.items():
        note = f"{settings.FIELDS[name].help} {_overrides(name, tasks)}".strip()
        rows.append(Default(name, "", _text(default), Verdict.OURS_ONLY, note))
    return sorted(rows, key=lambda row: list(Verdict).index(row.verdict))


def _assignments(upstream: Source) -> dict[str, ast.expr]:
    """Returns the constants that `Environment.__init__` sets, and everything that `_train_params` does."""
    constants = {name: node for name, node in _attributes(upstream, "__init__") if isinstance(node, ast.Constant)}
    return {**constants, **dict(_attributes(upstream, "_train_params"))}


def _attributes(upstream: Source, method: str) -> Iterator[tuple[str, ast.expr]]:
    function = upstream.functions.get(f"environment.py:Environment.{method}")
    for statement in function.node.body if function else ():
        # Under an `if`, in a tuple or after `+=`, the statement's value is not the default.
        plain = dict.fromkeys(statement.targets, statement.value) if isinstance(statement, ast.Assign) else {}
        for node in ast.walk(statement):
            match node:
                case ast.Attribute(value=ast.Name(id="self"), attr=name, ctx=ast.Store()):
                    yield name, plain.get(node) or ast.Name(f"(see line {node.lineno})")


def _verdict(node: ast.expr, default: Any) -> Verdict:
    try:
        value = ast.literal_eval(node)
    except ValueError, TypeError:
        return Verdict.COMPUTED
    return Verdict.SAME if (tuple(value) if isinstance(value, list) else value) == default else Verdict.DIFFERENT


def _text(default: Any) -> str:
    return repr(list(default) if isinstance(default, tuple) else default)


def _tasks() -> dict[str, dict[str, Any]]:
    names = sorted(file.name for file in resources.files("amgail.flags").iterdir())
    tasks = [name.removesuffix(".cfg") for name in names if fnmatchcase(name, "[A-Z]*-v[0-9].cfg")]
    return {task: settings.task_settings(task) for task in tasks}


def _overrides(name: str, tasks: dict[str, dict[str, Any]]) -> str:
    values = [f"{given[name]} on {task}" for task, given in tasks.items() if name in given]
    return f"Tasks set their own: {', '.join(values)}." if values else ""
