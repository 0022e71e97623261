import pytest

from amgail.demos.tiers import bands, selection
from amgail.demos.tiers.demonstrator import Demonstrator
from mgail.errors import InputError, TrainingError
from tests.support import PENDULUM


def shipped(env_id, tier):
    return Demonstrator.load(bands.weights_path(env_id, tier))


@pytest.mark.parametrize("tier", ["tier1", "tier3"])
@pytest.mark.parametrize(
    "env_id", [each if each == PENDULUM else pytest.param(each, marks=pytest.mark.slow) for each in bands.BANDS]
)
def test_a_shipped_demonstrator_is_in_its_band(env_id, tier):
    episodes = bands.record(env_id, shipped(env_id, tier), band=bands.BANDS[env_id][tier])
    assert bands.BANDS[env_id][tier].admits(episodes)
    assert all(episode.whole for episode in episodes)
    assert 49_000 < sum(episode.length for episode in episodes) <= 50_000


def test_a_snapshot_is_chosen_by_its_recording_and_not_by_its_training_return(monkeypatch):
    monkeypatch.setattr(selection, "record", lambda env_id, demonstrator: bands.record(env_id, demonstrator, 2000))
    good, poor = shipped(PENDULUM, "tier1"), shipped(PENDULUM, "tier3")
    band = bands.BANDS[PENDULUM]["tier1"]
    assert selection.choose(PENDULUM, band, [(1000, poor), (900, good)]) is good
    with pytest.raises(TrainingError, match="No snapshot"):
        selection.choose(PENDULUM, band, [(1000, poor)])


def test_recording_leaves_out_the_episodes_beyond_the_band():
    poor = shipped(PENDULUM, "tier3")
    plain = [each.total_reward for each in bands.record(PENDULUM, poor, 8000)]
    held = [each.total_reward for each in bands.record(PENDULUM, poor, 1000, bands.Band(0, highest_episode=80))]
    assert max(plain[: len(held)]) > 80
    assert held == [each for each in plain if each <= 80][: len(held)]
    with pytest.raises(InputError, match="demonstrator is not in"):
        bands.record(PENDULUM, poor, 1000, bands.BANDS[PENDULUM]["tier1"])
