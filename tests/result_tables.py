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
    "late_door": ("Adroit door, one score", ".0%", 0.24, 0.8),
    "poor_cheetah": ("HalfCheetah, poor controller", ".0f", 834, 2000),
}
RIVALS = {"critic_alone": "the critic alone", "iql": "IQL"}
CHANGES = {
    "promotion": "No promotion",
    "model": "No forward model",
    "discriminator": "With the discriminator, `reward_weight=0.5`",
    "start": "No cloning at all",
    "cloning_loss": "No cloning loss after the start",
    "adapting": "A fixed cloning weight",
    "floor": "No floor on the critic's target",
    "spreading": "The return stays on the last step",
    "short_horizon": "No short horizon at first",
    "settling": "No smaller steps later",
    "varied_noise": "The same noise in every episode",
    "agent_rows": "None of the agent's steps in the policy's batch",
}
CLONING_CHANGES = {
    "clone": "With every part",
    "chunks": "Plans of one action",
    "plans": "One plan instead of four",
    "linear": "No linear base",
    "rank_weights": "No weights by rank",
    "pauses": "With the pauses",
    "blur": "No noise on the observations",
    "travel": "A choice that does not favour motion",
}


def runs(file, **wanted):
    with (ROOT / "docs" / file).open(newline="", encoding="utf-8") as text:
        return [row for row in csv.DictReader(text) if wanted.items() <= row.items()]


def runs_of(task, variant="default"):
    return runs("results_fixed_budget.csv", task=task, variant=variant)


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


def flawed():
    def row(task):
        title, form, shown, target = TASKS[task]
        rows = runs_of(task)
        reached = middle(rows, "target_steps")
        return [
            title,
            f"{shown:{form}}",
            f"{middle(rows, 'start'):{form}}",
            median_and_range(column(rows, "result"), form),
            f"{min(float(test) for each in rows for test in each['tests'].split()[1:]):{form}}",
            thousands(column(rows, "env_steps").max()),
            f"{middle(rows, 'seconds'):.0f}",
            f"{target:{form}} " + (f"at {thousands(reached)}" if np.isfinite(reached) else "not reached"),
        ]

    scores = ["Demonstrations", "Cloned start", "Result (range)", "Lowest test"]
    return table(["Task", *scores, "Steps", "Seconds", "Target first reached"], map(row, TASKS))


def cloning_alone():
    results = column(runs_of("pusht", "bc"), "result")
    return f"Without a simulator, `bc` alone scores {median_and_range(results, '.2f')} on Push-T.\n"


def gantry_log():
    def row(task, feedback, algorithm):
        rows = runs_of(task)
        return [feedback, algorithm, median_and_range(column(rows, "result"), ".1%")]

    cases = [
        ("gantry_filtered", "Success labels", "`filtered_bc`"),
        ("gantry_labels", "Success labels", "The tuned recipe"),
        ("gantry_score", "Success labels, and scores from 1 to 5", "The tuned recipe"),
        ("gantry_more", "Success labels, and ten more episodes", "The tuned recipe again, with `--init_policy`"),
    ]
    return table(["Feedback in the log", "Algorithm", "Successes (range)"], (row(*case) for case in cases))


def outcome(task, variant):
    """Such as "99%, 15k": the median result, and the median steps to the target if most runs reached it."""
    rows, form = runs_of(task, variant), TASKS[task][1]
    reached = middle(rows, "target_steps")
    return f"{middle(rows, 'result'):{form}}" + (f", {thousands(reached)}" if np.isfinite(reached) else "")


def rivals():
    def row(task):
        (iql,) = runs_of(task, "iql")
        ours, alone = (runs_of(task, name) for name in ("default", "critic_alone"))
        return [
            TASKS[task][0],
            outcome(task, "default"),
            f"{middle(ours, 'seconds'):.0f}",
            outcome(task, "critic_alone"),
            str(len(alone)),
            outcome(task, "iql"),
            f"{float(iql['seconds']):.0f}, for {thousands(int(iql['env_steps']))} steps",
        ]

    header = ["Task", "The recipe", "Its seconds", "The critic alone", "Its runs", "IQL", "Its seconds"]
    return table(header, map(row, ("door", "pusht", "lander", "gantry")))


def ablation():
    def row(variant, task):
        title, form, *_ = TASKS[task]
        whole, changed = (runs_of(task, name) for name in ("default", variant))
        reached = middle(whole, "target_steps"), *column(changed, "target_steps")
        steps = [thousands(each) if np.isfinite(each) else "never" for each in reached]
        results = ", ".join(f"{each:{form}}" for each in column(changed, "result"))
        usual = median_and_range(column(whole, "result"), form)
        return [CHANGES[variant], title, results, usual, ", ".join(steps[1:]), steps[0]]

    cases = [(name, task) for name in CHANGES for task in TASKS if runs_of(task, name)]
    header = [
        "Change",
        "Task",
        "Result of each run",
        "The recipe's result",
        "Steps to the target",
        "The recipe's steps",
    ]
    return table(header, (row(*case) for case in cases))


def protection():
    def entry(task, variant):
        tests = [np.array(row["tests"].split(), float) for row in runs_of(task, variant)]
        shares = np.concatenate([each[1:] / each[0] for each in tests])
        return f"{np.sum(shares < 0.8)} of {shares.size} ({shares.min():.0%})"

    tasks = {"gantry": "Gantry, 5 runs", "Hopper_tier2_early": "Hopper's tier 2, 3 runs"}
    rows = [[title, entry(task, "default"), entry(task, "guard")] for task, title in tasks.items()]
    return table(["Tests under 80% of the start (lowest)", "With the protection", "Without it"], rows)


def cloning_ablation():
    def row(variant):
        cells = []
        for task in tasks:
            results = column(runs_of(task, variant), "result")
            cells.append(median_and_range(results, TASKS[task][1]) if results.size else "")
        return [CLONING_CHANGES[variant], *cells]

    tasks = ("pusht", "gantry")
    return table(["The cloned start", *(TASKS[task][0] for task in tasks)], map(row, CLONING_CHANGES))


def tier_returns():
    def row(title, tier, variant):
        found = (runs_of(f"{env}_{tier}", variant) for env in tasks)
        return [title, *(", ".join(each["result"] for each in rows) for rows in found)]

    tasks = ("InvertedPendulum", "HalfCheetah", "Hopper")
    cases = [
        ("Tier 1", "tier1", "default"),
        ("Tier 1, `mgail` without cloning", "tier1", "no_cloning"),
        ("Tier 1, `bc`", "tier1", "bc"),
        ("Tier 2", "tier2", "default"),
        ("Tier 2, without the smaller steps later", "tier2", "settling"),
        ("Tier 2, `bc`", "tier2", "bc"),
        ("Tier 2, `filtered_bc`", "tier2", "filtered_bc"),
        ("Tier 3", "tier3", "default"),
        ("Tier 3, `--reward_weight=0`", "tier3", "no_rewards"),
        ("Tier 3, `bc`", "tier3", "bc"),
        ("Tier 3, `filtered_bc`", "tier3", "filtered_bc"),
    ]
    return table(["Return at the last test", *tasks], (row(*case) for case in cases))


def headline():
    def row(task):
        title, form, shown, _ = TASKS[task]
        found = {name: runs_of(task, name) for name in ("default", *RIVALS)}
        results = {name: middle(rows, "result") for name, rows in found.items() if rows}
        rival = max(results.keys() & RIVALS.keys(), key=lambda name: (results[name], name))
        return [
            title,
            f"{shown:{form}}",
            f"{middle(found['default'], 'start'):{form}}",
            f"{results['default']:{form}}",
            f"{results[rival]:{form}} ({RIVALS[rival]})",
            thousands(middle(found["default"], "env_steps")),
            f"{middle(found['default'], 'seconds'):.0f}",
        ]

    tasks = ("door", "pusht", "lander", "late_hopper", "late_cheetah")
    header = ["Task", "Demonstrations", "Cloned start", "AMGAIL", "Strongest rival", "Simulator steps", "Seconds"]
    return table(header, map(row, tasks))


TABLES = {
    each.__name__: each
    for each in (
        *(paper_iterations, paper_tier3, hopper_demonstrations, tiers, tier_returns),
        *(flawed, cloning_alone, gantry_log, rivals, ablation, protection, cloning_ablation, headline),
    )
}


def filled(page):
    return BLOCK.sub(lambda match: match[1] + TABLES[match[2]]() + match[3], page.read_text("utf-8"))


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(filled(page), "utf-8")
