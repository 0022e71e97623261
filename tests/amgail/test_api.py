"""Training as a user would, on environments unlike the paper's."""

import subprocess
import sys

import numpy as np
import pytest

import amgail
from tests.amgail.toys import ACTIONS, TOY, Toy, samples
from tests.support import TINY


def test_every_public_name_exists():
    assert all(getattr(amgail, name).__doc__ for name in amgail.__all__)
    assert set(amgail.__all__) <= set(dir(amgail))
    assert not hasattr(amgail, "absent")


def test_an_id_with_a_module_arguments_dict_observations_and_matrix_actions(tmp_path):
    env_kwargs = {"observations": "dict", "actions": "matrix", "max_episode_steps": 6}
    rng = np.random.default_rng(0)
    amgail.record(lambda _: rng.uniform(-0.5, 0.2, (2, 3)), 4, env=TOY, env_kwargs=env_kwargs).save(tmp_path / "d.npz")
    result = amgail.train(TOY, tmp_path / "d.npz", tmp_path / "run", env_kwargs=env_kwargs, **TINY["upstream"])

    assert [test.iteration for test in result.tests] == [0, 20, 40, 60]
    assert result.policy(samples("dict", 1)[0][0]) in ACTIONS["matrix"]
    score = amgail.evaluate(tmp_path / "run", 2, env=TOY)
    assert score == amgail.evaluate(result.policy, 2)
    assert score["lengths"] == [6, 6]
    again = amgail.train(
        TOY, [tmp_path / "d.npz"], tmp_path / "run", resume=True, env_kwargs=env_kwargs, **TINY["upstream"]
    )
    assert again.tests == result.tests


def test_a_factory_with_tuple_observations_shifted_choices_and_a_callback(tmp_path, monkeypatch):
    def factory():
        return Toy("tuple", "choice", length=5)

    monkeypatch.chdir(tmp_path)
    seen = []
    demos = amgail.record(lambda observation: observation[0] - 2, 10, env=factory)
    result = amgail.train(factory, demos, callback=lambda test: seen.append(test) or len(seen) == 2, **TINY["upstream"])

    assert result.tests == seen
    assert result.summary["iterations"] == 21
    assert all(result.policy(each) in ACTIONS["choice"] for each in samples("tuple")[0])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("demos", "settings", "message"),
    [
        (np.zeros((5, 3)), {}, "from_arrays"),
        ({"observations": [], "actions": []}, {}, "from_arrays"),
        (None, {}, "from_arrays"),
        ("tier1", {"n_train_iter": 5}, "Did you mean n_train_iters"),
        ("tier1", {"resume": True}, "run_dir"),
    ],
)
def test_refusals(demos, settings, message):
    with pytest.raises(amgail.InputError, match=message):
        amgail.train(TOY, demos, **settings)


def test_submodules_need_no_import_and_training_hides_no_gpu():
    code = """
import amgail, tensorflow as tf
assert amgail.demos.load and amgail.ER.ER
tf.config.set_visible_devices = None
tf.config.threading.set_intra_op_parallelism_threads(2)
import mgail.stack
assert tf.config.threading.get_intra_op_parallelism_threads() == 2
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_cloning_takes_episodes_of_one_step():
    states = np.random.default_rng(0).uniform(-1, 1, (200, 3))
    demos = amgail.Demonstrations.from_arrays(observations=states, actions=states[:, :2] / 2, terminals=np.ones(200))
    policy = amgail.train(demos=demos, algorithm="bc", clone_steps=500).policy
    assert np.abs(policy(states) - states[:, :2] / 2).mean() < 0.05
    with pytest.raises(amgail.InputError, match="one step long"):
        amgail.train(TOY, demos, algorithm="mgail")
