"""Everything that the terminal and the page show."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import mgail
from amgail import ER as adaptive
from amgail.tools.upstream_diff.defaults import Default, compare_defaults
from amgail.tools.upstream_diff.pairing import Pair, pair_functions, unpaired
from amgail.tools.upstream_diff.source import Function, Source, printable, read_folder
from mgail.errors import InputError

UPSTREAM_URL = "https://github.com/itaicaspi/mgail"
ADDITION_TITLE = "What AMGAIL adds: amgail/ER.py"
ADDITION_NOTE = "This subclass of the buffer overwrites its worst episodes. Driver.train_step calls its refresh."
UPSTREAM_FILES = (
    "common.py", "discriminator.py", "driver.py", "environment.py", "ER.py",
    "forward_model.py", "main.py", "mgail.py", "ops.py", "policy.py",
)  # fmt: skip


@dataclass(frozen=True)
class Table:
    """Plain text cells."""

    title: str
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]


@dataclass(frozen=True)
class Comparison:
    folder: str
    pairs: list[Pair]
    ours_only: list[Function]
    defaults: list[Default]
    addition: list[Function]  # the methods of AMGAIL's expert buffer

    @property
    def summary(self) -> str:
        paired = sum(pair.same_name for pair in self.pairs)
        verdicts = Counter(row.verdict for row in self.defaults)
        return (
            f"Functions: {paired} of upstream's {len(self.pairs)} paired by name, {len(self.ours_only)} ours only.\n"
            f"Settings: {', '.join(f'{count} {verdict}' for verdict, count in verdicts.items())}."
        )

    @property
    def tables(self) -> list[Table]:
        gone = [pair for pair in self.pairs if not pair.same_name]
        return [
            Table("Default settings", ("Setting", "Upstream", "Ours", "Verdict", "Note"), list(self.defaults)),
            Table(
                "Functions only upstream",
                ("File", "Function", "Where the job went"),
                [(pair.upstream.file, pair.upstream.name, pair.note) for pair in gone],
            ),
            Table(
                "Functions only in our mgail package",
                ("File", "Function", "What it does"),
                [(function.file, function.name, function.summary) for function in self.ours_only],
            ),
        ]


def compare(folder: Path) -> Comparison:
    """Compares a checkout of upstream with the installed `mgail` package."""
    name = printable(str(folder))
    _check_checkout(folder, name)
    upstream, ours = read_folder(folder), read_folder(Path(mgail.__file__).parent)
    pairs = pair_functions(upstream, ours)
    addition = Source()
    addition.add_file(Path(adaptive.__file__))
    return Comparison(name, pairs, unpaired(ours, pairs), compare_defaults(upstream), [*addition.functions.values()])


def _check_checkout(folder: Path, name: str) -> None:
    try:
        present = {path.name for path in folder.iterdir() if path.is_file()}
    except OSError as error:
        raise InputError(f"Cannot read the folder {name}: {error.strerror}. Give a clone of {UPSTREAM_URL}.") from error
    if missing := [file for file in UPSTREAM_FILES if file not in present]:
        raise InputError(f"{name} lacks {', '.join(missing)}. Give the top folder of a clone of {UPSTREAM_URL}.")
