import dataclasses
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete

import amgail
from amgail import InputError, Policy
from amgail.policies.columns import arranged
from mgail.common import Normalization
from tests.amgail.toys import TOY, Toy, planning, samples, toy_kwargs, untrained

COLUMNS = ("vel_x", "pos_z", "pos_x")
SPACE = Dict(vel=Box(-1, 1, (1,)), pos=Box(2, 3, (2,)))
SORTED = Dict(dict(SPACE))


def world(space=SORTED):
    env = Toy(length=6)
    env.observation_space = space
    return env


def clone(columns=COLUMNS, mean=(0, 2.5, 2.5)):
    """As if from a log without an environment. It has a skip layer."""
    statistics = Normalization(np.float32(mean), np.float32([0.6, 0.3, 0.2]), *np.float32([[0, 0], [0.1, 0.1]]))
    return dataclasses.replace(planning(untrained()), env="", columns=columns, normalization=statistics)


def row(observation):
    return np.concatenate([observation["vel"], observation["pos"][..., ::-1]], axis=-1)


class ByHand:
    def __init__(self, policy, flatten=row):
        self.policy, self.flatten, self.reset = policy, flatten, policy.reset

    def __call__(self, observation):
        return self.policy(self.flatten(observation))


def assert_plays_as(policy, by_hand, space=SORTED):
    found, expected = (amgail.record(each, 2, env=lambda: world(space)).episodes for each in (policy, by_hand))
    for one, other in zip(found, expected, strict=True):
        assert np.ptp(other.actions[:, 1]) > 0.01
        np.testing.assert_allclose(one.actions, other.actions, atol=1e-5)


def test_a_saved_clone_is_played_in_the_environments_order(tmp_path):
    assert list(SORTED) == ["pos", "vel"]
    clone().save(tmp_path / "p.npz")
    assert_plays_as(tmp_path / "p.npz", ByHand(clone()))


def test_a_column_that_holds_a_choice_is_read_from_its_one_hot_values():
    space = Dict({"gear": Discrete(3, start=-1), "pos": Box(2, 3, (2,))})
    policy = clone(("gear", "pos_z", "pos_x"))
    assert_plays_as(policy, ByHand(policy, lambda each: np.hstack([each["gear"], each["pos"][::-1]])), space)


def test_a_dict_policy_is_played_under_another_order_of_its_keys():
    policy = arranged(clone(), world())
    assert_plays_as(policy, ByHand(clone()), Dict([("vel", SPACE["vel"]), ("pos", SPACE["pos"])]))


def test_a_policy_is_unchanged_in_its_own_space():
    policy = untrained(TOY, toy_kwargs("dict"))
    _, batch = samples("dict")
    np.testing.assert_array_equal(arranged(policy, Toy("dict"))(batch), policy(batch), strict=True)


@pytest.mark.parametrize("batch", [(), (1,), (2,), (5,)])
def test_it_is_called_with_a_dict_or_a_batch_of_them(batch):
    rng = np.random.default_rng(0)
    observation = {"pos": rng.uniform(2, 3, (*batch, 2)), "vel": rng.uniform(-1, 1, (*batch, 1)), "note": "unused"}
    np.testing.assert_array_equal(clone()(observation), clone()(row(observation)), strict=True)


def test_a_logs_row_is_a_dict_too():
    np.testing.assert_array_equal(clone()({"pos_x": 2.1, "pos_z": 2.7, "vel_x": 0.5}), clone()([0.5, 2.7, 2.1]))


@pytest.mark.parametrize(
    ("observation", "message"),
    [
        ({"pos": [2, 3], "speed": [0]}, "needs vel_x, and the observation has only pos, speed"),
        ({"pos": [2, 3, 4], "vel": [0]}, "2 for pos, 1 for vel"),
        ({"pos": [2, 3, 4, 5], "vel": [0, 1]}, "2 for pos, 1 for vel"),
    ],
)
def test_a_dict_that_does_not_fit_is_refused(observation, message):
    with pytest.raises(InputError, match=message):
        clone()(observation)


def test_names_that_say_nothing_of_the_keys_are_refused():
    with pytest.raises(InputError, match="u, z, x, and nothing says which of them belong to the observation's pos"):
        amgail.evaluate(clone(("u", "z", "x")), env=world)


@pytest.mark.parametrize("columns", [(), ("obs_0", "obs_1", "obs_2")])
def test_numbered_columns_are_the_flat_observation_unless_they_fit_only_in_another_order(columns):
    policy = clone(columns, mean=(2.5, 2.5, 0))
    assert_plays_as(policy, ByHand(policy, lambda each: gymnasium.spaces.flatten(SORTED, each)))
    with pytest.raises(InputError, match="all would fit if they were vel, pos"):
        amgail.evaluate(clone(columns), env=world)


@pytest.mark.parametrize("trained_in_a_dict", [False, True])
def test_it_follows_the_order_of_new_demonstrations(trained_in_a_dict):
    policy = dataclasses.replace(arranged(clone(), world()), columns=()) if trained_in_a_dict else clone()
    moved = arranged(policy, Toy(), ("PosX", "VelX", "PosZ"))
    np.testing.assert_allclose(moved([2.1, 0.5, 2.7]), clone()([0.5, 2.7, 2.1]), atol=1e-6)


def test_columns_that_are_both_renamed_and_moved_are_refused():
    assert arranged(clone(), Toy(), ("speed", "pos_z", "pos_x")).columns == ("speed", "pos_z", "pos_x")
    with pytest.raises(InputError, match="have pos_x elsewhere"):
        arranged(clone(), Toy(), ("pos_x", "pos_z", "speed"))


def test_a_run_stores_its_columns_and_goes_on_in_an_environment(tmp_path):
    rows = np.column_stack([np.arange(40) // 10, np.random.default_rng(0).normal([0, 2, 2, 0, 0], 0.1, (40, 5))])
    np.savetxt(tmp_path / "log.csv", rows, delimiter=",", header="episode,vel_x,pos_z,pos_x,a,b", comments="")
    given = {"demos": tmp_path / "log.csv", "action_columns": "a,b", "algorithm": "bc", "clone_steps": 50}
    amgail.train(run_dir=tmp_path / "run", observation_columns=COLUMNS, p_size=(8, 8), **given)
    first = Policy.load(tmp_path / "run")
    assert first.columns == COLUMNS

    starts = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("amgail.runs.training._complete", lambda run, *_: starts.append(run.trainer.policy()))
        amgail.train(world, init_policy=first, **given)
    observation = {"pos": np.float32([2.1, 2.4]), "vel": np.float32([0.3])}
    assert starts[0].columns == ("pos_x", "pos_z", "vel_x")
    np.testing.assert_allclose(starts[0](observation), first(row(observation)), atol=1e-5)


def test_a_call_with_a_dict_needs_only_numpy(tmp_path):
    clone().save(tmp_path / "p.npz")
    program = """
import sys, numpy.random
before = set(sys.modules)
import amgail
amgail.Policy.load("p.npz")({"pos": [2, 3], "vel": [0]})
print(*sorted({name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names - {"numpy"}))
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True).split() == [
        "amgail",
        "mgail",
    ]
