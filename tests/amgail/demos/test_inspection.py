import re

import numpy as np
import pytest

from amgail.demos import Demonstrations
from amgail.demos.inspection import text
from amgail.demos.inspection.summary import inspect
from tests.amgail.demos.examples import walk

ODD = slice(4 * 60, 5 * 60)


def summary(change=lambda observations, actions: None):
    """Ten episodes of 60 steps, of which the fifth is changed in place."""
    arrays = walk([60] * 10)
    change(arrays["observations"][ODD], arrays["actions"][ODD])
    found = Demonstrations.from_arrays(arrays["observations"], arrays["actions"], episode=np.repeat(range(10), 60))
    return inspect(found).summary


def pause(observations, actions):
    observations[41:] -= observations[40] - observations[10]
    observations[10:41] = observations[10]


def freeze(observations, actions):
    observations[20:, 1] = observations[20, 1]


def saturate(observations, actions):
    actions[10:40] = 1


def jump(observations, actions):
    observations[33:, 2] += 2


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        (pause, "pause of 30 steps"),
        (freeze, "frozen obs_1"),
        (saturate, "saturated action_0"),
        (jump, "jump in obs_2 at step 33"),
    ],
)
def test_only_the_odd_episode_is_pointed_out(change, finding):
    assert {each["id"]: each["findings"] for each in summary(change)["per_episode"] if each["findings"]} == {
        "4": [finding]
    }


def test_the_idle_share_counts_steps_without_movement():
    assert summary(pause)["per_episode"][4]["idle_share"] == 0.5


def test_a_noisy_sensor_does_not_hide_a_pause():
    arrays = walk([60] * 10)
    pause(arrays["observations"][ODD], arrays["actions"][ODD])
    observations = np.hstack([arrays["observations"], np.random.default_rng(0).normal(0.5, 1e-4, (600, 1))])
    found = Demonstrations.from_arrays(observations, arrays["actions"], episode=np.repeat(range(10), 60))
    assert inspect(found).summary["per_episode"][4]["findings"] == ["pause of 30 steps"]


def test_a_low_return_and_a_dead_column_are_pointed_out():
    arrays = walk([20] * 5)
    arrays["observations"][:, 1], arrays["rewards"][:20] = 3, 0.03
    found = Demonstrations.from_arrays(
        arrays["observations"], arrays["actions"], arrays["rewards"], episode=np.repeat(range(5), 20)
    )
    words = " ".join(text.describe(inspect(found).summary).split())
    assert "Never changing: obs_1." in words
    assert re.search(r" 0 20 0\.6 \d+% terminated low return 1 20", words)


def test_a_long_list_keeps_the_episodes_that_stand_apart(monkeypatch):
    monkeypatch.setattr(text, "MOST_ROWS", 2)
    described = text.describe(summary(jump))
    assert "jump in obs_2" in described
    assert "2 of 10 episodes" in described
