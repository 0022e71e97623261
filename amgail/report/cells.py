"""Grouping runs that differ only in their seed, and naming each group by what sets it apart."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np

from amgail.algorithms.table import ALGORITHMS
from amgail.report.paper import TASKS
from amgail.report.records import FINISHED, Record
from amgail.settings import to_text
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
    def has_threshold(self) -> bool:
        return self.settings["target_return"] is not None

    @property
    def tested(self) -> list[Record]:
        return [run for run in self.runs if run.tests]

    def values(self, key: str) -> list[Any]:
        """One entry of the result, from each run that has it."""
        return [run.result[key] for run in self.runs if run.result.get(key) is not None]

    def times(self, field: str) -> tuple[Array, Array]:
        """Each run's time to solve, and whether that is its true time or one that it is known to exceed."""
        return np.array([run.time_to_solve(field) for run in self.runs]), np.array([run.solved for run in self.runs])


@dataclass(frozen=True, eq=False)
class Panel:
    """The cells of one task and one set of demonstrations."""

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


def group(records: Iterable[Record]) -> list[Panel]:
    runs: dict[tuple[str, tuple[str, ...]], list[Record]] = defaultdict(list)
    for record in records:
        runs[record.settings["env"], record.settings["demos"]].append(record)
    recipes = {run.settings["recipe"] for each in runs.values() for run in each}
    short = {demos: " + ".join(PurePath(source).name for source in demos) or "arrays" for _, demos in runs}
    names = {
        demos: name if list(short.values()).count(name) == 1 else " + ".join(demos) for demos, name in short.items()
    }
    order = sorted(runs, key=lambda key: (TASKS.index(key[0]) if key[0] in TASKS else len(TASKS), key))
    return [Panel(env, names[demos], _cells(runs[env, demos], len(recipes) > 1)) for env, demos in order]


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
