import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from amgail.algorithms.cloning import borrowed, progress
from amgail.demos import Demonstrations
from amgail.runs.training import train
from amgail.settings import resolve
from mgail.episode import Episode
from tests.support import PENDULUM, build_driver

SMALL = {"p_size": (32, 32), "clone_steps": 990}
# Ten episodes over the same states. Episode k has return k, and always pushes with k / 10.
STATES = np.random.default_rng(0).normal(size=(21, 4))
GRADED = Demonstrations(
    [Episode(STATES, np.full((20, 1), k / 10), np.full(20, k / 20)) for k in (3, 9, 0, 5, 8, 1, 2, 7, 4, 6)]
)


def clone(episodes, **given):
    return train(resolve(**{"algorithm": "bc", **SMALL, **given}), demonstrations=Demonstrations(episodes))


@pytest.mark.parametrize(("algorithm", "least", "most"), [("bc", 0.38, 0.52), ("filtered_bc", 0.78, 0.92)])
def test_one_plan_learns_the_mean_of_what_is_kept_without_a_simulator_step(algorithm, least, most):
    result = clone(GRADED.episodes, env=PENDULUM, algorithm=algorithm, plans=1)
    assert least < np.median(result.policy(STATES[:-1])) < most
    assert (result.summary["env_steps"], len(result.tests)) == (0, 1)


def test_of_two_strategies_it_takes_the_commoner_and_never_their_mean():
    episodes = [Episode(STATES, np.full((20, 1), side)) for side in [1.0] * 7 + [-1.0] * 3]
    np.testing.assert_allclose(clone(episodes, plans=4).policy(STATES[:-1]), 1, atol=0.1)


def test_the_order_of_the_episodes_does_not_change_the_policy():
    first, second = (clone(GRADED.episodes[::order], clone_steps=50).policy for order in (1, -1))
    np.testing.assert_equal(first.arrays(), second.arrays())


def test_the_number_of_cores_does_not_change_the_policy():
    rng = np.random.default_rng(0)
    episodes = [Episode(rng.normal(size=(500, 105)).cumsum(0), rng.normal(size=(500, 8))) for _ in range(4)]
    policies = []
    for threads in 1, 2:
        with threadpool_limits(threads):
            policies.append(clone(episodes, clone_steps=50).policy.arrays())
    np.testing.assert_equal(*policies)


def test_held_out_episodes_are_measured_beside_repeating_the_last_action():
    rng = np.random.default_rng(0)
    states = rng.normal(size=(20, 100, 3))
    learnable = clone([Episode(each, np.abs(each[:, :1])) for each in states], observation_noise=0).summary
    noise = clone([Episode(each, rng.normal(size=(100, 1))) for each in states]).summary
    assert learnable["validation_loss"] < 0.05 < 0.9 < noise["validation_loss"]
    # The difference of two independent draws has twice their variance.
    assert learnable["repeat_action_loss"] == pytest.approx(2, rel=0.25)


def test_the_errors_unit_does_not_depend_on_which_episode_is_held_out():
    # Each step changes the action by 2, and the two episodes together have a variance of 1 + 3².
    swings = np.resize([-1.0, 1.0], (100, 1))
    summary = clone([Episode(swings, swings + level) for level in (-2.5, 3.5)], clone_steps=50).summary
    assert summary["repeat_action_loss"] == pytest.approx(4 / 10, rel=0.01)


def test_one_step_episodes_with_discrete_actions_are_cloned():
    states = np.random.default_rng(0).normal(size=(300, 1, 4))
    result = clone([Episode(each, each[:, :1] > 0) for each in states], env="CartPole-v1")
    assert result.policy(np.float32([[1, 0, 0, 0], [-1, 0, 0, 0]])).tolist() == [1, 0]
    assert result.summary["validation_loss"] < 0.15
    assert result.summary["repeat_action_loss"] is None


def test_cloning_goes_on_from_a_given_policy_in_its_own_shape():
    first = clone(GRADED.episodes, plan_steps=3, p_size=(5, 5), clone_steps=50).policy
    settings = resolve(algorithm="bc", clone_steps=50)
    second = train(settings, demonstrations=GRADED, init_policy=first).last_policy
    assert second.plan_steps == 3
    assert 0 < np.abs(second.weights["dense1"]["weights"] - first.weights["dense1"]["weights"]).max() < 0.05


def test_demonstrations_too_large_to_copy_give_the_same_policy(monkeypatch):
    rng = np.random.default_rng(0)
    # Every other episode lacks its last observation, and the walks have pauses.
    walks = [(rng.normal(size=(steps + 1, 3)) * (rng.random((steps + 1, 1)) < 0.7)).cumsum(0) for steps in range(1, 40)]
    episodes = [Episode(walk[: len(walk) - len(walk) % 2], walk[:-1, :2]) for walk in walks]
    copied = clone(episodes, clone_steps=50, plan_steps=3)
    monkeypatch.setattr(borrowed, "MOST_COPIED_BYTES", 0)
    monkeypatch.delattr(borrowed, "Memory")
    looked_up = clone(episodes, clone_steps=50, plan_steps=3)
    np.testing.assert_equal(looked_up.policy.arrays(), copied.policy.arrays())
    assert looked_up.summary["validation_loss"] == copied.summary["validation_loss"]


def test_wide_observations_are_cloned_in_small_batches_with_progress_in_the_log(monkeypatch, caplog):
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(10, 50, 2))
    episodes = [Episode(each @ np.tile(np.eye(2), 600), np.abs(each)) for each in causes]
    monkeypatch.setattr(progress, "LOG_SECONDS", 0)
    with caplog.at_level("INFO", progress.__name__):
        assert clone(episodes, clone_steps=300).summary["validation_loss"] < 0.1
    lines = [line for line in caplog.messages if line.startswith("Cloning")]
    assert (lines[0], lines[-1]) == ("Cloning: 8 of 300 updates.", "Cloning: 300 of 300 updates.")


def test_half_mgail_keeps_the_best_half():
    scores = build_driver(GRADED, algorithm="half_mgail").algorithm.er_expert.scores
    assert sorted(round(score.total) for score in scores.values()) == [5, 6, 7, 8, 9]
