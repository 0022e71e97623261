import shutil
from importlib import resources

import pytest

from amgail.demos import load
from amgail.demos.tiers import bands, cache
from amgail.runs.training import train
from mgail.errors import InputError
from tests.amgail.demos.examples import assert_same, episodes
from tests.runs import skip_updates, tiny

ENV = "InvertedPendulum-v5"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("AMGAIL_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(bands, "TIER_STEPS", 2000)
    return tmp_path / "cache"


@pytest.fixture
def recordings(folder, monkeypatch):
    """Replaces recording with a stand-in, and lists the calls."""
    calls = []
    monkeypatch.setattr(bands, "record", lambda *arguments: calls.append(arguments) or episodes())
    return calls


def test_tier_2_takes_half_its_steps_from_each_of_the_others(folder):
    mixed, best, worst = (load(name, ENV).episodes for name in ("tier2", "tier1", "tier3"))
    assert_same(mixed, [best[0], *bands.first_steps(worst, 1000)])
    assert len(mixed) > 2


def test_a_tier_is_recorded_once(recordings):
    assert load("tier1", ENV).fingerprint() == load("tier1", ENV).fingerprint()
    assert len(recordings) == 1


def test_a_damaged_entry_is_recorded_again(folder, recordings):
    load("tier1", ENV)
    (entry,) = folder.iterdir()
    actions = episodes()[0].actions.tobytes()
    entry.write_bytes(entry.read_bytes().replace(actions, bytes(len(actions))))
    for _ in range(2):
        assert_same(load("tier1", ENV).episodes, episodes())
    assert len(recordings) == 2


def test_an_unwritable_cache_only_warns(folder, recordings, caplog):
    folder.touch()
    assert_same(load("tier1", ENV).episodes, episodes())
    assert "AMGAIL_CACHE_DIR" in caplog.text


@pytest.mark.parametrize("package", ["gymnasium", "mujoco"])
def test_another_simulator_records_again(recordings, monkeypatch, package):
    load("tier1", ENV)
    version = cache.metadata.version
    monkeypatch.setattr(cache.metadata, "version", lambda name: "0" if name == package else version(name))
    load("tier1", ENV)
    assert len(recordings) == 2


def test_other_weights_record_again(recordings, monkeypatch, tmp_path):
    load("tier1", ENV)
    weights = shutil.copytree(resources.files("amgail.demos.tiers") / "weights", tmp_path / "weights")
    shutil.copy(weights / f"{ENV}-tier3.npz", weights / f"{ENV}-tier1.npz")
    monkeypatch.setattr(resources, "files", lambda package: tmp_path)
    load("tier1", ENV)
    assert len(recordings) == 2


@pytest.mark.parametrize(("env_id", "message"), [(None, "--env="), ("CartPole-v1", "For CartPole-v1, give a file")])
def test_a_tier_needs_one_of_its_environments(folder, env_id, message):
    with pytest.raises(InputError, match=message):
        load("tier2", env_id)


def test_a_tier_is_recorded_under_the_environments_arguments(folder):
    assert {each.length for each in load("tier1", ENV).episodes} == {1000}
    assert train(tiny(demos=("tier1",), n_train_iters=1)).summary["demos_return"] == 30
    with pytest.raises(InputError, match="observations of size 11"):
        load("tier1", "Hopper-v5", env_kwargs={"exclude_current_positions_from_observation": False})


def test_a_run_on_a_tier_resumes_where_the_tier_records_otherwise(folder, monkeypatch, tmp_path):
    skip_updates(monkeypatch)
    short, long = (tiny(demos=("tier3",), n_train_iters=count) for count in (21, 61))
    expected = train(long).tests
    train(short, tmp_path / "run")
    first = load("tier3", ENV, env_kwargs=short.env_kwargs)
    shutil.rmtree(folder)
    monkeypatch.setattr(bands, "RECORDING_SEED", 1)
    assert load("tier3", ENV, env_kwargs=short.env_kwargs).steps != first.steps
    resumed = train(long, tmp_path / "run", resume=True).tests
    assert [each._replace(seconds=0) for each in resumed] == [each._replace(seconds=0) for each in expected]
