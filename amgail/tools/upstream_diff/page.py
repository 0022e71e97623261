"""The comparison as one HTML page, with no script and nothing to fetch."""

from html import escape
from itertools import groupby

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from amgail.tools.upstream_diff.comparison import ADDITION_NOTE, ADDITION_TITLE, Comparison, Table
from amgail.tools.upstream_diff.defaults import Verdict
from amgail.tools.upstream_diff.pairing import Pair
from amgail.tools.upstream_diff.source import Function

TITLE = "<title>Upstream MGAIL beside AMGAIL</title>"

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1f2328; background: #fff; margin: 2em auto; padding: 0 1.5em;
       max-width: 130em; overflow-wrap: break-word }
h2 { margin-top: 1.8em; border-bottom: 1px solid #d0d7de }
h3 { margin: 1.8em 0 .3em; font: 600 1em ui-monospace, monospace }
nav p { margin: .25em 0 }
a { color: #0550ae }
nav a { margin-right: .6em }
.summary { white-space: pre-line; font-weight: 600 }
.scroll { overflow-x: auto }
table { border-collapse: collapse }
th, td { padding: .2em .8em; border-bottom: 1px solid #e5e8eb; text-align: left; vertical-align: top }
td:not(:last-child) { white-space: nowrap }
td:last-child { min-width: 28em }
tr.different { background: #fff3cd }
.sides { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: 1em; align-items: start }
@media (max-width: 55em) { .sides { grid-template-columns: minmax(0, 1fr) } }
figure { margin: 0 0 .6em; border: 1px solid #d0d7de; border-radius: 6px; overflow: hidden }
figcaption { padding: .25em .7em; background: #f0f3f6; font-size: .85em }
pre { margin: 0; padding: .5em; font: 12.5px/1.45 ui-monospace, monospace; white-space: pre-wrap }
pre > span { display: block; padding-left: 5ch; text-indent: -5ch }
pre > span::before { content: attr(data-line); display: inline-block; width: 5ch; text-indent: 0; color: #6e7781 }
"""


def render(comparison: Comparison) -> str:
    settings, *unpaired = comparison.tables
    colours = HtmlFormatter().get_style_defs("pre")  # type: ignore[no-untyped-call]
    body = [
        "<h1>Upstream MGAIL beside AMGAIL's port</h1>",
        f"<p>Read from <code>{escape(comparison.folder)}</code>. This page quotes that code, which has no licence, "
        "so keep it to yourself. The reasons for each difference are in <code>docs/differences.md</code>.</p>",
        f'<p class="summary">{escape(comparison.summary)}</p>',
        _contents(comparison),
        _table(settings),
        f'<h2 id="{_anchor(ADDITION_TITLE)}">{ADDITION_TITLE}</h2><p>{ADDITION_NOTE}</p>',
        *(_listing(function, "Ours: amgail/") for function in comparison.addition),
        "<h2>Side by side</h2>",
        *map(_pair, comparison.pairs),
        *map(_table, unpaired),
    ]
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"{TITLE}\n"
        f"<style>{colours}{_STYLE}</style>\n" + "\n".join(body) + "\n</html>\n"
    )


def _contents(comparison: Comparison) -> str:
    titles = ADDITION_TITLE, *(table.title for table in comparison.tables)
    lines = [" ".join(_link(title, title) for title in titles)]
    for file, functions in groupby((pair.upstream for pair in comparison.pairs), lambda function: function.file):
        lines.append(f"<b>{escape(file)}</b>: " + " ".join(_link(each.key, each.node.name) for each in functions))
    return f"<nav>{''.join(f'<p>{line}</p>' for line in lines)}</nav>"


def _anchor(name: str) -> str:
    return escape(name.replace(" ", "-"))


def _link(target: str, text: str) -> str:
    return f'<a href="#{_anchor(target)}">{escape(text)}</a>'


def _table(table: Table) -> str:
    def row(cells: tuple[str, ...], tag: str) -> str:
        marked = ' class="different"' if Verdict.DIFFERENT in cells else ""
        return f"<tr{marked}>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>\n"

    rows = row(table.header, "th") + "".join(row(cells, "td") for cells in table.rows)
    content = f'<div class="scroll"><table>{rows}</table></div>' if table.rows else "<p>None.</p>"
    return f'<h2 id="{_anchor(table.title)}">{escape(table.title)}</h2>\n{content}'


def _pair(pair: Pair) -> str:
    ours = "".join(_listing(function, "Ours: mgail/") for function in pair.ours)
    return (
        f'<h3 id="{_anchor(pair.upstream.key)}">{escape(pair.upstream.key)}</h3><p>{escape(pair.note)}</p>\n'
        f'<div class="sides"><div>{_listing(pair.upstream, "Upstream: ")}</div><div>{ours}</div></div>'
    )


def _listing(function: Function, side: str) -> str:
    # Pygments escapes the code, and closes its tags at the end of each line.
    lines = highlight(function.code, PythonLexer(), HtmlFormatter(nowrap=True)).splitlines()
    code = "".join(f'<span data-line="{number}">{line}\n</span>' for number, line in enumerate(lines, function.line))
    return f"<figure><figcaption>{escape(side + function.key)}</figcaption><pre>{code}</pre></figure>"
