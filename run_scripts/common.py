"""What the commands share: parsing, help, flags for settings, and errors as one message."""

import logging
import os
import re
import sys
from collections.abc import Callable
from typing import Any

from absl import flags

from amgail import settings
from amgail.runs.interrupts import Terminated
from mgail.errors import InputError, TrainingError, out_of_memory

_USERS_SETTING = "A setting of your own algorithm."


def define_settings(values: flags.FlagValues) -> None:
    """Defines a flag for each setting of the run and of our algorithms."""
    for name, field in settings.FIELDS.items():
        text = field.help + (f" One of {', '.join(field.choices)}." if field.choices else "")
        if field.kind.item is bool:
            flags.DEFINE_bool(name, field.default, text, values)
        else:
            flags.DEFINE_string(name, settings.to_text(field.default), text, values)


def _define_users_settings(values: flags.FlagValues, argv: list[str]) -> None:
    """With a user's algorithm, an unknown `--name=value` may be a setting of its own. `resolve` then judges it."""
    words = values.read_flags_from_files(argv[1:])
    if "algorithm" in values and re.search(r"\balgorithm[= ]\S*:", " ".join(words)):
        for word in words:
            if (flag := re.match(r"--(\w+)=", word)) and flag[1] not in values:
                flags.DEFINE_string(flag[1], None, _USERS_SETTING, values)


def named_settings(values: flags.FlagValues) -> dict[str, Any]:
    """Returns only the settings that the user named, so that a task and a recipe can fill in the rest."""
    given = (values[name] for name in values if values[name].present)
    return {flag.name: flag.value for flag in given if flag.name in settings.FIELDS or flag.help == _USERS_SETTING}


def given_settings(values: flags.FlagValues) -> dict[str, Any]:
    named = named_settings(values)
    return {name: settings.from_text(name, text) if isinstance(text, str) else text for name, text in named.items()}


def run(main: Callable[[], None], values: flags.FlagValues, argv: list[str] | None = None) -> None:
    """Parses the command line into `values` and calls `main`, whose module's docstring is the help."""
    try:
        _run(main, values, argv or sys.argv)
        sys.stdout.flush()
    except BrokenPipeError:
        # As under `| head`. Python flushes again at exit, which must not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)


def _run(main: Callable[[], None], values: flags.FlagValues, argv: list[str]) -> None:
    if {"--help", "-help", "-h", "--helpshort", "--helpfull"} & set(argv):
        listing = "\n".join(_help_of(values[name]) for name in values)
        print(f"{sys.modules[main.__module__].__doc__}\n{listing}")
        return
    for package in ("amgail", "mgail"):
        logger = logging.getLogger(package)
        logger.handlers, logger.propagate = [logging.StreamHandler()], False
        logger.setLevel(logging.INFO)
    try:
        _parse(values, argv)
        main()
    except (InputError, TrainingError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except MemoryError as error:
        print(f"Error: {out_of_memory(error)}", file=sys.stderr)
        sys.exit(1)
    except KeyboardInterrupt as interrupt:
        sys.exit(143 if isinstance(interrupt, Terminated) else 130)


def _help_of(flag: flags.Flag[Any]) -> str:
    default = f" (default: {flag.default})" if flag.default not in (None, "") else ""
    text = f"--{'[no]' * flag.boolean}{flag.name}: {flag.help}{default}"
    return str(flags.text_wrap(text, indent="      ", firstline_indent="  "))


def _parse(values: flags.FlagValues, argv: list[str]) -> None:
    try:
        _define_users_settings(values, argv)
        words = values(argv)[1:]
    except flags.UnrecognizedFlagError as error:
        known = [f"--{name}" for name in values]
        raise InputError(
            f"There is no flag --{error.flagname}.{settings.suggestion(f'--{error.flagname}', known)}"
        ) from error
    except UnicodeError as error:
        raise InputError(f"A flagfile is not text in {error.args[0]}.") from error
    except (flags.Error, ValueError) as error:  # absl raises the second for --noname=value
        raise InputError(str(error)) from error
    if words:
        raise InputError(f"Unexpected argument {words[0]!r}. Flags are written --name=value.")
