import json
import shutil

import numpy as np
import pytest
from matplotlib.figure import Figure

from amgail.report import curves, distributions, summaries, tables
from amgail.report.cells import group
from amgail.report.drawing import colours_of
from amgail.report.records import read_records
from amgail.runs.origin import Origin
from amgail.runs.run_folder import METRICS, RESULT
from amgail.settings import resolve
from amgail.sweep.names import error_path
from tests.amgail.report.made_up import write_run


def panels_of(sweep_dir):
    return group(read_records(sweep_dir)[0])


def labels(sweep_dir):
    return {panel.title: [cell.label for cell in panel.cells] for panel in panels_of(sweep_dir)}


def test_labels_name_only_what_differs(tmp_path):
    for given in ({}, {"gamma": 0.9}, {"algorithm": "mgail"}, {"algorithm": "gail"}, {"recipe": "tuned"}):
        write_run(tmp_path, [1], batch_size=32, **given)
    write_run(tmp_path, [1], env="Hopper-v5", n_train_iters=7)
    assert labels(tmp_path) == {
        "InvertedPendulum-v5, tier1": ["MGAIL", "AMGAIL", "AMGAIL, gamma=0.9", "GAIL", "AMGAIL, tuned"],
        "Hopper-v5, tier1": ["AMGAIL"],
    }
    pairs = {(row["cell"], row["against"]) for row in summaries.comparison_rows(panels_of(tmp_path))}
    assert pairs == {("AMGAIL", "MGAIL"), ("GAIL", "MGAIL")} | {
        (cell, "AMGAIL") for cell in ("AMGAIL, gamma=0.9", "GAIL", "AMGAIL, tuned")
    }


def test_files_of_one_name_are_told_apart(tmp_path):
    for source in ("/a/x.npz", "/b/x.npz", "/b/y.npz"):
        write_run(tmp_path, [1], demos=(source,))
    assert [panel.demos for panel in panels_of(tmp_path)] == ["/a/x.npz", "/b/x.npz", "y.npz"]


def test_a_copied_run_counts_once(tmp_path):
    shutil.copytree(write_run(tmp_path, [1]), tmp_path / "backup" / "copy")
    assert len(list(summaries.run_rows(panels_of(tmp_path)))) == 1


def test_a_solved_cell_has_a_mean_beside_the_papers(tmp_path):
    write_run(tmp_path, [50, 990, 20, 1000, 995], seed=0)
    write_run(tmp_path, [50, 60, 70, 1000], seed=1)
    panels = panels_of(tmp_path)
    first, second = summaries.run_rows(panels)
    assert (first["held"], first["lowest_return"], first["solved_env_steps"]) == (pytest.approx(2 / 3), 20, 1000)
    assert second["held"] is None
    (row,) = tables.cell_tables(list(summaries.cell_rows(panels)))[0].rows
    assert row[3:] == ["2", "2 of 2 (100%)", "200 ± 141", "2,185 ± 513 (20)"]


@pytest.fixture
def censored(tmp_path):
    """One run solves at 100, one never by 300, one is cut off at 200, and one fails before its first test."""
    write_run(tmp_path, [0, 1000], seed=0)
    write_run(tmp_path, [0, 10, 20, 30], seed=1)
    with (write_run(tmp_path, [0, 40, 50], seed=2, finished=False) / METRICS).open("a") as file:
        file.write('{"iteration": 3')
    settings = resolve(env="InvertedPendulum-v5", demos=("tier1",), seed=3).in_use()
    error_path(tmp_path / "gone").write_text(json.dumps({"message": "It broke.", "settings": settings}))
    return panels_of(tmp_path)


def test_unsolved_runs_are_counted_and_get_no_time(censored):
    rows = list(summaries.run_rows(censored))
    assert [row["status"] for row in rows] == ["finished", "finished", "unfinished", "failed"]
    assert [row["solved_iteration"] for row in rows] == [100, None, None, None]
    (cell,) = summaries.cell_rows(censored)
    assert (cell["iterations_mean"], cell["iterations_std"], cell["iterations_iqm"]) == (None, None, None)
    assert tables.cell_tables([cell])[0].rows[0][3:6] == ["4 (2 finished)", "1 of 2 (50%), 2 undecided", "> 150"]


def test_the_histogram_keeps_unsolved_runs_off_its_time_axis(censored):
    axes = Figure().subplots()
    distributions.convergence(axes, censored[0], colours_of(censored))
    timed, unsolved = axes.containers
    assert (sum(timed.datavalues), unsolved[0].get_height()) == (1, 1)
    assert unsolved[0].get_center()[0] == pytest.approx(axes.get_xticks()[-1])


def test_a_curve_keeps_the_runs_that_have_ended(censored):
    axes = Figure().subplots()
    curves.learning_curves(axes, censored[0], colours_of(censored), "iteration")
    solid, dashed = (line.get_xydata() for line in axes.lines[:2])
    np.testing.assert_allclose(solid, [[0, 0], [100, 505]])
    np.testing.assert_allclose(dashed, [[100, 505], [200, 510], [300, 515]])


@pytest.mark.parametrize(
    ("name", "text"), [(RESULT, "{"), (RESULT, "[]"), (RESULT, '{"settings": {}}'), (METRICS, "{}\n"), (METRICS, "")]
)
def test_a_damaged_run_is_named_and_spares_the_rest(tmp_path, name, text):
    write_run(tmp_path, [1], seed=0)
    damaged = write_run(tmp_path, [1], seed=1)
    (damaged / name).write_text(text)
    records, unreadable = read_records(tmp_path)
    assert (len(records), list(unreadable)) == (1, [damaged.name])


def test_only_a_finished_run_has_a_final_score(censored):
    assert [row["final_return"] for row in summaries.run_rows(censored)] == [1000, 30, None, None]
    assert [row["solved"] for row in summaries.run_rows(censored)] == [True, False, None, None]
    assert next(summaries.cell_rows(censored))["final_return_iqm"] == 515


def test_other_environments_and_other_data_are_never_pooled(tmp_path):
    write_run(tmp_path, [1], env="Pendulum-v1", env_kwargs='{"g": 1.6}')
    write_run(tmp_path, [1], env="Pendulum-v1")
    for seed, origin in enumerate([Origin("aaa", "Arm"), Origin("aaa", "Leg"), Origin("bbb", "Leg")]):
        write_run(tmp_path, [1], env="", demos=(), seed=seed, origin=origin)
    write_run(tmp_path, [1], env="", demos=(), seed=3, origin=Origin("bbb", "Leg"))
    assert {panel.title: len(panel.cells[0].runs) for panel in panels_of(tmp_path)} == {
        "Arm, arrays": 1,
        "Leg, arrays (aaa)": 1,
        "Leg, arrays (bbb)": 2,
        "Pendulum-v1, tier1": 1,
        'Pendulum-v1 {"g": 1.6}, tier1': 1,
    }


@pytest.mark.parametrize("text", ["0.6", "199.6", "-4.25e-05"])
def test_a_return_keeps_its_digits(tmp_path, text):
    write_run(tmp_path, [float(text)])
    rows = list(summaries.cell_rows(panels_of(tmp_path)))
    returns = tables.cell_tables(rows)[2]
    assert returns.rows[0][returns.header.index("Last")] == text
    assert f",{text}," in summaries.to_csv(rows)


def test_clonings_validation_loss_is_shown(tmp_path):
    path = write_run(tmp_path, [1], algorithm="bc") / RESULT
    path.write_text(json.dumps(json.loads(path.read_text()) | {"validation_loss": 0.0125}))
    returns = tables.cell_tables(list(summaries.cell_rows(panels_of(tmp_path))))[2]
    assert returns.rows[0][returns.header.index("Validation loss")] == "0.0125"
