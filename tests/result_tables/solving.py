"""The tables of runs that stop when they solve one of the paper's tasks."""

import re

import numpy as np

from amgail.algorithms.table import ALGORITHMS
from amgail.report import paper, statistics
from tests.result_tables.cells import column, median_and_range, runs, table, thousands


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


def hopper_demonstrations():
    def row(demos, title):
        rows = runs("results.csv", env="Hopper-v5", demos=demos, algorithm="mgail", recipe="upstream")
        solved = sorted(each for each in column(rows, "solved_iteration") if np.isfinite(each))
        return [
            title,
            f"{len(solved)} of {len(rows)}",
            ", ".join(map(thousands, solved)),
            thousands(column(rows, "iterations").max() - 1),
            median_and_range(column(rows, "best_return"), ".0f"),
        ]

    cases = {
        "upstream": "Upstream's file",
        "upstream_clipped": "The same, with clipped actions",
        "tier1_unclipped_no_noise": "Our demonstrator, without noise or clipping",
        "tier1": "Our tier 1",
    }
    header = ["Demonstrations", "Runs solved", "At iteration", "Iterations allowed", "Best test (range)"]
    return table(header, (row(*case) for case in cases.items()))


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


TABLES = (paper_iterations, paper_tier3, hopper_demonstrations, tiers)
