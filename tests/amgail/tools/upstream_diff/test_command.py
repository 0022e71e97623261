import subprocess
import sys

import pytest

from amgail.tools.upstream_diff.comparison import compare
from mgail.errors import InputError


def diff_upstream(*flags, cwd):
    command = [sys.executable, "-X", "importtime", "-m", "amgail.run_scripts.main", "diff_upstream", *flags]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd)


def test_writes_the_page_without_running_upstream_or_tensorflow(checkout, tmp_path):
    folder = checkout(ops="open('ran', 'w')\ndef gru(): return 'made up'")
    before = set(tmp_path.rglob("*"))
    done = diff_upstream(f"--upstream={folder}", "--html=page.html", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "1 of upstream's 1 paired" in done.stdout
    assert "made up" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert set(tmp_path.rglob("*")) - before == {tmp_path / "page.html"}
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert {"pygments", "tensorflow"} & imported == {"pygments"}


def test_refuses_to_write_the_page_over_a_source_file(checkout, tmp_path):
    folder = checkout(ops="x = 1")
    done = diff_upstream(f"--upstream={folder}", f"--html={folder / 'ops.py'}", cwd=tmp_path)
    assert done.returncode == 2
    assert "Error: --html must name a file that ends in .html" in done.stderr
    assert (folder / "ops.py").read_text() == "x = 1"


def test_names_every_missing_file(checkout):
    folder = checkout()
    (folder / "ops.py").unlink()
    (folder / "ER.py").unlink()
    with pytest.raises(InputError, match=r"lacks ER\.py, ops\.py\."):
        compare(folder)


@pytest.mark.parametrize("name", ["absent", "ops.py"])
def test_refuses_what_is_not_a_folder(checkout, name):
    with pytest.raises(InputError, match=f"Cannot read the folder .*{name}"):
        compare(checkout() / name)


def test_replaces_its_own_page_and_no_other(checkout, tmp_path):
    (tmp_path / "mine.html").write_text("mine")
    flag = f"--upstream={checkout()}"
    codes = [diff_upstream(flag, f"--html={name}.html", cwd=tmp_path).returncode for name in ("page", "page", "mine")]
    assert codes == [0, 0, 2]
    assert (tmp_path / "mine.html").read_text() == "mine"
