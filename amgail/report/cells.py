"""Grouping runs that differ only in their seed, and naming each group by what sets it apart."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from amgail.algorithms.table import ALGORITHMS
from amgail.demos.tiers import TIERS
from amgail.report.paper import TASKS
from amgail.report.records import FINISHED, Record
from amgail.settings import to_text
from amgail.tasks.arguments import parse_env_kwargs
from mgail.types import Array

logger = logging.getLogger(__name__)

# A user's algorithm follows these, under its module:name.
NAMES = {name: entry.title for name, entry in ALGORITHMS.items()}


@dataclass(frozen=True, eq=False)
class Cell:
    """The seeds of one run. `distinctions` is what its label says: the settings that tell it from its neighbours."""

    distinctions: dict[str, Any]
    runs: list[Record]

    @property
    def label(self) -> str:
        algorithm = self.distinctions["algorithm"]
        others = {name: value for name, value in self.distinctions.items() if name not in ("algorithm", "recipe")}
        parts = NAMES.get(algorithm, algorithm), self.distinctions.get("recipe"), as_flags(others)
        return ", ".join(filter(None, parts))

    @property
    def settings(self) -> dict[str, Any]:
        return self.runs[0].settings

    @property
    def targets(self) -> dict[str, float | None]:
        return {name: self.settings.get(name) for name in ("target_return", "target_success")}

    @property
    def has_threshold(self) -> bool:
        return any(target is not None for target in self.targets.values())

    @property
    def tested(self) -> list[Record]:
        return [run for run in self.runs if run.tests]

    @property
    def finished(self) -> list[Record]:
        return [run for run in self.runs if run.status == FINISHED]

    @property
    def plotted(self) -> list[Record]:
        """The runs of a curve: the finished ones or, until there is one, those under way."""
        return [run for run in self.finished or self.runs if run.tests]

    def values(self, key: str) -> list[Any]:
        """One entry of the result, from each run that has it."""
        return [run.result[key] for run in self.runs if run.result.get(key) is not None]

    def times(self, field: str) -> tuple[Array, Array]:
        """Each run's time to solve, and whether that is its true time or one that it is known to exceed."""
        return np.array([run.time_to_solve(field) for run in self.runs]), np.array([run.solved for run in self.runs])


@dataclass(frozen=True, eq=False)
class Panel:
    """The cells of one environment and one set of demonstrations. `env` and `demos` tell it from the other panels."""

    env: str
    demos: str
    cells: list[Cell]

    @property
    def title(self) -> str:
        return f"{self.env}, {self.demos}"

    def first(self, key: str) -> Any:
        """An entry of the result that all its runs share, or None."""
        return next((value for cell in self.cells for value in cell.values(key)), None)


def as_flags(settings: dict[str, Any]) -> str:
    return " ".join(f"{name}={to_text(value)}" for name, value in settings.items())


class _Inputs(NamedTuple):
    """What runs must share to be pooled or compared."""

    env: str
    env_kwargs: str
    demos: tuple[str, ...]
    fingerprint: str


def group(records: Iterable[Record]) -> list[Panel]:
    runs: dict[_Inputs, list[Record]] = defaultdict(list)
    for record in sorted(records, key=lambda record: record.origin.demos_fingerprint is None):
        inputs = _inputs(record)
        if not inputs.fingerprint:  # it stopped before it noted its data, or has lost its checkpoints
            alike = [each for each in runs if each._replace(fingerprint="") == inputs]
            inputs = next((each for each in alike if _may_belong(record, runs[each][0])), inputs)
        runs[inputs].append(record)
    recipes = {run.settings["recipe"] for each in runs.values() for run in each}
    order = sorted(runs, key=lambda key: (TASKS.index(key.env) if key.env in TASKS else len(TASKS), key))
    return [Panel(_env_name(key), _demos_name(key, order), _cells(runs[key], len(recipes) > 1)) for key in order]


def _inputs(record: Record) -> _Inputs:
    settings, origin = record.settings, record.origin
    arguments = parse_env_kwargs(settings["env_kwargs"])
    text = json.dumps(arguments, sort_keys=True) if arguments else ""
    return _Inputs(settings["env"] or origin.environment or "", text, settings["demos"], origin.demos_fingerprint or "")


def _may_belong(record: Record, other: Record) -> bool:
    returns = [each.result["demos_returns"] for each in (record, other) if "demos_returns" in each.result]
    return len(returns) < 2 or returns[0] == returns[1] or other.origin.demos_fingerprint in TIERS


def _env_name(inputs: _Inputs) -> str:
    return f"{inputs.env} {inputs.env_kwargs}".strip()


def _demos_name(inputs: _Inputs, panels: list[_Inputs]) -> str:
    """The files' names, with their folders or their fingerprint where other data goes by the same."""

    def short(demos: tuple[str, ...]) -> str:
        return " + ".join(PurePath(source).name for source in demos) or "arrays"

    namesakes = [each for each in panels if short(each.demos) == short(inputs.demos)]
    name = short(inputs.demos) if all(each.demos == inputs.demos for each in namesakes) else " + ".join(inputs.demos)
    versions = [each for each in panels if each._replace(fingerprint="") == inputs._replace(fingerprint="")]
    return f"{name} ({inputs.fingerprint[-8:] or 'other data'})" if len(versions) > 1 else name


def _cells(records: list[Record], several_recipes: bool) -> list[Cell]:
    def differs(name: str) -> bool:
        return len({run.settings[name] for run in records if name in run.settings}) > 1

    seeds: dict[tuple[str, str, str], dict[int, Record]] = defaultdict(dict)
    for run in sorted(records, key=lambda run: (run.status != FINISHED, -len(run.tests))):
        cell = seeds[run.settings["algorithm"], run.settings["recipe"], as_flags(dict(sorted(run.changes.items())))]
        if (kept := cell.setdefault(run.settings["seed"], run)) is not run:
            logger.warning("%s repeats the settings and seed of %s, so it is not counted.", run.name, kept.name)

    cells = []
    for (algorithm, recipe, _), by_seed in seeds.items():
        runs = [by_seed[seed] for seed in sorted(by_seed)]
        # A changed setting is named if its value varies here, or if the same algorithm and recipe also ran without it.
        twins = [run for run in records if (run.settings["algorithm"], run.settings["recipe"]) == (algorithm, recipe)]
        changes = {
            name: value
            for name, value in runs[0].changes.items()
            if differs(name) or any(name not in twin.changes for twin in twins)
        }
        special = {"recipe": recipe} if several_recipes and recipe != "upstream" else {}
        cells.append(Cell({"algorithm": algorithm, **special, **changes}, runs))
    return sorted(cells, key=_place)


def _place(cell: Cell) -> tuple[Any, ...]:
    algorithm = cell.settings["algorithm"]
    rank = list(NAMES).index(algorithm) if algorithm in NAMES else len(NAMES)
    return cell.settings["recipe"] != "upstream", rank, len(cell.distinctions), cell.label
