"""Which of our functions stand for each of upstream's."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from amgail.tools.upstream_diff.notes import JOBS, Job
from amgail.tools.upstream_diff.source import Function, Source


class Pair(NamedTuple):
    """`same_name` is false if we have no function of that name. `ours` then shows where the job went, if known."""

    upstream: Function
    ours: list[Function]
    same_name: bool
    note: str


def pair_functions(upstream: Source, ours: Source) -> list[Pair]:
    pairs = []
    for function in upstream.functions.values():
        namesakes = _namesakes(function, ours)
        job = JOBS.get(function.key, Job("" if namesakes else "No counterpart is known."))
        helpers = [ours.functions[key] for key in job.done_by if key in ours.functions]
        pairs.append(Pair(function, namesakes + helpers, bool(namesakes), job.note))
    return pairs


def unpaired(ours: Source, pairs: list[Pair]) -> list[Function]:
    """Returns our functions and methods that no pair shows."""
    shown = {function.key for pair in pairs for function in pair.ours}
    return [function for function in ours.functions.values() if not (function.key in shown or function.nested)]


def _namesakes(function: Function, ours: Source) -> list[Function]:
    """Returns the definition that Python would find, and those that it extends through `super()`."""
    if not function.owner:
        return [each for each in ours.functions.values() if each.key == function.key]
    found = []
    for file, owner in _lineage(function.file, function.owner, ours):
        # The last part of the name is enough: what upstream nests in a method is a method here.
        if method := ours.functions.get(f"{file}:{owner}.{function.node.name}"):
            found.append(method)
            if not _extends_base(method):
                break
    return found


def _lineage(file: str, owner: str, source: Source) -> Iterator[tuple[str, str]]:
    yield file, owner
    for base in source.bases.get((file, owner), []):
        for base_file, name in source.bases:
            if name == base and (base_file, name) != (file, owner):
                yield from _lineage(base_file, name, source)


def _extends_base(method: Function) -> bool:
    calls = (ast.unparse(node.func) for node in ast.walk(method.node) if isinstance(node, ast.Call))
    return f"super().{method.node.name}" in calls
