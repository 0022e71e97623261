"""Success, the choice of the best policy, and what a run says of itself."""

import dataclasses

import numpy as np
import pytest
from gymnasium.spaces import Discrete

import amgail
from amgail.demos import Demonstrations
from amgail.policies.policy import Policy
from amgail.runs.no_environment import NoEnvironment
from mgail.episode import Episode
from mgail.errors import InputError
from tests import runs
from tests.amgail.runs.levers import OFFLINE, OFFLINE_FROM_A_POLICY, Lever, pull, run
from tests.amgail.toys import TOY, Toy


def test_success_is_logged_reaches_its_target_and_outranks_the_return(tmp_path):
    result = run([0, 1, 0], tmp_path, target_success=0.9, n_episodes_test=3)
    assert [(line["success_rate"], line["length_mean"]) for line in runs.metrics(tmp_path)] == [(0, 1), (1, 1), (0, 1)]
    assert (result.summary["solved_iteration"], result.summary["final_success_rate"]) == (1, 0)
    assert pull(Policy.load(tmp_path)) == 1
    assert run([0, 1, 0], target_success=0.9, stop_when_solved=True).summary["iterations"] == 2


def test_a_test_that_diverges_reaches_no_target_and_is_not_the_best():
    result = run([0, -1], target_return=-0.5, n_episodes_test=30)
    assert [test.reaches(-0.5) for test in result.tests] == [True, False]
    assert pull(result.policy) == 0


def test_the_final_sees_through_a_lucky_test():
    pulls = [0.25] * 30 + [0.75]
    lucky = run(pulls, n_episodes_test=1, practice=100)
    assert any(test.success_rate == 1 and test.return_mean > lucky.tests[-1].return_mean for test in lucky.tests)
    assert (pull(lucky.policy), lucky.summary["best_policy"]["episodes"]) == (0.75, 50)


def test_the_final_takes_at_most_half_of_the_runs_steps():
    summary = run([0.5] * 5, n_episodes_test=2, practice=10).summary
    assert 0 < summary["test_env_steps"] - 10 <= (50 + 10) / 2


def test_the_first_test_is_the_initial_policys_and_it_stays_the_best_if_training_wrecks_it(tmp_path):
    run([1], tmp_path / "first")
    given = {"init_policy": str(tmp_path / "first"), "practice": 100}
    result = run([0, 0, 0], tmp_path / "second", n_train_iters=2, **given)
    assert [(test.iteration, test.env_steps, test.success_rate) for test in result.tests[:2]] == [
        (-1, 0, 1), (0, 100, 0)
    ]  # fmt: skip
    (tmp_path / "first").rename(tmp_path / "moved")
    longer = run([0, 0, 0], tmp_path / "second", options={"resume": True}, **given)
    assert [test.iteration for test in longer.tests] == [-1, 0, 1, 2]
    assert pull(result.policy) == pull(longer.policy) == 1


def test_an_initial_policy_is_tested_within_its_own_bounds_and_trained_within_the_runs():
    narrow = dataclasses.replace(run([1]).policy, low=np.float32([0]), high=np.float32([0.25]))
    demonstrations = Demonstrations([Episode(np.zeros((2, 1)), np.ones((1, 1)))] * 2)
    result = amgail.train(Lever, demonstrations, algorithm="bc", clone_steps=1, init_policy=narrow)
    assert [test.return_mean for test in result.tests] == pytest.approx([-0.25, -1], abs=0.01)
    assert (result.last_policy.low, result.last_policy.high) == (-1, 1)


def test_an_initial_policy_that_cannot_be_used_is_refused(tmp_path):
    options = {"init_policy": run([1]).policy}
    with pytest.raises(InputError, match="cannot start from a saved policy"):
        run([1], tmp_path / "run", options=options, algorithm=OFFLINE)
    with pytest.raises(InputError, match="init_policy takes observations of size 1"):
        runs.run(runs.tiny(), tmp_path / "run", **options)
    assert not any(tmp_path.iterdir())


def test_offline_learning_says_that_it_will_step_the_environment_or_leaves_it_alone(caplog, monkeypatch):
    run([1], algorithm=OFFLINE)
    assert "its tests will reset and step Lever" in caplog.text
    caplog.clear()
    monkeypatch.delattr(Lever, "step")
    monkeypatch.setattr(Lever, "reset", None)
    result = run([0, 1], algorithm=OFFLINE, n_episodes_test=0)
    assert (result.tests, pull(result.policy), caplog.text) == ([], 1, "")


@pytest.mark.parametrize(
    ("actions", "choices"), [([[1], [3]], Discrete(3, start=1)), ([[0, 1], [1, 2]], None), ([[0], [0.5]], None)]
)
def test_without_an_environment_the_data_gives_the_action_space(actions, choices):
    space = NoEnvironment(Demonstrations([Episode(np.zeros((2, 1)), np.array(actions))])).action_space
    assert space == choices if choices else [space.low.tolist(), space.high.tolist()] == actions


def test_a_run_that_gained_nothing_says_what_it_saw():
    stalled = " ".join(run([0, 0], start=0.5).summary["advice"])
    for seen in "no better than it began", "succeeded yet", "observed values 0", "No episode has been promoted", "Try":
        assert seen in stalled
    assert "initial states" not in " ".join(run([0, 0]).summary["advice"])
    assert run([0, 1]).summary["advice"] == run([1, 1]).summary["advice"] == []


def test_the_advice_names_the_logs_own_columns(tmp_path):
    (path := tmp_path / "log.csv").write_text("trial,angle,action\n1,0.5,1\n2,0.5,1\n")
    options = {"demonstrations": amgail.demos.load(path, observation_columns="angle")}
    assert "in the columns angle." in " ".join(run([0, 0], options=options).summary["advice"])


def test_without_an_environment_an_initial_policy_is_compared_with_the_data():
    shown = Demonstrations([Episode(np.zeros((2, 1)), np.full((1, 2), 0.5))])
    options = {"init_policy": run([1]).policy, "demonstrations": shown, "env_factory": None}
    with pytest.raises(InputError, match=r"shape \(1,\), and the demonstrations have .* actions of shape \(2,\)"):
        run([1], options=options, algorithm=OFFLINE_FROM_A_POLICY)


@pytest.mark.parametrize(("env", "said"), [("Pendulum-v1", True), ("InvertedPendulum-v5", False)])
def test_a_faithful_run_on_another_task_points_to_the_tuned_recipe(caplog, env, said):
    runs.run(runs.tiny(env=env, n_train_iters=1))
    assert ("--recipe=tuned" in caplog.text) == said


@pytest.mark.filterwarnings("ignore:.*HumanRendering")
def test_render_shows_the_tests_of_an_environment_that_only_returns_frames(monkeypatch):
    pygame, shown = pytest.importorskip("pygame"), []
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(pygame.display, "flip", lambda: shown.append(True))
    monkeypatch.setitem(Toy.metadata, "render_modes", ["rgb_array"])
    settings = runs.tiny(env=TOY, env_kwargs='{"length": 3}', n_train_iters=1, er_agent_size=10, render=True)
    episode = Episode(np.zeros((4, 3)), np.zeros((3, 2)), np.zeros(3))
    runs.train(settings, demonstrations=Demonstrations([episode]))
    assert len(shown) == 3 * settings.n_episodes_test
