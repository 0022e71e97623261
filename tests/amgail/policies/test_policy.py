import dataclasses
import pickle
import subprocess
import sys

import numpy as np
import pytest
from gymnasium import spaces

from amgail import InputError, Policy
from amgail.policies import observations
from amgail.policies.policy import BEST_FILE
from tests.amgail.toys import ACTIONS, OBSERVATIONS, TOY, planning, samples, toy_kwargs, untrained

KINDS = ["vector", "image", "choice", "tuple", "dict"]


def network(policy, inputs):
    for name in ("dense0", "dense1", "dense2"):
        inputs = inputs @ policy.weights[name]["weights"].astype(float) + policy.weights[name]["biases"]
        inputs = inputs if name == "dense2" else inputs.clip(min=0)
    return inputs


def normalised(policy, states):
    return (states - policy.normalization.states_mean) / policy.normalization.states_std


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_policy_flattens_as_gymnasium_does(kind, tmp_path):
    untrained(TOY, toy_kwargs(kind)).save(tmp_path / BEST_FILE)
    parts = Policy.load(tmp_path).parts
    singles, batch = samples(kind)
    expected = np.float32([spaces.flatten(OBSERVATIONS[kind], each) for each in singles])
    np.testing.assert_array_equal([observations.flatten(parts, each) for each in singles], expected, strict=True)
    np.testing.assert_array_equal(observations.flatten(parts, batch), expected, strict=True)


def test_a_part_of_another_kind_is_taken_already_flat():
    space = spaces.Dict(word=spaces.Text(4), x=spaces.Box(0, 1, (2,)), seed=0)
    sample = space.sample()
    given = {**sample, "word": spaces.flatten(space["word"], sample["word"])}
    np.testing.assert_array_equal(
        observations.flatten(observations.parts_of(space), given), spaces.flatten(space, sample)
    )


@pytest.mark.parametrize("actions", ["vector", "matrix", "choice"])
def test_actions_are_the_networks_within_bounds(actions):
    policy, space = untrained(TOY, toy_kwargs("vector", actions)), ACTIONS[actions]
    singles, batch = samples("vector")
    output = network(policy, normalised(policy, batch))
    if actions == "choice":
        expected = output.argmax(axis=1) - 1
    else:
        raw = (output * policy.normalization.actions_std + policy.normalization.actions_mean).reshape(-1, *space.shape)
        expected = raw.clip(space.low, space.high)
        assert 0 < (expected != raw).mean() < 1
    assert len(np.unique(expected)) > 1
    np.testing.assert_allclose(policy(batch), expected, atol=1e-5)
    np.testing.assert_allclose([policy(each) for each in singles], expected, atol=1e-5)
    assert all(policy(each) in space for each in singles)


@pytest.mark.parametrize(
    ("kind", "observation", "message"),
    [
        ("vector", [1, 2], r"shape \(3,\), not of shape \(2,\)"),
        ("vector", {"x": 1}, r"numbers of shape \(3,\)"),
        ("choice", 3, "one of its space's choices"),
        ("choice", 0.5, "one of its space's choices"),
        ("dict", {"joints": [0, 0]}, r"observation\['Camera-1'\]"),
        ("dict", np.zeros(29), r"observation\['joints'\]"),
        ("tuple", ([1, 2], [0.0]), "batches of different sizes"),
    ],
)
def test_a_wrong_observation_is_named(kind, observation, message):
    with pytest.raises(InputError, match=message):
        untrained(TOY, toy_kwargs(kind))(observation)


def test_a_code_acts_as_its_one_hot_input(tmp_path):
    untrained(TOY, toy_kwargs(actions="vector"), n_codes=3).save(tmp_path / "coded.npz")
    policy = Policy.load(tmp_path / "coded.npz")
    _, batch = samples("vector")
    assert policy.n_codes == 3
    for code in range(3):
        output = network(policy, np.hstack([normalised(policy, batch), np.eye(3)[[code] * len(batch)]]))
        expected = policy.normalization.raw_actions(output).clip(policy.low, policy.high)
        np.testing.assert_allclose(policy.with_code(code)(batch), expected, atol=1e-5)
    with pytest.raises(InputError, match="--code=0"):
        policy(batch)
    for code in (-1, 3, 0.5):
        with pytest.raises(InputError, match="from 0 to 2"):
            policy.with_code(code)
    with pytest.raises(InputError, match="takes no code"):
        policy.with_code(0).with_code(0)


def test_a_plan_is_the_best_scored_one_plus_the_skip_layer(tmp_path):
    planning(untrained(TOY, toy_kwargs("vector", "vector"))).save(tmp_path / "p.npz")
    policy = Policy.load(tmp_path / "p.npz")
    _, batch = samples("vector")
    states = hidden = normalised(policy, batch)

    def layer(name, inputs):
        return inputs @ policy.weights[name]["weights"].astype(float) + policy.weights[name]["biases"]

    for name in ("dense0", "dense1", "dense2"):
        hidden = layer(name, hidden).clip(min=0)
    chosen = layer("choice", hidden).argmax(axis=1)
    assert len(set(chosen)) > 1
    plans = layer("dense3", hidden).reshape(len(batch), 4, -1)[np.arange(len(batch)), chosen] + layer("skip", states)
    expected = policy.normalization.raw_actions(plans.reshape(len(batch), 3, -1)).clip(policy.low, policy.high)
    np.testing.assert_allclose(policy.plan(batch), expected, atol=1e-4)


def test_a_plan_is_played_out_unless_reset_and_a_batch_leaves_it_alone():
    policy = planning(untrained(TOY, toy_kwargs("vector", "vector")))
    singles, batch = samples("vector")
    plans, played = policy.plan(batch), []
    for each in singles[:4]:
        played.append(policy(each))
        np.testing.assert_allclose(policy(batch), plans[:, 0], atol=1e-5)
    policy.reset()
    np.testing.assert_allclose([*played, policy(singles[4])], [*plans[0], plans[3, 0], plans[4, 0]], atol=1e-5)


def test_arrays_and_pickling_keep_everything():
    policy = untrained(TOY, toy_kwargs("dict", "choice"))
    for copy in (Policy.from_arrays(policy.arrays()), pickle.loads(pickle.dumps(policy))):
        np.testing.assert_equal(dataclasses.asdict(copy), dataclasses.asdict(policy))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 3}, "format version 3"),
        ({"plan_steps": 2}, "dense2/weights"),
        ({"layers": ["dense0", "dense2"]}, "damaged"),
        ({"dense1/weights": np.zeros((16, 3), np.float32)}, r"dense1/weights .* \(16, 16\)"),
        ({"dense2/biases": np.float32([0, np.nan])}, "dense2/biases should be finite"),
        ({"states_std": np.zeros(3, np.float32)}, "states_std"),
        ({"observation": "[[[], [4], []]]"}, "dense0/weights"),
        ({"observation": "{"}, "damaged"),
        ({"low": np.float32([1, 0])}, "bounds"),
        ({"env": np.array([print], object)}, "allow_pickle"),
    ],
)
def test_an_altered_file_is_refused(changes, message, tmp_path):
    np.savez(tmp_path / "p.npz", **{**untrained().arrays(), **changes})
    with pytest.raises(InputError, match=message) as refusal:
        Policy.load(tmp_path / "p.npz")
    assert "p.npz" in str(refusal.value)


def test_missing_cut_and_foreign_files_are_refused(tmp_path):
    path = tmp_path / "p.npz"
    with pytest.raises(InputError, match=f"Cannot read .*{BEST_FILE}"):
        Policy.load(tmp_path)
    untrained().save(path)
    whole = path.read_bytes()
    np.savez(path, observations=np.zeros((3, 2)))
    for content in (path.read_bytes(), b"", whole[:-100], whole[:500] + bytes(8) + whole[508:]):
        path.write_bytes(content)
        with pytest.raises(InputError, match="damaged or is not a policy file"):
            Policy.load(path)


def test_running_a_policy_needs_only_numpy(tmp_path):
    policy = untrained(TOY, toy_kwargs("tuple"))
    policy.save(tmp_path / "p.npz")
    program = """
import sys, amgail
assert "numpy" not in sys.modules
print(amgail.Policy.load("p.npz")((2, 0.5)).tolist(), *{"tensorflow", "gymnasium", "mujoco"} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert output.strip() == str(policy((2, 0.5)).tolist())
