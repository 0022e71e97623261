"""Writes the manual's tables of results from the two CSV files of runs. Run it as `make tables`.

A page marks a table's place with the lines `<!-- table: NAME -->` and `<!-- end -->`.
"""

import csv
import re
from pathlib import Path

import numpy as np

from amgail.algorithms.table import ALGORITHMS
from amgail.report import paper, statistics

ROOT = Path(__file__).parents[1]
PAGES = (ROOT / "README.md", ROOT / "docs" / "results.md")
BLOCK = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)

# Each task's title, the format of its measure, the demonstrations' mean, and the target.
TASKS = {
    "door": ("Adroit door", ".0%", 0.28, 0.9),
    "pusht": ("Push-T", ".2f", 0.89, 0.9),
    "lander": ("LunarLander", ".0f", 81, 250),
    "gantry": ("Gantry", ".0%", 0.73, 0.95),
    "late_hopper": ("Hopper, one score", ".0f", 914, 2900),
    "late_cheetah": ("HalfCheetah, one score", ".0f", 1006, 2500),
    "late_door": ("Adroit door, one score", ".0%", 0.28, 0.8),
    "poor_cheetah": ("HalfCheetah, poor controller", ".0f", 834, 2000),
}


def runs(file, **wanted):
    with (ROOT / "docs" / file).open(newline="", encoding="utf-8") as text:
        return [row for row in csv.DictReader(text) if wanted.items() <= row.items()]


def column(rows, name):
    """An empty cell is a target that was never reached."""
    return np.array([float(row[name] or "inf") for row in rows])


def table(header, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def thousands(steps):
    return f"{steps / 1000:g}k"


def median_and_range(values, form):
    return f"{np.median(values):{form}} ({values.min():{form}} to {values.max():{form}})"


def paper_iterations():
    def entry(env, demos, algorithm):
        rows = runs("results.csv", env=env, demos=demos, algorithm=algorithm, recipe="upstream")
        solved = column(rows, "solved") == 1
        times = np.where(solved, column(rows, "solved_iteration"), column(rows, "iterations") - 1)
        if solved.all():
            return f"{times.mean():,.0f} ± {times.std(ddof=1):,.0f}"
        return f"{solved.sum()} of {len(rows)} solved, over {times.mean():,.0f}"

    def theirs(env, demos, algorithm):
        settings = {"env": env, "demos": [demos], "algorithm": algorithm, "recipe": "upstream", "env_kwargs": "{}"}
        return re.sub(r" ±.*| \(.*|, at .*", "", paper.reported(settings))

    cells = [
        (f"tier{tier}", name) for tier in (1, 2, 3) for name in ("mgail", "amgail", "half_mgail")[: 2 + (tier == 2)]
    ]
    rows = [
        [
            demos[-1],
            ALGORITHMS[name].title,
            *(f"{entry(env, demos, name)} ({theirs(env, demos, name)})" for env in paper.TASKS),
        ]
        for demos, name in cells
    ]
    return table(["Tier", "Algorithm", *(env.removesuffix("-v5") for env in paper.TASKS)], rows)


def paper_tier3():
    def row(env):
        both = [
            runs("results.csv", env=env, demos="tier3", algorithm=name, recipe="upstream")
            for name in ("mgail", "amgail")
        ]
        estimates = [statistics.estimate(column(rows, "final_return")) for rows in both]
        entries = [f"{each.value:.0f} [{each.low:.0f}, {each.high:.0f}]" for each in estimates]
        return [env.removesuffix("-v5"), f"{column(both[0], 'demos_return')[0]:.0f}", *entries]

    return table(["Task", "Demonstrations", "MGAIL", "AMGAIL"], map(row, paper.TASKS[1:]))


def tiers():
    def entry(env, demos, algorithm, recipe):
        steps = column(
            runs("results.csv", env=env, demos=demos, algorithm=algorithm, recipe=recipe), "solved_env_steps"
        )
        if np.isinf(np.median(steps)):
            return "Not solved"
        return f"{np.median(steps) / 1000:.0f}k ({steps.max() / 1000:.0f}k)"

    cases = {
        "Tier 1, the paper's `mgail`": ("tier1", "mgail", "upstream"),
        "Tier 1, the tuned `mgail` without cloning": ("tier1", "mgail", "tuned"),
        "Tier 3, the tuned `amgail`": ("tier3", "amgail", "tuned"),
    }
    rows = [[title, *(entry(env, *case) for env in paper.TASKS)] for title, case in cases.items()]
    return table(["Steps to solve (slowest seed)", *(env.removesuffix("-v5") for env in paper.TASKS)], rows)


def flawed():
    def row(task):
        title, form, shown, target = TASKS[task]
        rows = runs("results_flawed.csv", task=task, variant="default")
        reached = np.median(column(rows, "target_steps"))
        return [
            title,
            f"{shown:{form}}",
            f"{np.median(column(rows, 'start')):{form}}",
            median_and_range(column(rows, "result"), form),
            f"{min(float(test) for each in rows for test in each['tests'].split()[1:]):{form}}",
            thousands(column(rows, "env_steps").max()),
            f"{np.median(column(rows, 'seconds')):.0f}",
            f"{target:{form}} " + (f"at {thousands(reached)}" if np.isfinite(reached) else "not reached"),
        ]

    scores = ["Demonstrations", "Cloned start", "Result (range)", "Lowest test"]
    return table(["Task", *scores, "Steps", "Seconds", "Target first reached"], map(row, TASKS))


def cloning_alone():
    results = column(runs("results_flawed.csv", task="pusht", variant="bc"), "result")
    return f"Without a simulator, `bc` alone scores {median_and_range(results, '.2f')} on Push-T.\n"


def gantry_log():
    def row(task, feedback, algorithm):
        rows = runs("results_flawed.csv", task=task)
        return [feedback, algorithm, median_and_range(column(rows, "result"), ".1%")]

    cases = [
        ("gantry_filtered", "Success labels", "`filtered_bc`"),
        ("gantry_labels", "Success labels", "The tuned recipe"),
        ("gantry_score", "Success labels, and scores from 1 to 5", "The tuned recipe"),
        ("gantry_more", "Success labels, and ten more episodes", "The tuned recipe again, with `--init_policy`"),
    ]
    return table(["Feedback in the log", "Algorithm", "Successes (range)"], (row(*case) for case in cases))


def headline():
    def row(task):
        title, form, shown, _ = TASKS[task]
        rows = runs("results_flawed.csv", task=task, variant="default")
        figures = [
            f"{value:{form}}" for value in (shown, *(np.median(column(rows, key)) for key in ("start", "result")))
        ]
        return [
            title,
            *figures,
            thousands(column(rows, "env_steps").max()),
            f"{np.median(column(rows, 'seconds')):.0f}",
        ]

    tasks = ("door", "pusht", "lander", "late_hopper", "late_cheetah")
    return table(["Task", "Demonstrations", "Their clone", "AMGAIL", "Simulator steps", "Seconds"], map(row, tasks))


TABLES = {
    each.__name__: each for each in (paper_iterations, paper_tier3, tiers, flawed, cloning_alone, gantry_log, headline)
}


def filled(page):
    return BLOCK.sub(lambda match: match[1] + TABLES[match[2]]() + match[3], page.read_text("utf-8"))


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(filled(page), "utf-8")
