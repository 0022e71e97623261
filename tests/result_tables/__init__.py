"""Writes the manual's tables of results from the two CSV files of runs. Run it as `make tables`.

A page marks a table's place with the lines `<!-- table: NAME -->` and `<!-- end -->`.
"""

import re

from tests.result_tables import fixed_budget, solving
from tests.result_tables.cells import ROOT

PAGES = (ROOT / "README.md", ROOT / "docs" / "results.md")
BLOCK = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
TABLES = {each.__name__: each for each in (*solving.TABLES, *fixed_budget.TABLES)}


def filled(page):
    return BLOCK.sub(lambda match: match[1] + TABLES[match[2]]() + match[3], page.read_text("utf-8"))
