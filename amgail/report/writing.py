"""From a folder of runs to the report's files."""

from collections import Counter
from pathlib import Path

from amgail.report import page, summaries, tables
from amgail.report.cells import group
from amgail.report.files import PAGE, TITLE, replace_report
from amgail.report.pictures import CAPTIONS, Picture, pictures
from amgail.report.records import FINISHED, Record, read_records
from amgail.report.statistics import FEWEST_FOR_INTERVAL
from amgail.report.tables import Table
from amgail.runs import flagfile
from amgail.settings import resolve
from amgail.sweep.plan import meets
from amgail.sweep.syntax import Axes
from mgail.errors import InputError


def write_report(sweep_dir: Path, out_dir: Path | None = None, only: Axes | None = None) -> Path:
    """Writes the page, and beside it a folder of its pictures and CSV files. Returns the page's path."""
    found, unreadable = read_records(sweep_dir)
    if not found:
        raise InputError(f"There are no readable runs in {sweep_dir}.")
    only = dict(only or {})
    if "demos" in only:  # a run stores its files' absolute paths
        only["demos"] = [flagfile.portable(resolve(demos=each)).demos for each in only["demos"]]
    panels = group(record for record in found if meets(record.settings, only))
    if not panels:
        raise InputError(f"None of the {len(found)} runs in {sweep_dir} has the settings in --only.")
    records = [run for panel in panels for cell in panel.cells for run in cell.runs]
    rows = {
        "runs": list(summaries.run_rows(panels)),
        "cells": list(summaries.cell_rows(panels)),
        "comparisons": list(summaries.comparison_rows(panels)),
    }
    drawn = list(pictures(panels))
    sections: list[Table | Picture] = [
        _problems(records, unreadable),
        *tables.cell_tables(rows["cells"]),
        *drawn,
        tables.comparison_table(rows["comparisons"]),
        tables.settings_table(rows["cells"]),
    ]

    out_dir = out_dir or sweep_dir
    contents = {f"{name}.csv": summaries.to_csv(each).encode() for name, each in rows.items() if each}
    contents |= {f"{picture.name}.png": picture.png for picture in drawn}
    shown = [each for each in sections if isinstance(each, Picture) or each.rows]
    title = f"{TITLE}{sweep_dir.resolve().name}".encode(errors="replace").decode()
    possible = [*(f"{name}.png" for name in CAPTIONS), *(f"{name}.csv" for name in rows)]
    replace_report(out_dir, page.render(title, _introduction(records, len(rows["cells"])), shown), contents, possible)
    return out_dir / PAGE


def _introduction(records: list[Record], cells: int) -> str:
    statuses = ", ".join(f"{count} {status}" for status, count in Counter(run.status for run in records).most_common())
    return (
        f"Runs: {statuses}. Cells: {cells}. A cell's runs differ only in their seed. An interquartile mean leaves out "
        f"the lowest and the highest quarter of them. Its interval needs {FEWEST_FOR_INTERVAL} runs, and tends to be "
        "too narrow with fewer than 10."
    )


def _problems(records: list[Record], unreadable: dict[str, str]) -> Table:
    rows = [[run.name, run.status, run.error] for run in records if run.status != FINISHED]
    rows += [[name, "unreadable", reason] for name, reason in unreadable.items()]
    caption = (
        "A failed or unfinished run has no final score. It counts only toward the cost to solve, as far as its last "
        "test. An unreadable one does not count."
    )
    return Table("Runs without a result", caption, ["Run", "Status", "Reason"], rows)
