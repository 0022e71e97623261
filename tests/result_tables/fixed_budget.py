"""The tables of runs that use a fixed number of simulator steps."""

import numpy as np

from tests.result_tables.cells import column, median_and_range, middle, runs, table, thousands

# Each task's title, the format of its measure, the demonstrations' mean, and the target.
TASKS = {
    "door": ("Adroit door", ".0%", 0.28, 0.9),
    "pusht": ("Push-T", ".2f", 0.89, 0.9),
    "lander": ("LunarLander", ".0f", 81, 250),
    "gantry": ("Gantry", ".0%", 0.73, 0.95),
    "late_hopper": ("Hopper, one score", ".0f", 914, 2900),
    "late_cheetah": ("HalfCheetah, one score", ".0f", 1006, 2500),
    "late_door": ("Adroit door, one score", ".0%", 0.24, 0.8),
    "poor_cheetah": ("HalfCheetah, poor controller", ".0f", 744, 2000),
    "flipped_cheetah": ("HalfCheetah, controller on its back", ".0f", 505, 2000),
}
CRITIC_ALONE = ("critic_alone", "critic_alone_baseline")
RIVALS = dict.fromkeys(CRITIC_ALONE, "the critic alone") | {"iql": "IQL"}
CHANGES = {
    "promotion_baseline": "No promotion",
    "model": "No forward model",
    "discriminator": "With the discriminator, `reward_weight=0.5`",
    "start": "No cloning at all",
    "cloning_loss": "No cloning loss after the start",
    "adapting": "A fixed cloning weight",
    "floor": "No floor on the critic's target",
    "spreading": "The return stays on the last step",
    "short_horizon": "No short horizon at first",
    "settling": "No smaller updates later",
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


def runs_of(task, variant="default"):
    return runs("results_fixed_budget.csv", task=task, variant=variant)


def tests_of(row):
    """The first is the test of the start."""
    return np.array(row["tests"].split(), float)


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
            f"{min(tests_of(each)[1:].min() for each in rows):{form}}",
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


def strongest(task, variants):
    measured = [name for name in variants if runs_of(task, name)]
    return max(measured, key=lambda name: (middle(runs_of(task, name), "result"), name))


def rivals():
    def row(task):
        (iql,) = runs_of(task, "iql")
        alone = strongest(task, CRITIC_ALONE)
        return [
            TASKS[task][0],
            outcome(task, "default"),
            f"{middle(runs_of(task), 'seconds'):.0f}",
            outcome(task, alone),
            str(len(runs_of(task, alone))),
            outcome(task, "iql"),
            f"{float(iql['seconds']):.0f}, for {thousands(int(iql['env_steps']))} steps",
        ]

    header = ["Task", "The recipe", "Its seconds", "The critic alone", "Its runs", "IQL", "Its seconds"]
    return table(header, map(row, ("door", "pusht", "lander", "gantry")))


def compared(task, variant, unchanged):
    """The task, each run's result beside the usual one, and each run's steps to the target beside the usual ones."""
    title, form, *_ = TASKS[task]
    whole, changed = runs_of(task, unchanged), runs_of(task, variant)
    reached = middle(whole, "target_steps"), *column(changed, "target_steps")
    steps = [thousands(each) if np.isfinite(each) else "never" for each in reached]
    results = ", ".join(f"{each:{form}}" for each in column(changed, "result"))
    usual = median_and_range(column(whole, "result"), form)
    return [title, results, usual, ", ".join(steps[1:]), steps[0]]


def promotion():
    rows = [compared(task, "promotion", "default") for task in TASKS if runs_of(task, "promotion")]
    results = ["Result of each run without promotion", "Result with it (range)"]
    return table(["Task", *results, "Steps to the target without promotion", "Steps with it"], rows)


def ablation():
    cases = [(name, task) for name in CHANGES for task in TASKS if runs_of(task, name) and runs_of(task, "baseline")]
    header = [
        "Change",
        "Task",
        "Result of each run",
        "The baseline's result",
        "Steps to the target",
        "The baseline's steps",
    ]
    return table(header, ([CHANGES[name], *compared(task, name, "baseline")] for name, task in cases))


def protection():
    def entry(task, variant):
        tests = map(tests_of, runs_of(task, variant))
        shares = np.concatenate([each[1:] / each[0] for each in tests])
        return f"{np.sum(shares < 0.8)} of {shares.size} ({shares.min():.0%})"

    tasks = {"gantry": "Gantry", "Hopper_tier2_early": "Hopper's tier 2"}
    rows = [
        [f"{title}, {len(runs_of(task, 'guard'))} runs", entry(task, "baseline"), entry(task, "guard")]
        for task, title in tasks.items()
    ]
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
        ours, rival = runs_of(task), strongest(task, RIVALS)
        return [
            title,
            f"{shown:{form}}",
            f"{middle(ours, 'start'):{form}}",
            f"{middle(ours, 'result'):{form}}",
            f"{middle(runs_of(task, rival), 'result'):{form}} ({RIVALS[rival]})",
            thousands(middle(ours, "env_steps")),
            f"{middle(ours, 'seconds'):.0f}",
        ]

    tasks = ("door", "pusht", "lander", "late_hopper", "late_cheetah")
    header = ["Task", "Demonstrations", "Cloned start", "AMGAIL", "Strongest rival", "Simulator steps", "Seconds"]
    return table(header, map(row, tasks))


TABLES = (
    flawed,
    cloning_alone,
    gantry_log,
    rivals,
    promotion,
    ablation,
    protection,
    cloning_ablation,
    tier_returns,
    headline,
)
