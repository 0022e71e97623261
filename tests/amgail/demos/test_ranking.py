import logging

import numpy as np
import pytest

from amgail.algorithms import selection
from amgail.demos.ranking import rank
from mgail.episode import End, Episode


def episode(total=None, **more):
    return Episode(np.zeros((3, 1)), np.zeros((2, 1)), None if total is None else np.array([0, total]), **more)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (episode(9, score=1, success=True), episode(3, score=5, success=False), ("score", {0: 1, 1: 5})),
        (episode(9, score=2, success=False), episode(3, score=2, success=True), ("return", {0: 9, 1: 3})),
        (episode(9, success=False), episode(success=True), ("success", {0: 0, 1: 1})),
        (episode(9), episode(30, end=End.CUT), ("return", {0: 9})),
        (episode(), episode(), None),
    ],
)
def test_the_first_measure_that_tells_episodes_apart_ranks_them(first, second, expected):
    assert rank([first, second]) == expected


@pytest.mark.parametrize("mark", ["total", "success", "score"])
@pytest.mark.parametrize("successes", [1, 7, 10])
def test_every_success_and_no_failure_is_kept_in_either_order(mark, successes):
    episodes = [episode(**{mark: index < successes}) for index in range(10)]
    for ordered in (episodes, episodes[::-1]):
        assert set(selection.best(0.2)("filtered_bc", ordered)) == set(episodes[:successes])


def test_all_that_tie_at_the_cut_are_kept_and_named(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("amgail"), "propagate", True)
    caplog.set_level(logging.INFO, "amgail")
    episodes = [episode(score=score) for score in (4, 1, 5, 4, 3, 4, 2, 1, 3, 2)]
    assert [each.score for each in selection.best(0.2)("filtered_bc", episodes)] == [4, 5, 4, 4]
    assert "keeps 4 of 10 episodes, with 40% of the steps: a score of 4 or more" in caplog.text
