import io
from html.parser import HTMLParser

import pytest
from rich.console import Console

from amgail.tools.upstream_diff import page, terminal
from amgail.tools.upstream_diff.comparison import compare

MARKUP = "<script>[/bold]&amp;"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def comparison(checkout):
    folder = checkout(
        ops=f"def dense():\n    return '{MARKUP}'  # \x1b[2J",
        environment=f"class Environment:\n def _train_params(self):\n  self.gamma = '{MARKUP}'",
        **{"a&lt; b": "def spare(): 0"},
    )
    return compare(folder)


def test_both_outputs_show_what_amgail_adds(comparison):
    console = Console(file=io.StringIO(), width=140, color_system=None)
    terminal.show(comparison, console)
    for text in console.file.getvalue(), Page(page.render(comparison)).text:
        assert "Ours: amgail/ER.py:ER.insert" in text
        assert "def promote(self, er_agent" in text


def test_the_terminal_shows_both_sides_on_one_line_and_obeys_nothing(comparison):
    console = Console(file=io.StringIO(), width=140, color_system=None)
    terminal.show(comparison, console)
    text = console.file.getvalue()
    assert any("def dense():" in line and "def dense(x" in line for line in text.splitlines())
    assert text.count(MARKUP) == 3  # in two listings and in the settings
    assert "\x1b" not in text
    assert text.endswith(comparison.summary + "\n")


def test_a_narrow_terminal_keeps_names_whole_and_puts_notes_below(comparison):
    console = Console(file=io.StringIO(), width=80, color_system=None)
    terminal.show(comparison, console)
    lines = console.file.getvalue().splitlines()
    assert ["collect_experience_interval", "15", "ours", "only"] in [line.split() for line in lines]
    assert any(line.startswith("seed: Seed of") for line in lines)


def test_the_page_keeps_text_as_text_and_its_links_lead_somewhere(comparison):
    parsed = Page(page.render(comparison))
    assert parsed.text.count(MARKUP) == 3
    assert "def dense(x" in parsed.text
    assert "script" not in {tag for tag, _ in parsed.tags}
    links = {attributes["href"] for tag, attributes in parsed.tags if tag == "a"}
    assert "#a&lt;-b.py:spare" in links
    assert links == {f"#{attributes['id']}" for _, attributes in parsed.tags if "id" in attributes}
