"""Writes docs/flags.md from the commands themselves. `make flags` runs this file."""

import importlib
from pathlib import Path

from amgail import settings
from amgail.algorithms.table import find
from amgail.run_scripts.main import COMMANDS
from mgail.setting import settings_of

PATH = Path(__file__).parents[1] / "docs" / "flags.md"

INTRODUCTION = """\
# Commands and flags

Use this page to look up a command's flags, or [a training setting](#settings) and its default. `amgail COMMAND --help`
prints the same texts, and `make flags` writes this page from the code. The [glossary](glossary.md) explains the terms.

Every command takes `--flagfile=FILE`, which has one flag or one `#` comment on each line. A command exits with status 2
if its flags or input are wrong, and with 1 if it fails after it has started work.
"""
SETTINGS = """\
## Settings

`train` and `sweep` take these settings as flags, and `amgail.train` takes them as keywords. Your flagfiles and flags
override every default. On the paper's three tasks, a file such as `flags/Hopper-v5.cfg` sets `target_return`. For the
paper's algorithms, it also sets `n_train_iters`, `test_interval` and `n_episodes_test`.

A run refuses a setting that its algorithm does not read. The exception is that `bc` and `filtered_bc` ignore most
settings of the paper's algorithms, so that one sweep can hold both.
"""
# Heading, introduction, and the algorithm and recipe that read every setting of the group.
GROUPS = (
    (
        "The paper's algorithms",
        "These apply to `amgail`, `mgail` and `half_mgail` under the default `--recipe=upstream`.",
        "amgail",
        "upstream",
    ),
    (
        "The tuned recipe",
        "These apply to the same three under `--recipe=tuned`. `mgail` and `half_mgail` fix `reward_weight` at 0.",
        "amgail",
        "tuned",
    ),
    ("Cloning", "These apply to `bc` and `filtered_bc`, under either recipe.", "bc", "upstream"),
    (
        "GAIL and InfoGAIL",
        "These apply under either recipe. Only InfoGAIL reads `reward_weight`, `n_codes` and `info_weight`.",
        "infogail",
        "upstream",
    ),
)


def cell(value):
    text = "" if value is None else settings.to_text(tuple(value) if isinstance(value, list) else value)
    return " ".join(text.split()).replace("|", r"\|")


def table(heading, introduction, kind, rows):
    lines = (f"| `{name}` | {cell(default)} | {cell(meaning)} |" for name, default, meaning in rows)
    return "\n".join([f"{heading}\n\n{introduction}\n\n| {kind} | Default | Meaning |\n|---|---|---|", *lines, ""])


def setting_rows(fields, presets):
    for name, field in fields.items():
        choices = f" One of {', '.join(field.choices)}." if field.choices else ""
        yield name, presets.get(name, field.default), field.help + choices


def page():
    parts = [INTRODUCTION]
    for command, (module, summary) in COMMANDS.items():
        flags = importlib.import_module(f"amgail.run_scripts.{module}").FLAGS
        trains = command in ("train", "sweep")
        own = [flags[name] for name in flags if not trains or name not in settings.FIELDS]
        introduction = f"{summary}." + " It also takes all [the settings](#settings)." * trains
        rows = [(f"--{flag.name}", flag.default_unparsed, flag.help) for flag in own]
        parts.append(table(f"## {command}", introduction, "Flag", rows))
    shared = settings_of(settings.Settings)
    introduction = "Where a later table lists one of these again, it gives that algorithm's default."
    parts += [SETTINGS, table("### Every run", introduction, "Setting", setting_rows(shared, {}))]
    for heading, introduction, name, recipe in GROUPS:
        algorithm = find(name, recipe)
        presets = algorithm.presets
        changed = {key: field for key, field in shared.items() if presets.get(key, field.default) != field.default}
        own = {key: field for key, field in settings_of(algorithm.settings).items() if key not in shared}
        parts.append(table(f"### {heading}", introduction, "Setting", setting_rows(changed | own, presets)))
    return "\n".join(parts)


if __name__ == "__main__":
    PATH.write_text(page(), "utf-8")
