"""The rows of `summaries`, worded as the page's tables."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from amgail.report.summaries import Row
from amgail.tasks import scores

NOTHING = "–"


class Table(NamedTuple):
    """The first `text_columns` are names, and the rest numbers."""

    title: str
    caption: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 3


def cell_tables(cells: list[Row]) -> list[Table]:
    timed = [row for row in cells if row["solved"] is not None]
    paper = {"The paper (runs)": lambda row: row["paper"] or NOTHING} if any(row["paper"] for row in timed) else {}
    extra: dict[str, Callable[[Row], str]] = {}
    if has_success := any(row["final_success_rate_mean"] is not None for row in cells):
        extra["Success"] = lambda row: _percent(row["final_success_rate_mean"])
    if any(row["diverged_test_episodes"] for row in cells):
        extra["Diverged test episodes"] = lambda row: str(row["diverged_test_episodes"])
    if any(row["validation_loss_mean"] is not None for row in cells):
        extra["Validation loss"] = lambda row: _return(row["validation_loss_mean"])
    return [
        _table(
            "Table 7: iterations to convergence",
            "A run is solved at its first test that reaches the threshold. An unsolved run would need more iterations "
            "than it had, so a mean that includes one is a lower bound, marked >, and has no standard deviation."
            + " The paper used the -v1 tasks and other demonstrators."
            * bool(paper),
            timed,
            {"Runs": _runs, "Solved": _solved, "Mean ± deviation": _mean, **paper},
        ),
        _table(
            "Cost to solve",
            "Interquartile means with 95% bootstrap intervals. Unsolved runs count as lower bounds, so an "
            "interval can end at ∞. Seconds depend on the machine and its load.",
            timed,
            {
                "Solved": _solved,
                "Iterations": partial(_iqm, key="iterations"),
                "Simulator steps": partial(_iqm, key="env_steps"),
                "Seconds": partial(_iqm, key="seconds"),
            },
        ),
        _table(
            "Returns",
            "Interquartile means of each finished run's last test (with a 95% bootstrap interval), best and lowest. "
            "Still solved is the share of a run's later tests that also reached the threshold, as a mean over the "
            "solved runs that have later tests."
            + " Success is the mean share of the last test's episodes that succeeded."
            * has_success,
            cells,
            {
                "Runs": _runs,
                **extra,
                "Demonstrators": lambda row: _return(row["demos_return"]),
                "Last": partial(_iqm, key="final_return", word=_return),
                "Best": lambda row: _return(row["best_return_iqm"]),
                "Lowest": lambda row: _return(row["lowest_return_iqm"]),
                "Still solved (runs)": lambda row: (
                    f"{row['held']:.0%} ({row['held_runs']})" if row["held_runs"] else NOTHING
                ),
            },
        ),
    ]


def comparison_table(comparisons: list[Row]) -> Table:
    columns = {"Fewer iterations": "iterations", "Fewer steps": "env_steps", "Higher last return": "final_return"}
    if any(row["final_success_rate_p"] is not None for row in comparisons):
        columns["Higher last success"] = "final_success_rate"
    return Table(
        "Comparisons",
        "Pairs of cells that differ in one setting. Every run of one is compared with every run of the other. "
        "An entry gives the pairs won–lost–undecided, and the two-sided p of a permutation test (Gehan's, which "
        "allows for unsolved runs). p is not corrected for the number of comparisons, and a large p does not show "
        "that two cells are equal. Last returns say little about runs that stop when solved.",
        ["Task", "Demonstrations", "Cell", "Against", *columns],
        [
            [row["env"], row["demos"], row["cell"], row["against"], *(_contest(row, key) for key in columns.values())]
            for row in comparisons
        ],
        text_columns=4,
    )


def settings_table(cells: list[Row]) -> Table:
    columns: dict[str, Callable[[Row], str]] = {
        "Recipe": lambda row: row["recipe"],
        "Changed settings": lambda row: row["changes"] or NOTHING,
        "Threshold": _threshold,
    }
    caption = "What each cell changes from the defaults of its task, recipe and algorithm."
    return _table("Settings", caption, cells, columns)._replace(text_columns=5)


def _table(title: str, caption: str, rows: list[Row], columns: dict[str, Callable[[Row], str]]) -> Table:
    worded = [[row["env"], row["demos"], row["label"], *(word(row) for word in columns.values())] for row in rows]
    return Table(title, caption, ["Task", "Demonstrations", "Cell", *columns], worded)


def _number(value: float | None) -> str:
    if value is None:
        return NOTHING
    return "∞" if math.isinf(value) else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _return(value: float | None) -> str:
    return NOTHING if value is None else scores.number(value)


def _percent(value: float | None) -> str:
    return NOTHING if value is None else f"{100 * value:.3g}%"


def _threshold(row: Row) -> str:
    success = None if row["target_success"] is None else f"{_percent(row['target_success'])} success"
    total = None if row["target_return"] is None else _return(row["target_return"])
    return " and ".join(filter(None, (success, total))) or NOTHING


def _bound(value: float) -> str:
    return f"> {_number(value)}" if value else "not known"


def _runs(row: Row) -> str:
    return f"{row['n']}" + (f" ({row['finished']} finished)" if row["finished"] < row["n"] else "")


def _solved(row: Row) -> str:
    decided = row["n"] - row["undecided"]
    share = f"{row['solved']} of {decided} ({row['solved'] / decided:.0%})" if decided else ""
    return ", ".join(filter(None, (share, row["undecided"] and f"{row['undecided']} undecided")))


def _mean(row: Row) -> str:
    if row["iterations_mean"] is None:
        return _bound(row["iterations_mean_at_least"])
    return " ± ".join(_number(row[key]) for key in ("iterations_mean", "iterations_std") if row[key] is not None)


def _iqm(row: Row, key: str, word: Callable[[float | None], str] = _number) -> str:
    value, bound, low, high = (row.get(f"{key}_iqm{end}") for end in ("", "_at_least", "_low", "_high"))
    text = _bound(bound) if value is None and bound is not None else word(value)
    nothing_solved = bound is not None and not row["solved"]
    return text if low is None or nothing_solved else f"{text} [{word(low)}, {word(high)}]"


def _contest(row: Row, key: str) -> str:
    wins, losses, pairs, p = (row[f"{key}_{end}"] for end in ("wins", "losses", "pairs", "p"))
    if p is None:
        return NOTHING
    return f"{wins}–{losses}–{pairs - wins - losses}, " + ("p < 0.001" if p < 0.001 else f"p = {p:.2g}")
