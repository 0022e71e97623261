"""Checkpoints, policies and a sweep of format version 1, which every later release must open. Never regenerate them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from amgail import demos
from amgail.algorithms.cloning.memory import Memory
from amgail.policies.policy import LAST_FILE, Policy
from amgail.report.cells import group
from amgail.report.records import read_records
from amgail.runs import flagfile
from amgail.runs.run_folder import RunFolder, stored_settings
from amgail.settings import resolve
from amgail.sweep.names import run_folders, run_name
from mgail.checkpoint import under
from mgail.episode import Episode
from tests.runs import metrics, resume

STORED = Path(__file__).parent / "format_1"
SWEEP = STORED.with_name("format_1_sweep")


def demonstrations():
    """The stored run's. These numbers are exact in float32, so their fingerprint is the same on every machine."""
    observations, actions = (np.arange(16).reshape(4, 4) % 5 - 2) / 8, np.array([[-0.5], [0.25], [0.5]])
    return demos.Demonstrations(Episode(observations / 2**k, actions, np.ones(3)) for k in range(4))


def test_the_stored_policy_acts_as_it_did():
    actions = Policy.load(STORED)(np.array([[0, 0, 0, 0], [0.1, -0.2, 0.3, -0.4]]))
    np.testing.assert_allclose(actions, [[0.03992468], [0.05196221]], atol=1e-6)


def test_the_stored_tuned_checkpoint_resumes_and_trains(tmp_path):
    run_dir = shutil.copytree(STORED / "tuned", tmp_path / "run")
    longer = resume(run_dir, {"n_train_iters": 61}, demonstrations=demonstrations())
    assert [(test.iteration, test.env_steps) for test in longer.tests[:3]] == [(0, 103), (20, 180), (40, 255)]
    assert longer.tests[-1].iteration == 60
    stored = Policy.load(STORED / "tuned").weights["dense0"]["weights"]
    assert 0 < np.abs(longer.last_policy.weights["dense0"]["weights"] - stored).max() < 0.05


def test_a_tuned_checkpoint_keeps_its_episodes_and_trains_with_a_partial_one(tmp_path):
    run_dir = shutil.copytree(STORED / "tuned", tmp_path / "run")
    (path,) = run_dir.glob("checkpoint-*.npz")
    arrays = dict(np.load(path))
    values = json.loads(arrays["values"].tobytes())
    values["algorithm/er_agent/scores"].popitem()
    np.savez(path, **arrays | {"values": np.frombuffer(json.dumps(values).encode(), np.uint8)})

    memory = Memory.from_state(under("learner/memory", RunFolder(run_dir).checkpoints.read()))
    for buffer, records in ("expert", memory.records[: memory.demos]), ("agent", memory.records[memory.demos :]):
        stored = arrays[f"algorithm/er_{buffer}/actions"][arrays[f"algorithm/er_{buffer}/episode_ids"] >= 0]
        kept = np.concatenate([memory.actions[record.rows] for record in records])
        assert sorted(kept.ravel()) == sorted(stored.ravel())
    assert not memory.records[-1].whole
    assert "critic_loss" in resume(run_dir, {"n_train_iters": 45}, demonstrations=demonstrations()).tests[-1].losses


def test_the_stored_checkpoint_resumes_and_trains(tmp_path):
    run_dir = shutil.copytree(STORED, tmp_path / "run")
    # As if these settings had come after the run: they take their defaults.
    lines = (run_dir / "flags.cfg").read_text().splitlines(keepends=True)
    (run_dir / "flags.cfg").write_text("".join(line for line in lines if not line.startswith(("--gamma", "--temp"))))

    stored = resume(run_dir, demonstrations=demonstrations())
    assert (stored.summary["env_steps"], stored.summary["promotions"]) == (351, 1)
    np.testing.assert_equal(stored.policy.arrays(), Policy.load(STORED).arrays())

    longer = resume(run_dir, {"n_train_iters": 61}, demonstrations=demonstrations())
    assert [line["iteration"] for line in metrics(run_dir)] == [0, 20, 40, 60]
    assert longer.tests[:3] == stored.tests
    assert not np.array_equal(*(each.last_policy.weights["dense0"]["weights"] for each in (stored, longer)))


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("half_mgail_upstream", 13),
        ("mgail_tuned", 13),
        ("gail_upstream", 2),
        ("infogail_upstream", 2),
        ("bc_upstream", 0),
        ("filtered_bc_tuned", 0),
    ],
)
def test_each_algorithms_stored_run_resumes(tmp_path, name, more):
    (stored,) = SWEEP.glob(f"*-v5_{name}_*")
    run_dir = shutil.copytree(stored, tmp_path / "run")
    (run_dir / LAST_FILE).unlink()
    same = resume(run_dir, demonstrations=demonstrations())
    np.testing.assert_equal(same.last_policy.arrays(), Policy.load(stored / LAST_FILE).arrays())
    assert len(metrics(run_dir)) == len(metrics(stored))
    assert metrics(run_dir)[0].items() >= metrics(stored)[0].items()
    if more:
        longer = resume(run_dir, {"n_train_iters": same.summary["iterations"] + more}, demonstrations=demonstrations())
        assert longer.summary["env_steps"] > same.summary["env_steps"]
        first, last = (each.last_policy.weights["dense0"]["weights"] for each in (same, longer))
        assert 0 < np.abs(last - first).max() < 0.05


def test_a_sweep_finds_its_stored_runs_under_their_old_names():
    stored = {folder: resolve(**stored_settings(folder)) for folder in SWEEP.iterdir()}
    assert any(run_name(settings) != folder.name for folder, settings in stored.items())
    assert run_folders(stored.values(), SWEEP) == stored
    other = resolve(**next(iter(stored.values())).in_use() | {"seed": 1})
    assert run_folders([other], SWEEP) == {SWEEP / run_name(other): other}


def test_a_report_pools_a_stored_run_with_todays_only_if_its_algorithm_is_unchanged(tmp_path):
    sweep = shutil.copytree(SWEEP, tmp_path / "sweep")
    for stored in SWEEP.iterdir():
        today = shutil.copytree(stored, sweep / f"new_{stored.name[:60]}")
        (today / "flags.cfg").write_text(flagfile.dumps(resolve(**stored_settings(stored) | {"seed": 1})))
    cells = [cell for panel in group(read_records(sweep)[0]) for cell in panel.cells]
    assert [cell.settings["algorithm"] for cell in cells if len(cell.runs) > 1] == ["half_mgail"]
    assert [cell.settings["seed"] for cell in cells if "release=0.1.0" in cell.label] == [0] * 5


def test_settings_that_cloning_never_read_are_dropped():
    (stored,) = SWEEP.glob("*-v5_bc_*")
    assert "--prep_time=7" in (stored / "flags.cfg").read_text()
    assert stored_settings(stored).keys() <= resolve(algorithm="bc").in_use().keys()


def test_a_tuned_run_keeps_the_settings_that_its_user_chose_and_takes_todays_defaults_for_the_rest():
    migrated = resolve(**stored_settings(STORED / "tuned")).in_use()
    today = resolve(env="InvertedPendulum-v5", recipe="tuned").in_use()
    sizes = {"p_size", "d_size", "fm_size", "critic_size", "er_agent_size", "batch_size"}
    schedule = {"n_train_iters", "test_interval", "n_episodes_test", "clone_steps", "prep_time", "fill_steps"}
    assert {name for name in today if migrated[name] != today[name]} == sizes | schedule
