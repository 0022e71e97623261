import numpy as np
import pytest

from amgail.demos import Demonstrations
from amgail.runs.training import train
from amgail.settings import resolve
from mgail.episode import Episode
from tests.support import PENDULUM, build_driver

# Ten episodes over the same states. Episode k has return k, and always pushes with k / 10.
STATES = np.random.default_rng(0).normal(size=(21, 4))
GRADED = Demonstrations(
    [Episode(STATES, np.full((20, 1), k / 10), np.full(20, k / 20)) for k in (3, 9, 0, 5, 8, 1, 2, 7, 4, 6)]
)


@pytest.mark.parametrize(("algorithm", "recipe", "push"), [("bc", "upstream", 0.45), ("filtered_bc", "tuned", 0.85)])
def test_cloning_learns_the_mean_of_what_it_keeps_without_a_simulator_step(algorithm, recipe, push):
    result = train(resolve(env=PENDULUM, algorithm=algorithm, recipe=recipe, clone_steps=990), demonstrations=GRADED)
    np.testing.assert_allclose(result.policy(STATES[:-1]), push, atol=0.03)
    assert (result.summary["env_steps"], len(result.tests)) == (0, 1)


def test_half_mgail_keeps_the_best_half():
    scores = build_driver(GRADED, algorithm="half_mgail").algorithm.er_expert.scores
    assert sorted(round(score.total) for score in scores.values()) == [5, 6, 7, 8, 9]
