import dataclasses
import functools
import operator
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest

from amgail import InputError, export
from amgail.policies.exporting import input_names
from amgail.policies.observations import Part
from mgail.stack import tf
from tests.amgail.toys import TOY, planning, samples, toy_kwargs, untrained

CASES = [("vector", "vector"), ("dict", "matrix"), ("tuple", "choice"), ("image", "choice"), ("choice", "vector")]

# It knows nothing of amgail.
RUN_SAVED_MODELS = """
import sys, numpy as np, tensorflow as tf
for folder in sys.argv[1:]:
    model, inputs = tf.saved_model.load(folder), dict(np.load(folder + "-in.npz"))
    served = model.signatures["serving_default"](**inputs)["action"]
    np.save(folder + "-out.npy", [model(*inputs.values()), served])
"""


def case(observations, actions):
    """A policy, a batch by input name, and our own actions."""
    policy = untrained(TOY, toy_kwargs(observations, actions))
    _, batch = samples(observations)
    inputs = {
        name: functools.reduce(operator.getitem, part.path, batch).astype(np.int64 if part.choices else np.float32)
        for name, part in zip(input_names(policy), policy.parts, strict=True)
    }
    assert len(np.unique(policy(batch), axis=0)) > 1
    return policy, inputs, policy(batch)


@pytest.mark.parametrize(("observations", "actions"), CASES)
def test_onnxruntime_gives_our_actions(observations, actions, tmp_path):
    policy, inputs, expected = case(observations, actions)
    export(policy, tmp_path / "p.onnx")
    onnx.checker.check_model(tmp_path / "p.onnx", full_check=True)
    (found,) = onnxruntime.InferenceSession(tmp_path / "p.onnx").run(["action"], inputs)
    assert (found.shape, found.dtype) == (expected.shape, np.int64 if actions == "choice" else np.float32)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_saved_model_gives_our_actions_in_a_new_process(tmp_path):
    expected = {}
    for observations, actions in CASES:
        policy, inputs, expected[observations] = case(observations, actions)
        export(policy, tmp_path / observations)
        np.savez(tmp_path / f"{observations}-in.npz", **inputs)
    subprocess.run([sys.executable, "-c", RUN_SAVED_MODELS, *expected], cwd=tmp_path, check=True)
    for name, actions in expected.items():
        found = np.load(tmp_path / f"{name}-out.npy")
        assert found.shape == (2, *actions.shape)
        np.testing.assert_allclose(found, [actions, actions], atol=1e-5)


@pytest.mark.parametrize("actions", ["matrix", "choice"])
def test_both_runtimes_give_our_plans(actions, tmp_path):
    policy = planning(untrained(TOY, toy_kwargs("vector", actions)))
    batch = samples("vector")[1].astype(np.float32)
    export(policy, tmp_path / "p.onnx")
    export(policy, tmp_path / "model")
    onnx.checker.check_model(tmp_path / "p.onnx", full_check=True)
    served = tf.saved_model.load(str(tmp_path / "model")).signatures["serving_default"](observation=batch)
    from_onnx = onnxruntime.InferenceSession(tmp_path / "p.onnx").run(["action", "plan"], {"observation": batch})
    for action, plan in from_onnx, (served["action"], served["plan"]):
        np.testing.assert_allclose(action, policy(batch), atol=1e-5)
        np.testing.assert_allclose(plan, policy.plan(batch), atol=1e-5)


def test_inputs_are_named_after_the_keys():
    policy = untrained(TOY, toy_kwargs("dict"))
    keys = ["joints", "camera_1", "gears", "arm_held", "arm_tool_0"]
    assert input_names(policy) == [f"observation_{key}" for key in keys]
    alike = dataclasses.replace(policy, parts=(Part(("x",), ()), Part(("X",), ())))
    assert input_names(alike) == ["observation_x_0", "observation_x_1"]


def test_nothing_is_replaced_unasked_and_a_folder_never(tmp_path):
    (tmp_path / "p.onnx").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        export(untrained(), tmp_path / "p.onnx")
    with pytest.raises(InputError, match="needs a new folder"):
        export(untrained(), tmp_path, overwrite=True)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    monkeypatch.delitem(sys.modules, "amgail.policies.onnx_model", raising=False)
    with pytest.raises(InputError, match=r"pip install '\.\[onnx\]'"):
        export(untrained(), tmp_path / "p.onnx")
