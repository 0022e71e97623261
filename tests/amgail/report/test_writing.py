import base64
import csv
import subprocess
import sys
from html.parser import HTMLParser

import pytest

from amgail.report.writing import write_report
from amgail.sweep.syntax import parse_axes
from mgail.errors import InputError
from tests.amgail.report.made_up import write_run
from tests.runs import contents


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.texts = set(), [], []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href") and value[0] != "#"]

    def handle_data(self, text):
        self.texts.append(text)


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_the_command_writes_a_whole_page_without_tensorflow(tmp_path):
    for tier in ("tier1", "tier2", "tier3"):
        write_run(tmp_path, [10, 500, 1000], demos=(tier,))
    write_run(tmp_path, [10, 20], algorithm="mgail")
    program = "import sys; sys.modules['tensorflow'] = None; from amgail.run_scripts.main import main; main()"
    subprocess.run([sys.executable, "-c", program, "report", f"--sweep_dir={tmp_path}"], check=True)

    pictures = {path.stem: path.read_bytes() for path in (tmp_path / "report").glob("*.png")}
    figures = {f"figure{number}" for number in (5, "6_iterations", "6_steps", 9, 10, 11)}
    assert pictures.keys() == {*figures, "final_returns", "expert_buffer"}
    embedded = {
        base64.b64decode(each.removeprefix("data:image/png;base64,")) for each in Page(tmp_path / "report.html").sources
    }
    assert embedded == set(pictures.values())
    assert [len(rows(tmp_path / "report" / f"{name}.csv")) for name in ("runs", "cells", "comparisons")] == [4, 4, 1]


def test_users_names_stay_text_in_a_task_without_threshold_or_rewards(tmp_path):
    env, source = r"=1+1<script>$\nothing$", "@SUM(A1);<b>.npz"
    write_run(tmp_path / "<i>", [-1.5], env=env, demos=(source,), algorithm="bc", demos_returns=())
    page = Page(write_report(tmp_path / "<i>", tmp_path / "out"))
    assert not page.tags & {"script", "b", "i"}
    assert {env, source} <= set(page.texts)
    assert not any(text.startswith("Table 7") for text in page.texts)
    (row,) = rows(tmp_path / "out" / "report" / "runs.csv")
    assert (row["env"], row["demos"], row["final_return"], row["solved"]) == (f"'{env}", f"'{source}", "-1.5", "")


def test_only_narrows_the_report_and_leaves_no_stale_picture(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.npz").touch()
    write_run(tmp_path, [1], demos=(str(tmp_path / "mine.npz"),), algorithm="bc")
    write_run(tmp_path, [1], demos=("tier1",))
    write_report(tmp_path)
    assert (tmp_path / "report" / "figure9.png").exists()
    (tmp_path / "report" / "figure10.png").write_text("mine")
    write_report(tmp_path, only=parse_axes("demos=mine.npz"))
    assert [row["demos"] for row in rows(tmp_path / "report" / "runs.csv")] == ["mine.npz"]
    assert (tmp_path / "report" / "convergence.png").exists()
    assert not (tmp_path / "report" / "figure9.png").exists()
    assert (tmp_path / "report" / "figure10.png").read_text() == "mine"
    with pytest.raises(InputError, match="None of the 2 runs"):
        write_report(tmp_path, only=parse_axes("seed=5"))


def test_a_run_that_has_no_test_yet_is_reported(tmp_path):
    run_dir = write_run(tmp_path, [], finished=False)
    assert {run_dir.name, "unfinished"} <= set(Page(write_report(tmp_path)).texts)


def test_a_folder_without_runs_is_refused(tmp_path):
    with pytest.raises(InputError, match="no readable runs"):
        write_report(tmp_path / "missing")


@pytest.mark.parametrize("name", ["report.html", "report/runs.csv", "report/figure5.png"])
def test_a_file_that_no_report_wrote_is_never_replaced(tmp_path, name):
    write_run(tmp_path / "runs", [1])
    (tmp_path / "mine" / "report").mkdir(parents=True)
    (tmp_path / "mine" / name).write_text("mine")
    with pytest.raises(InputError, match="no report wrote it"):
        write_report(tmp_path / "runs", tmp_path / "mine")
    assert list(contents(tmp_path / "mine").values()) == [b"mine"]


def test_the_unsigned_pictures_of_the_first_release_are_known_by_their_page(tmp_path, monkeypatch):
    write_run(tmp_path, [1])
    with monkeypatch.context() as patch:
        patch.setattr("amgail.report.drawing.SIGNATURE", None)
        write_report(tmp_path)
    unsigned = (tmp_path / "report" / "figure5.png").read_bytes()
    write_report(tmp_path)
    assert (tmp_path / "report" / "figure5.png").read_bytes() != unsigned


def test_success_rates_are_reported_and_compared(tmp_path):
    task = {"env": "Door-v0", "demos": ("/door.npz",), "target_success": 0.9}
    for seed, last in enumerate([0.5, 1.0]):
        write_run(tmp_path, [1, 1], successes=[None, last], seed=seed, **task)
    write_run(tmp_path, [5, 5], successes=[0, 0.2], algorithm="mgail", **task)
    assert {"75%", "20%", "1 of 2 (50%)", "90% success"} <= set(Page(write_report(tmp_path)).texts)
    assert [row["final_success_rate"] for row in rows(tmp_path / "report" / "runs.csv")] == ["0.2", "0.5", "1"]
    (comparison,) = rows(tmp_path / "report" / "comparisons.csv")
    assert (comparison["final_success_rate_wins"], comparison["final_return_wins"]) == ("2", "0")
    assert (tmp_path / "report" / "success.png").exists()
