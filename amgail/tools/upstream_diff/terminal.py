"""The comparison in two columns, as wide as the terminal."""

from rich import box
from rich.console import Console, Group
from rich.syntax import Syntax
from rich.table import Column, Table
from rich.text import Text

from amgail.tools.upstream_diff.comparison import ADDITION_NOTE, ADDITION_TITLE, Comparison
from amgail.tools.upstream_diff.source import Function

_COLUMN_WIDTH = 26


def show(comparison: Comparison, console: Console) -> None:
    """The code comes first, so that the tables and the summary are what stays on the screen."""
    for pair in comparison.pairs:
        console.rule(Text(pair.upstream.key, "bold"), align="left")
        console.print(Text(pair.note, "italic"))
        sides = Table.grid(*(Column(ratio=1, overflow="fold") for _ in range(2)), padding=(0, 2), expand=True)
        ours = Group(*(_listing(function, "Ours: mgail/") for function in pair.ours))
        sides.add_row(_listing(pair.upstream, "Upstream: "), ours)
        console.print(sides)

    console.rule(Text(ADDITION_TITLE, "bold"), align="left")
    console.print(Text(ADDITION_NOTE, "italic"))
    console.print(Group(*(_listing(function, "Ours: amgail/") for function in comparison.addition)))

    # Reversed, so that the settings come last.
    for table in reversed(comparison.tables):
        console.rule(Text(table.title, "bold"), align="left")
        _show_table(table.header, table.rows, console)
    console.print(Text(comparison.summary))


def _show_table(header: tuple[str, ...], rows: list[tuple[str, ...]], console: Console) -> None:
    """The last column holds notes. Where they would squeeze the names, they follow the table."""
    narrow = console.width < _COLUMN_WIDTH * len(header)
    shown = slice(-1 if narrow else None)
    table = Table(*(Column(name, overflow="fold") for name in header[shown]), box=box.SIMPLE_HEAD)
    table.columns[0].no_wrap = True
    for row in rows:
        table.add_row(*map(Text, row[shown]))
    console.print(table if rows else Text("None."))
    if narrow:
        console.print(*(Text.assemble((row[0], "bold"), f": {row[-1]}\n") for row in rows if row[-1]), sep="")


def _listing(function: Function, side: str) -> Group:
    code = Syntax(
        function.code, "python", theme="ansi_dark", line_numbers=True, start_line=function.line, word_wrap=True
    )
    return Group(Text(side + function.key, "bold"), code, Text())
