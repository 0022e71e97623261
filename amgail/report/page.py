"""One HTML file that holds its own pictures, and no script."""

import base64
from collections.abc import Sequence
from html import escape

from amgail.report.pictures import Picture
from amgail.report.tables import Table

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2128; max-width: 76rem; margin: 2rem auto; padding: 0 1rem }
h1 { overflow-wrap: anywhere }
h2 { margin: 2.5rem 0 0.3rem }
p { color: #4a5360; max-width: 52rem; margin-top: 0 }
nav { columns: 20rem }
nav a { display: block }
img { max-width: 100% }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
th, td { padding: 0.2rem 0.6rem; text-align: left; vertical-align: top; max-width: 26rem; overflow-wrap: break-word }
td:first-child { white-space: nowrap; max-width: none }
th { border-bottom: 2px solid #8a93a0 }
tr.first td { border-top: 1px solid #d0d5dc }
.number { text-align: right; white-space: nowrap }
"""


def render(title: str, introduction: str, sections: Sequence[Table | Picture]) -> str:
    links = "".join(f'<a href="#s{i}">{escape(each.title)}</a>' for i, each in enumerate(sections))
    body = "\n".join(
        f'<h2 id="s{i}">{escape(each.title)}</h2>\n<p>{escape(each.caption)}</p>\n'
        + (_table(each) if isinstance(each, Table) else _image(each))
        for i, each in enumerate(sections)
    )
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n"
        f"<h1>{escape(title)}</h1>\n<p>{escape(introduction)}</p>\n<nav>{links}</nav>\n{body}\n</html>\n"
    )


def _image(picture: Picture) -> str:
    return f'<img alt="{escape(picture.title)}" src="data:image/png;base64,{base64.b64encode(picture.png).decode()}">'


def _table(table: Table) -> str:
    def line(texts: list[str], tag: str, first: bool = False) -> str:
        classes = ["text"] * table.text_columns + ["number"] * len(texts)
        fields = (f'<{tag} class="{kind}">{escape(text)}</{tag}>' for kind, text in zip(classes, texts, strict=False))
        return ('<tr class="first">' if first else "<tr>") + "".join(fields) + "</tr>\n"

    # A rule divides one task and its demonstrations from the next.
    rows = (line(row, "td", row[:2] != above[:2]) for above, row in zip([[], *table.rows], table.rows, strict=False))
    return f'<div class="scroll"><table>\n{line(table.header, "th")}{"".join(rows)}</table></div>'
