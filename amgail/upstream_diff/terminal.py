"""The comparison in two columns, as wide as the terminal."""

from rich import box
from rich.console import Console, Group
from rich.syntax import Syntax
from rich.table import Column, Table
from rich.text import Text

from amgail.upstream_diff.comparison import Comparison
from amgail.upstream_diff.source import Function


def show(comparison: Comparison, console: Console) -> None:
    """The code comes first, so that the tables and the summary are what stays on the screen."""
    for pair in comparison.pairs:
        console.rule(Text(pair.upstream.key, "bold"), align="left")
        console.print(Text(pair.note, "italic"))
        sides = Table.grid(*(Column(ratio=1, overflow="fold") for _ in range(2)), padding=(0, 2), expand=True)
        ours = Group(*(_listing(function, "Ours: mgail/") for function in pair.ours))
        sides.add_row(_listing(pair.upstream, "Upstream: "), ours)
        console.print(sides)

    # Reversed, so that the settings come last.
    for table in reversed(comparison.tables):
        console.rule(Text(table.title, "bold"), align="left")
        cells = Table(*(Column(name, overflow="fold") for name in table.header), box=box.SIMPLE_HEAD)
        for row in table.rows:
            cells.add_row(*map(Text, row))
        console.print(cells if table.rows else Text("None."))
    console.print(Text(comparison.summary))


def _listing(function: Function, side: str) -> Group:
    code = Syntax(
        function.code, "python", theme="ansi_dark", line_numbers=True, start_line=function.line, word_wrap=True
    )
    return Group(Text(side + function.key, "bold"), code, Text())
