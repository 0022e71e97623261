import re
import sys

import gymnasium
import numpy as np
import pytest

from amgail import InputError, demos, evaluate
from amgail.tasks.arguments import kwargs_text
from amgail.tasks.environments import checked_factory, make_gym
from mgail.environment import MAX_EPISODE_STEPS, Environment
from mgail.episode import End, Episode
from tests.amgail.toys import TOY, Toy, toy_kwargs


@pytest.mark.filterwarnings("ignore:.*out of date")
@pytest.mark.parametrize(
    ("env_id", "env_kwargs", "message"),
    [
        ("Hopper-v1", "{}", "Use Hopper-v5"),
        ("InvertedPendulum-v2", "{}", "Use InvertedPendulum-v5"),
        ("Ant-v3", "{}", "Use Ant-v5"),
        ("Pendulum-v0", "{}", "Pendulum-v1"),
        ("Hoper-v5", "{}", "Did you mean: `Hopper`"),
        ("", "{}", "Name an environment"),
        ("no_such_module:Toy-v0", "{}", "No module named 'no_such_module'"),
        ("Pendulum-v1", '{"gravity": 1}', "gravity"),
        ("Pendulum-v1", "g=1", "must be a JSON object"),
        (TOY, toy_kwargs(actions="switches"), "only Box and Discrete"),
        (TOY, toy_kwargs(observations="sequence"), "cannot be flattened"),
    ],
)
def test_an_unusable_environment_is_named(env_id, env_kwargs, message):
    with pytest.raises(InputError, match=re.escape(message)):
        evaluate(print, env=env_id, env_kwargs=env_kwargs)


def test_an_id_with_a_module_finds_it_in_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "my_envs.py").write_text("import gymnasium\ngymnasium.register('Mine-v0', 'tests.amgail.toys:Toy')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each])
    assert make_gym("my_envs:Mine-v0", '{"length": 7}').unwrapped.length == 7
    del gymnasium.registry["Mine-v0"]


@pytest.mark.parametrize(
    ("env_kwargs", "length"), [({}, MAX_EPISODE_STEPS), ({"max_episode_steps": 1200}, 1200), ({"length": 3}, 3)]
)
def test_episodes_are_bounded_without_a_time_limit(env_kwargs, length):
    assert evaluate(lambda _: [0, 0], 1, env=TOY, env_kwargs=env_kwargs)["lengths"] == [length]


def test_a_factorys_mistakes_are_named():
    shared = Toy()
    with pytest.raises(InputError, match="or a function that makes"):
        checked_factory(shared, None)
    with pytest.raises(InputError, match="passes its own arguments"):
        checked_factory(Toy, {"length": 3})
    with pytest.raises(InputError, match="not None"):
        checked_factory(lambda: None, None)()
    make = checked_factory(lambda: gymnasium.Wrapper(shared), None)
    make()
    with pytest.raises(InputError, match="a new environment at each call"):
        make()


def test_arguments_that_cannot_be_saved_point_to_a_factory():
    with pytest.raises(InputError, match="use a factory"):
        kwargs_text({"reward": print})


@pytest.mark.parametrize(
    ("lengths", "ends"),
    [([1500, 40, 1500], [End.TIME_LIMIT, End.TERMINATED, End.TIME_LIMIT]), ([1500, 40], [End.TERMINATED] * 2)],
)
def test_a_logs_time_outs_are_found_without_a_declared_limit(lengths, ends):
    log = demos.Demonstrations([Episode(np.zeros((steps + 1, 3)), np.zeros((steps, 2))) for steps in lengths])
    assert [each.end for each in demos.fit(log, Environment(Toy(), 0), True)] == ends
