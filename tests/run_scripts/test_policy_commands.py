"""evaluate, record and export, each in a process of its own."""

import json
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest

from amgail import evaluate, load_demos, record
from amgail.policies.policy import BEST_FILE
from tests.amgail.toys import untrained

POLICY = untrained("Pendulum-v1", '{"max_episode_steps": 5}', n_codes=2)

# Runs the command, then lists the slow imports that it made.
PROGRAM = """
import sys
from amgail.run_scripts.main import main
main()
print(*sorted({"tensorflow", "gymnasium"} & set(sys.modules)), end="", file=sys.stderr)
"""


@pytest.fixture
def amgail(tmp_path):
    (tmp_path / "run").mkdir()
    POLICY.save(tmp_path / "run" / BEST_FILE)

    def run(*words):
        # Like the installed command, -P leaves the working directory off the module path.
        command = [sys.executable, "-P", "-c", PROGRAM, *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    return run


def test_evaluate_prints_json_without_tensorflow(amgail):
    result = amgail(
        "evaluate", "--policy=run", "--episodes=3", "--seed=2", "--code=1", '--env_kwargs={"g": 1}', "--json"
    )
    assert json.loads(result.stdout) == evaluate(POLICY, 3, 2, code=1, env_kwargs={"g": 1})
    assert result.stderr.endswith("is made without its max_episode_steps.\ngymnasium")


def test_record_plays_a_function_from_the_working_directory(amgail, tmp_path):
    (tmp_path / "controller.py").write_text("def act(observation):\n    return int(observation[2] > 0)\n")
    result = amgail("record", "--policy=controller:act", "--env=CartPole-v1", "--episodes=2", "--out=new/d.npz")
    assert result.stdout.startswith("Wrote 2 episode(s)")
    with np.load(tmp_path / "new" / "d.npz") as arrays:
        np.testing.assert_array_equal(arrays["actions"][:, 0], arrays["observations"][:, 2] > 0)
        assert arrays["terminals"].sum() == 2


def test_record_converts_and_combines_and_replaces_only_when_told_to(amgail, tmp_path):
    record(POLICY, 2, code=0).save(tmp_path / "a.npz")
    (tmp_path / "b.csv").write_text("obs_0,obs_1,obs_2,action_0,reward,terminated\n1,2,3,4,5,0\n6,7,8,9,10,1\n")
    expected = load_demos([tmp_path / name for name in ("a.npz", "b.csv", "b.csv")])
    words = "record", "--demos=a.npz,b.csv", "--demos=b.csv", "--out=a.npz"
    assert amgail(*words).stderr == "Error: a.npz exists. Choose another name, or add --overwrite.\n"
    assert amgail(*words, "--overwrite").returncode == 0
    assert load_demos(tmp_path / "a.npz").fingerprint() == expected.fingerprint()


def test_record_replaces_neither_its_policy_nor_another_programs_file(amgail, tmp_path):
    np.savez(tmp_path / "log.npz", observations=np.ones((2, 3)), actions=np.ones((2, 1)), temperature=np.ones(2))
    for source, out in ("--demos=log.npz", "log.npz"), ("--policy=run", "run/best_policy.npz"):
        before = (tmp_path / out).read_bytes()
        assert "is never replaced" in amgail("record", source, f"--out={out}", "--overwrite").stderr
        assert (tmp_path / out).read_bytes() == before


def test_export_writes_one_behaviour_and_describes_it(amgail, tmp_path):
    result = amgail("export", "--policy=run", "--code=1", "--out=p.onnx")
    assert "observation, float32 [batch, 3]" in result.stdout
    assert (result.returncode, result.stderr) == (0, "")
    batch = np.random.default_rng(0).random((20, 3), np.float32)
    (actions,) = onnxruntime.InferenceSession(tmp_path / "p.onnx").run(None, {"observation": batch})
    np.testing.assert_allclose(actions, POLICY.with_code(1)(batch), atol=1e-5)


@pytest.mark.parametrize("command", ["evaluate", "record", "export"])
def test_help_makes_no_slow_import(amgail, command):
    result = amgail(command, "--help")
    assert ("--code" in result.stdout, result.stderr) == (True, "")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("evaluate --policy=absent", "Cannot read absent"),
        ("export --policy=run --out=model", "--code=0"),
        ("record --out=d.npz", "either --policy"),
        ("record --policy=run --out=d.csv", "must end in .npz"),
        ("record --demos=d.csv --episodes=2 --out=d.npz", "--episodes goes with --policy"),
        ("record --policy=absent:act --out=d.npz", "Cannot import absent:act"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_nothing(amgail, tmp_path, words, message):
    result = amgail(*words.split())
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr
    assert [each.name for each in tmp_path.iterdir()] == ["run"]
