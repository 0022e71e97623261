import dataclasses
import shlex
import sys

import gymnasium
import numpy as np
import pytest

from amgail import InputError, TrainingError, evaluate
from tests.amgail.toys import TOY, Toy, toy_kwargs, untrained


def test_the_score_is_that_of_a_plain_gymnasium_loop():
    seeds = []

    class Noted(gymnasium.Wrapper):
        def reset(self, *, seed=None, options=None):
            seeds.append(seed)
            return super().reset(seed=seed)

    policy = untrained("InvertedPendulum-v5")
    score = evaluate(policy, 3, seed=4, env=lambda: Noted(gymnasium.make(policy.env)))
    gym, returns = gymnasium.make(policy.env), []
    for seed in seeds:
        observation, total, ended = gym.reset(seed=seed)[0], 0, False
        while not ended:
            observation, reward, ended, _, _ = gym.step(policy(observation))
            total += reward
        returns.append(total)
    assert len(set(seeds)) == score["episodes"] == 3
    assert (score["returns"], score["return_mean"], score["return_std"]) == (returns, np.mean(returns), np.std(returns))


@pytest.mark.parametrize(("observations", "actions"), [("dict", "matrix"), ("choice", "choice"), ("image", "vector")])
def test_a_policy_scores_as_it_does_when_called_on_raw_observations(observations, actions):
    policy = untrained(TOY, toy_kwargs(observations, actions))
    as_function = evaluate(lambda each: policy(each), 4, env=TOY, env_kwargs=policy.env_kwargs)
    assert evaluate(policy, 4) == as_function != evaluate(policy, 4, seed=1)


def test_overrides_replace_what_the_policy_stored(caplog):
    policy = untrained("Pendulum-v1", '{"max_episode_steps": 4}')
    assert evaluate(policy, 1, env="Pendulum-v1")["lengths"] == [4]
    assert evaluate(policy, 1, env_kwargs={"max_episode_steps": 6})["lengths"] == [6]
    assert evaluate(policy, 1, env_kwargs={})["lengths"] == [200]
    assert evaluate(dataclasses.replace(policy, env="Other-v0"), 1, env="Pendulum-v1")["lengths"] == [200]


def test_a_file_imports_no_module_unless_the_user_names_it(tmp_path, monkeypatch):
    (tmp_path / "stored_module.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    env = "stored_module:Toy-v0"
    dataclasses.replace(untrained(TOY, toy_kwargs()), env=env).save(tmp_path / "p.npz")
    with pytest.raises(InputError, match=f"add --env={env}"):
        evaluate(tmp_path / "p.npz")
    assert "stored_module" not in sys.modules
    assert evaluate(tmp_path / "p.npz", 1, env=env)["lengths"] == [5]
    assert "stored_module" in sys.modules


@pytest.mark.parametrize("layout", ['"my robot.xml"', '{"parts": [1, "/etc/robot"]}', '"module:name"'])
def test_a_file_names_no_file_unless_the_user_repeats_it(layout, tmp_path):
    policy = untrained("Toy-v0", f'{{"length": 2, "layout": {layout}}}')
    policy.save(tmp_path / "p.npz")
    with pytest.raises(InputError) as refusal:
        evaluate(tmp_path / "p.npz", env="Toy-v0")
    assert f"--env_kwargs={shlex.quote(policy.env_kwargs)}" in str(refusal.value)
    assert evaluate(tmp_path / "p.npz", env_kwargs=policy.env_kwargs) == evaluate(policy)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"env_kwargs": toy_kwargs("image")}, "size 3; those of Toy-v0 have 60"),
        ({"env_kwargs": toy_kwargs(actions="matrix")}, r"actions of shape \(2,\); Toy-v0 takes Box"),
        ({"env_kwargs": toy_kwargs(actions="choice")}, "takes Discrete"),
        ({"episodes": 0}, "episodes must be"),
        ({"seed": -1}, "seed must be"),
        ({"code": 0}, "takes no code"),
        ({"video": "a.mp4", "render": True}, "choose one"),
        ({"env": Toy, "render": True}, "render_mode='human'"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(untrained(), **arguments)


def test_a_policy_from_a_factory_needs_an_environment():
    with pytest.raises(InputError, match="from a factory"):
        evaluate(dataclasses.replace(untrained(), env=""))


def test_infogail_needs_a_code():
    policy = untrained(TOY, toy_kwargs(), n_codes=2)
    assert evaluate(policy, code=1) == evaluate(policy.with_code(1)) != evaluate(policy, code=0)
    with pytest.raises(InputError, match="--code=0"):
        evaluate(policy)


@pytest.mark.parametrize(
    ("actions", "answer"),
    [
        ("vector", None),
        ("vector", [0, np.nan]),
        ("vector", ([0, 0], None)),
        ("choice", 2),
        ("choice", 0.5),
        ("choice", [0, 1]),
    ],
)
def test_a_functions_wrong_action_is_shown(actions, answer):
    with pytest.raises(InputError, match=r"returned .* takes an action in"):
        evaluate(lambda _: answer, env=TOY, env_kwargs=toy_kwargs(actions=actions))


def test_a_functions_error_is_named():
    with pytest.raises(TrainingError, match="raised ZeroDivisionError"):
        evaluate(lambda _: 1 / 0, env=TOY)


def test_render_draws_each_step_once(capsys):
    evaluate(untrained(TOY, toy_kwargs(length=2)), 2, render=True)
    assert capsys.readouterr().out == "drew step 1\ndrew step 2\n" * 2


class Brittle(Toy):
    """Every second episode succeeds after four steps, and the others diverge in their second."""

    def __init__(self, reward):
        super().__init__(length=4)
        self.reward, self.episodes = reward, 0

    def step(self, action):
        observation, _, *ends, _ = super().step(action)
        self.episodes += self.time == 1
        diverges = self.time == 2 and self.episodes % 2
        return observation, np.nan if diverges else self.reward, *ends, {"is_success": True}


@pytest.mark.parametrize(("reward", "returns"), [(1, [1, 4]), (-1, [-4, -4])])
def test_a_diverged_episode_counts_as_a_failure_and_never_pays(reward, returns):
    score = evaluate(untrained(), 2, env=lambda: Brittle(reward))
    assert (score["returns"], score["success_rate"], score["length_mean"]) == (returns, 0.5, 2.5)


def test_a_policy_that_always_diverges_still_gets_its_score():
    score = evaluate(untrained(), 30, env=lambda: Brittle(np.nan))
    assert (score["return_mean"], score["diverged_episodes"]) == (0, 30)


def test_a_policy_is_reset_at_each_episodes_start(monkeypatch):
    policy, resets = untrained(TOY, toy_kwargs()), []
    monkeypatch.setattr(type(policy), "reset", lambda _: resets.append(True))
    assert evaluate(policy, 3)["success_rate"] is None
    assert len(resets) == 3
