import shutil
from importlib import resources

import pytest

from amgail.demos import load
from amgail.demos.tiers import bands, cache
from mgail.errors import InputError
from tests.amgail.demos.examples import assert_same, episodes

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
