"""Runs the manual's Python examples: each page's in order, in one namespace and an empty folder."""

import re
import textwrap
from pathlib import Path

import pytest

from tests import flag_reference, result_tables

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^( *)```python\s*?\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if EXAMPLE.search(page.read_text("utf-8"))
]


def test_the_api_page_is_among_them():
    assert ROOT / "docs" / "python.md" in PAGES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, namespace = page.read_text("utf-8"), {"__name__": "__main__"}
    for example in EXAMPLE.finditer(text):
        # Blank lines make a traceback give the page's own line numbers.
        code = "\n" * text.count("\n", 0, example.start(2)) + textwrap.dedent(example[2])
        exec(compile(code, str(page), "exec"), namespace)


def test_the_flag_reference_is_current():
    assert flag_reference.PATH.read_text("utf-8") == flag_reference.page(), "run `make flags`"


@pytest.mark.parametrize("page", result_tables.PAGES, ids=lambda page: page.name)
def test_the_tables_of_results_are_current(page):
    assert page.read_text("utf-8") == result_tables.filled(page), "run `make tables`"


def anchors(page):
    """As GitHub derives them from the headings."""
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)
    headings = re.findall(r"^#+ (.+)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for file, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {file}#{anchor}"
