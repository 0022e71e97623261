"""Reads the CSV files of runs, and formats their figures."""

import csv
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]


def runs(file, **wanted):
    with (ROOT / "docs" / file).open(newline="", encoding="utf-8") as text:
        return [row for row in csv.DictReader(text) if wanted.items() <= row.items()]


def column(rows, name):
    """An empty cell is a target that was never reached."""
    return np.array([float(row[name] or "inf") for row in rows])


def middle(rows, name):
    return np.median(column(rows, name))


def table(header, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def thousands(steps):
    return f"{steps / 1000:g}k"


def median_and_range(values, form):
    return f"{np.median(values):{form}} ({values.min():{form}} to {values.max():{form}})"
