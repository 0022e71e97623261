import dataclasses
import logging

import numpy as np
import pytest

from amgail.demos import Demonstrations
from mgail.errors import InputError
from tests.support import build_driver, short_demos

CHEETAH = "HalfCheetah-v5"


def without_rewards(episodes):
    return [dataclasses.replace(each, rewards=None) for each in episodes]


def test_a_random_agent_is_enough_to_rank_running_episodes(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("amgail"), "propagate", True)
    caplog.set_level(logging.INFO, "amgail")
    episodes = [*short_demos(CHEETAH, "tier1", 5000).episodes, *short_demos(CHEETAH, "tier3", 5000).episodes]
    driver = build_driver(
        Demonstrations([episodes[0], *without_rewards(episodes[1:])]), env=CHEETAH, er_agent_size=5000
    )
    assert "rated by a reward model" in caplog.text

    driver.train_step()
    expert = driver.algorithm.er_expert
    assert expert.refresh(1, driver.algorithm.er_agent)
    rated, true = [score.total for score in expert.scores.values()], [each.total_reward for each in episodes]
    assert rated[0] == true[0], "known rewards stay"
    assert np.corrcoef(np.argsort(np.argsort([rated, true])))[0, 1] >= 0.9


@pytest.mark.parametrize("algorithm", ["half_mgail", "filtered_bc"])
def test_algorithms_that_rank_before_any_step_refuse(algorithm):
    with pytest.raises(InputError, match=r"lack rewards\. The algorithms mgail, bc"):
        build_driver(Demonstrations(without_rewards(short_demos().episodes)), algorithm=algorithm)


def test_without_episode_marks_it_says_what_is_missing():
    first = short_demos().episodes[0]
    with pytest.raises(InputError, match=r"lack marked ends of episodes\. The algorithms mgail, bc"):
        build_driver(Demonstrations.from_arrays(first.observations[:-1], first.actions))
