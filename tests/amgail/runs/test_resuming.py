"""A resumed run is the uninterrupted one, bit for bit, or it is refused."""

import json
import shutil
import signal

import gymnasium
import pytest
from gymnasium.envs.classic_control import CartPoleEnv

from amgail.policies.policy import BEST_FILE
from amgail.runs import training
from amgail.runs.interrupts import Terminated
from amgail.runs.run_folder import CURVE, EVENTS, FLAGFILE, METRICS, RESULT, VERSIONS, RunFolder
from amgail.runs.trainer import Trainer
from mgail.episode import End
from mgail.errors import InputError
from mgail.stack import tf
from tests.runs import assert_same_run, contents, copy_at, metrics, random_demos, resume, run, skip_updates, tiny


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """A finished run. Beside it is `killed`, its folder just after iteration 40's test, with checkpoints 39 and 40."""
    path = tmp_path_factory.mktemp("resuming") / "reference"
    result = run(
        tiny(env="CartPole-v1", checkpoint_seconds=0), path, callback=copy_at(40, path, path.parent / "killed")
    )
    assert result.summary["promotions"] > 0
    return path


@pytest.fixture
def killed(reference, tmp_path):
    return shutil.copytree(reference.parent / "killed", tmp_path / "killed")


@pytest.fixture
def finished(reference, tmp_path):
    return shutil.copytree(reference, tmp_path / "finished")


@pytest.fixture
def no_training(monkeypatch):
    monkeypatch.delattr(training, "Trainer")


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("recipe", "env", "given"),
    [
        ("tuned", "Hopper-v5", {}),
        slow("tuned", "CartPole-v1", {}),
        slow("tuned", "Pendulum-v1", {}),
        slow("upstream", "Pendulum-v1", {}),
        slow("upstream", "Hopper-v5", {}),
        slow("upstream", "Ant-v5", {"quirks": False}),
    ],
)
def test_a_resumed_run_is_the_uninterrupted_one(tmp_path, recipe, env, given):
    whole, killed = tmp_path / "whole", tmp_path / "killed"
    run(tiny(recipe, env=env, **given, checkpoint_seconds=0), whole, callback=copy_at(40, whole, killed))
    resume(killed)
    assert_same_run(killed, whole)


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["upstream", "tuned"])
def test_a_run_extended_from_between_two_tests_is_the_uninterrupted_one(tmp_path, recipe):
    whole, parts = tmp_path / "whole", tmp_path / "parts"
    run(tiny(recipe), whole)
    run(tiny(recipe, n_train_iters=28), parts)
    assert metrics(parts)[-1]["iteration"] == 27
    resume(parts, {"n_train_iters": 61})
    assert_same_run(parts, whole, extended=True)


def test_a_run_that_is_extended_and_then_interrupted_is_unfinished_until_it_is_resumed(
    tmp_path, tmp_path_factory, caplog, monkeypatch
):
    skip_updates(monkeypatch)
    reference = tmp_path_factory.mktemp("whole")
    run(tiny(), reference)
    run(tiny(n_train_iters=1), tmp_path)
    with pytest.raises(Terminated):
        changes = {"n_train_iters": 61, "checkpoint_seconds": 1000}
        resume(tmp_path, changes, callback=lambda _: signal.raise_signal(signal.SIGTERM))
    assert not (tmp_path / RESULT).exists()
    assert (tmp_path / CURVE).exists()
    assert "checkpoint-0000000021.npz are kept" in caplog.text

    resume(tmp_path, {"checkpoint_seconds": 60})
    assert_same_run(tmp_path, reference, extended=True)
    seconds = [line["seconds"] for line in metrics(tmp_path)]
    assert seconds == sorted(seconds)


def test_a_damaged_checkpoint_gives_way_to_the_one_before(reference, killed, caplog):
    newest = killed / "checkpoint-0000000040.npz"
    newest.write_bytes(newest.read_bytes()[:-100])
    with (killed / METRICS).open("a") as file:
        file.write('{"iteration": 6')
    resume(killed)
    assert "0040.npz is damaged" in caplog.text
    assert "Falling back to the one before, checkpoint-0000000039.npz" in caplog.text
    assert_same_run(killed, reference)

    (log,) = (killed / EVENTS).iterdir()
    events = list(tf.compat.v1.train.summary_iterator(str(log)))
    drawn = [(e.step, v.simple_value) for e in events for v in e.summary.value if v.tag == "test/return_mean"]
    assert drawn == [(line["env_steps"], line["return_mean"]) for line in metrics(reference)]


def test_a_finished_run_returns_its_result_and_changes_nothing(finished, no_training, caplog):
    caplog.set_level("INFO")
    before = contents(finished)
    result = resume(finished)
    assert "To extend it, raise n_train_iters." in caplog.text
    assert result.summary == json.loads((finished / RESULT).read_text())
    assert [test._asdict() for test in result.tests] == metrics(finished)
    assert contents(finished) == before


def test_lost_files_of_a_finished_run_come_back_from_its_checkpoint(finished, reference):
    (finished / BEST_FILE).write_bytes(b"")
    (finished / METRICS).unlink()
    resume(finished)
    assert_same_run(finished, reference)


def test_a_solved_run_stays_stopped(tmp_path, caplog):
    caplog.set_level("INFO")
    run(tiny(target_return=1, stop_when_solved=True), tmp_path)
    (tmp_path / RESULT).unlink()
    assert resume(tmp_path, {"n_train_iters": 100}).summary["iterations"] == 1
    assert "To extend the run, turn off stop_when_solved." in caplog.text


def test_other_library_versions_are_mentioned(killed, caplog):
    (killed / VERSIONS).write_text('{"mujoco": "0.1"}')
    resume(killed, {"n_train_iters": 40})
    assert "began under mujoco 0.1" in caplog.text


def edit_seed(path):
    (path / FLAGFILE).write_text((path / FLAGFILE).read_text().replace("--seed=0", "--seed=5"))


def damage_both(path):
    for each in path.glob("checkpoint-*"):
        each.write_bytes(b"")


def remove_both(path):
    for each in list(path.glob("checkpoint-*")):
        each.unlink()


@pytest.mark.parametrize(
    ("prepare", "changes", "options", "message"),
    [
        (None, {"seed": 1, "p_lr": 0.5}, {}, "cannot change seed from 0 to 1, p_lr from 0.0001 to 0.5"),
        (None, {"env_kwargs": "{}"}, {}, "cannot change env_kwargs"),
        (edit_seed, {}, {}, "cannot change seed from 0 to 5"),
        (None, {}, {"demonstrations": random_demos("CartPole-v1", seed=1)}, "demonstrations given differ"),
        (None, {}, {"env_factory": lambda: CartPoleEnv()}, "change its environment"),
        (None, {"n_train_iters": 39}, {}, "n_train_iters=39 is less than the 40"),
        (None, {"max_env_steps": 10}, {}, "max_env_steps=10 is less than"),
        (damage_both, {}, {}, r"0040.npz is damaged .*0039.npz is damaged .* no earlier checkpoint"),
        (remove_both, {}, {}, "has lost its checkpoints"),
    ],
)
def test_another_run_is_refused_by_name_and_nothing_changes(killed, no_training, prepare, changes, options, message):
    if prepare:
        prepare(killed)
    before = contents(killed)
    with pytest.raises(InputError, match=message):
        resume(killed, changes, **options)
    assert contents(killed) == before


def test_resuming_needs_a_run(tmp_path):
    with pytest.raises(InputError, match="no run to resume"):
        run(tiny(), tmp_path / "typo", resume=True)
    with pytest.raises(InputError, match="needs the run_dir"):
        run(tiny(), resume=True)
    assert not any(tmp_path.iterdir())


def test_a_wrapped_environment_resumes_at_a_fresh_episode_and_says_so(tmp_path, caplog, monkeypatch):
    def factory():
        return gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.make("Pendulum-v1", max_episode_steps=30))

    skip_updates(monkeypatch)
    settings = tiny(env="Pendulum-v1", quirks=False, n_train_iters=11, policy_accum_steps=2)
    run(settings, tmp_path, env_factory=factory)
    assert RunFolder(tmp_path).checkpoints.read()["learner/er_agent/open"] is not None

    trainers = []
    monkeypatch.setattr(training, "Trainer", lambda *given: trainers.append(Trainer(*given)) or trainers[0])
    (tmp_path / RESULT).unlink()
    resume(tmp_path, env_factory=factory)
    assert "Pendulum-v1 resumes at a fresh episode" in caplog.text
    er_agent = trainers[0].learner.driver.algorithm.er_agent
    assert er_agent.ends[er_agent.current - 1] == End.CUT
