"""The paper's table 7: iterations to convergence as mean ± deviation (runs), on the -v1 tasks."""

from typing import Any

TASKS = ("InvertedPendulum-v5", "HalfCheetah-v5", "Hopper-v5")
_TABLE = {
    ("tier1", "mgail"): ("2,280 ± 518 (20)", "10,500 ± 1,886 (19)", "9,200 ± 2,195 (18)"),
    ("tier1", "amgail"): ("2,185 ± 513 (20)", "10,666 ± 1,618 (16)", "9,333 ± 1,945 (18)"),
    ("tier2", "mgail"): ("43,500 ± 27,700 (21)", "14,200 ± 5,800 (18)", "8,800 ± 1,700 (16)"),
    ("tier2", "amgail"): ("10,400 ± 3,600 (21)", "17,400 ± 12,100 (17)", "7,600 ± 1,600 (17)"),
    ("tier2", "half_mgail"): ("2,475 ± 1,090 (16)", "10,900 ± 1,700 (18)", "9,011 ± 1,640 (18)"),
    ("tier3", "mgail"): ("1 of 6 solved, at 440,000", "101,400 (12)", "9,000 ± 2,800 (15)"),
    ("tier3", "amgail"): ("3 of 6, at 80,000, 215,000, 351,000", "57,100 ± 100,800 (12)", "9,600 ± 4,100 (16)"),
}


def reported(settings: dict[str, Any]) -> str:
    """Returns the paper's entry for a run, or nothing if the paper has no such run."""
    row = _TABLE.get((",".join(settings["demos"]), settings["algorithm"]))
    if row and settings["env"] in TASKS and settings["recipe"] == "upstream" and settings["env_kwargs"] == "{}":
        return row[TASKS.index(settings["env"])]
    return ""
