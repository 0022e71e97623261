import textwrap

import pytest

from amgail.tools.upstream_diff.comparison import UPSTREAM_FILES


@pytest.fixture
def checkout(tmp_path):
    """Makes a folder with upstream's file names, empty except for the made-up text that is given."""

    def make(**texts):
        folder = tmp_path / "fork"
        folder.mkdir(exist_ok=True)
        for name in UPSTREAM_FILES:
            (folder / name).touch()
        for stem, text in texts.items():
            (folder / f"{stem}.py").write_text(textwrap.dedent(text), encoding="utf-8")
        return folder

    return make
