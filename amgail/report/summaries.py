"""The report's numbers: a row for each run, each cell, and each pair of neighbouring cells."""

import csv
import io
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from amgail.report import paper
from amgail.report.cells import Cell, Panel, as_flags
from amgail.report.records import COSTS
from amgail.report.statistics import Comparison, Estimate, compare, estimate

# None stands for a number that does not exist.
Row = dict[str, Any]

_RESULT_KEYS = (
    "solved_iteration", "solved_env_steps", "solved_seconds", "held", "final_return", "best_return", "lowest_return",
    "demos_return", *COSTS, "promotions", "final_success_rate", "diverged_test_episodes", "validation_loss",
)  # fmt: skip


def run_rows(panels: list[Panel]) -> Iterator[Row]:
    for panel in panels:
        for cell in panel.cells:
            for run in cell.runs:
                yield {
                    **_identity(panel, cell),
                    "seed": run.settings["seed"],
                    "status": run.status,
                    "solved": run.solved if cell.has_threshold and run.decided else None,
                    **{key: run.result.get(key) for key in _RESULT_KEYS},
                }


def cell_rows(panels: list[Panel]) -> Iterator[Row]:
    for panel in panels:
        for cell in panel.cells:
            held = cell.values("held")
            row = {
                **_identity(panel, cell),
                "label": cell.label,
                "n": len(cell.runs),
                "finished": len(cell.finished),
                "solved": sum(run.solved for run in cell.runs) if cell.has_threshold else None,
                "undecided": sum(not run.decided for run in cell.runs) if cell.has_threshold else None,
                "held": float(np.mean(held)) if held else None,
                "held_runs": len(held),
                "demos_return": panel.first("demos_return"),
                "paper": paper.reported(cell.settings),
            }
            for key, field in COSTS.items():
                row |= _time_columns(cell, key, field)
            for key in ("final_return", "best_return", "lowest_return", "final_success_rate"):
                row |= _columns(key, estimate(cell.values(key)) if cell.values(key) else None)
            successes = cell.values("final_success_rate")
            row["final_success_rate_mean"] = float(np.mean(successes)) if successes else None
            losses = cell.values("validation_loss")
            row["validation_loss_mean"] = float(np.mean(losses)) if losses else None
            row["diverged_test_episodes"] = sum(cell.values("diverged_test_episodes"))
            yield row


def comparison_rows(panels: list[Panel]) -> Iterator[Row]:
    """Compares the cells of a panel that differ in exactly one setting."""
    for panel in panels:
        for theirs, ours in itertools.combinations([cell for cell in panel.cells if cell.tested], 2):
            names = ours.distinctions.keys() | theirs.distinctions.keys()
            if sum(ours.distinctions.get(name, ...) != theirs.distinctions.get(name, ...) for name in names) > 1:
                continue
            row: Row = {"env": panel.env, "demos": panel.demos, "cell": ours.label, "against": theirs.label}
            same_threshold = ours.has_threshold and ours.targets == theirs.targets
            for key in ("iterations", "env_steps"):
                found = compare(ours.times(COSTS[key]), theirs.times(COSTS[key])) if same_threshold else None
                row |= _contest(key, found)
            for key in ("final_return", "final_success_rate"):
                shortfalls = [-np.array(each.values(key)) for each in (ours, theirs)]
                sides = [(each, np.full(len(each), True)) for each in shortfalls]
                row |= _contest(key, compare(*sides) if all(map(len, shortfalls)) else None)
            yield row


def _contest(key: str, found: Comparison | None) -> Row:
    return {f"{key}_{name}": getattr(found, name, None) for name in Comparison._fields}


def _identity(panel: Panel, cell: Cell) -> Row:
    return {
        "env": panel.env,
        "demos": panel.demos,
        "algorithm": cell.settings["algorithm"],
        "recipe": cell.settings["recipe"],
        "changes": as_flags(cell.runs[0].changes),
        **cell.targets,
    }


def _time_columns(cell: Cell, key: str, field: str) -> Row:
    """A mean exists only if every run solved. The lower bound always does."""
    times, solved = cell.times(field)
    return {
        f"{key}_mean": float(times.mean()) if solved.all() else None,
        f"{key}_std": float(times.std(ddof=1)) if solved.all() and len(times) > 1 else None,
        f"{key}_mean_at_least": float(times.mean()) if cell.has_threshold else None,
        **_columns(key, estimate(times, solved) if cell.has_threshold else None),
    }


def _columns(key: str, found: Estimate | None) -> Row:
    return {
        f"{key}_iqm": found.value if found and found.exact else None,
        **({f"{key}_iqm_at_least": found and found.value} if key in COSTS else {}),
        f"{key}_iqm_low": found and found.low,
        f"{key}_iqm_high": found and found.high,
    }


def to_csv(rows: list[Row]) -> str:
    text = io.StringIO()
    # All text is quoted, since some spreadsheets also split at semicolons and tabs.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(rows[0])
    writer.writerows(map(_field, row.values()) for row in rows)
    return text.getvalue()


def _field(value: Any) -> Any:
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, float):
        if value.is_integer():
            return int(value)
        return round(value, 2) if abs(value) >= 1000 else float(f"{value:.6g}")
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"  # a spreadsheet would run it as a formula
    return value
