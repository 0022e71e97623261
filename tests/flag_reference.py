"""Writes docs/flags.md from the commands themselves. `make flags` runs this file."""

import importlib
from pathlib import Path

from amgail import settings
from amgail.algorithms.table import ALGORITHMS, DEFAULT
from amgail.run_scripts.main import COMMANDS

PATH = Path(__file__).parents[1] / "docs" / "flags.md"

TUNED = ALGORITHMS[DEFAULT].tuned.presets

INTRODUCTION = """\
# Commands and flags

`amgail COMMAND --help` prints the same, and `make flags` writes this page from the code. Every command takes
`--flagfile=FILE`, with one flag on each line, and comments on lines of their own. Bad usage or input exits with 2,
and work that cannot go on with 1.
"""
SETTINGS = """\
## Settings

`train` and `sweep` take these as flags, and `amgail.train` as keywords. They apply in this order: the defaults, the
task's file in `flags/`, the recipe, the algorithm, your flagfiles, your flags. A setting that belongs to another recipe
or algorithm is refused, except that the cloning baselines pass over those of MGAIL's schedule. `mgail` and
`half_mgail` set `reward_weight` to 0, the cloning baselines take 5000 `clone_steps` and a `p_size` of 256,256 under
either recipe, and [GAIL and InfoGAIL](gail.md#settings) have defaults of their own.

| Setting | Default | `--recipe=tuned` | Meaning |
|---|---|---|---|"""


def cell(value):
    return "" if value is None else settings.to_text(value).replace("|", r"\|")


def page():
    lines = [INTRODUCTION]
    for command, (module, summary) in COMMANDS.items():
        flags = importlib.import_module(f"amgail.run_scripts.{module}").FLAGS
        own = [flags[name] for name in flags if command not in ("train", "sweep") or name not in settings.FIELDS]
        rows = [f"| `--{flag.name}` | {cell(flag.default_unparsed)} | {cell(flag.help)} |" for flag in own]
        lines += [f"## {command}\n\n{summary}.\n\n| Flag | Default | Meaning |\n|---|---|---|", *rows, ""]
    lines.append(SETTINGS)
    for name, field in settings.FIELDS.items():
        choices = field.choices
        meaning = field.help + (f" One of {', '.join(choices)}." if choices else "")
        lines.append(f"| `{name}` | {cell(field.default)} | {cell(TUNED.get(name))} | {meaning} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PATH.write_text(page(), "utf-8")
