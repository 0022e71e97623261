"""What a run leaves, and what it keeps when something goes wrong."""

import errno
import json
import logging
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest

from amgail.policies.policy import BEST_FILE, LAST_FILE, Policy
from amgail.runs import checkpoints, flagfile
from amgail.runs.run_folder import FLAGFILE, RESULT, RunFolder
from mgail.driver import Driver
from mgail.episode import Episode
from mgail.errors import InputError, TrainingError
from tests.runs import assert_same_run, contents, copy_at, metrics, random_demos, resume, run, skip_updates, tiny
from tests.support import PENDULUM


@pytest.fixture
def no_updates(monkeypatch):
    skip_updates(monkeypatch)


def script_tests(monkeypatch, returns):
    """Gives the tests these returns, and marks the policy of each with its iteration, or the next if closing."""
    returns = iter(returns)

    def test(driver, record):
        driver.algorithm.policy.flat[:] = driver.itr + (not record)
        return [Episode(np.zeros((2, 4)), np.zeros((1, 1)), np.array([next(returns)], float))]

    monkeypatch.setattr(Driver, "test", test)
    monkeypatch.setattr("amgail.runs.shortlist.FINAL_EPISODES", 0)


def mark(policy):
    return policy.weights["dense0"]["biases"][0]


def saved_iterations(run_dir):
    return sorted(int(path.stem.split("-")[1]) for path in run_dir.glob("checkpoint-*"))


class Faulty(gymnasium.Wrapper):
    """Passes each step through `fault(self, outcome)`."""

    def __init__(self, fault):
        super().__init__(gymnasium.make(PENDULUM, max_episode_steps=30))
        self.fault, self.count = fault, 0

    def step(self, action):
        self.count += 1
        return self.fault(self, self.env.step(action))


def healthy():
    return Faulty(lambda _, outcome: outcome)


def test_the_folder_holds_the_run(tmp_path, no_updates, monkeypatch):
    script_tests(monkeypatch, [5, 30, 10, 25, 20])
    result = run(tiny(target_return=25, n_train_iters=70), tmp_path)

    assert {path.name for path in tmp_path.iterdir()} - {".lock"} == {
        *("flags.cfg", "versions.json", "metrics.jsonl", "result.json", "learning_curve.png", "tensorboard"),
        *("best_policy.npz", "last_policy.npz", "checkpoint-0000000001.npz", "checkpoint-0000000070.npz"),
    }
    lines = metrics(tmp_path)
    assert [(line["iteration"], line["return_mean"]) for line in lines] == [
        (0, 5), (20, 30), (40, 10), (60, 25), (69, 20)
    ]  # fmt: skip
    assert result.summary == json.loads((tmp_path / RESULT).read_text())
    expected = {"iterations": 70, "solved_iteration": 20, "best_return": 30, "final_return": 20}
    expected |= {"solved_env_steps": lines[1]["env_steps"], "solved_seconds": lines[1]["seconds"], "held": 1 / 3}
    assert expected.items() <= result.summary.items()
    assert result.summary["demos_returns"] == [episode.total_reward for episode in random_demos().episodes]
    assert mark(result.policy) == mark(Policy.load(tmp_path)) == 20
    assert mark(Policy.load(tmp_path / LAST_FILE)) == 60
    assert (tmp_path / "learning_curve.png").read_bytes().startswith(b"\x89PNG")


def test_an_extended_run_keeps_the_best_policy_of_its_closing_test(tmp_path, no_updates, monkeypatch):
    script_tests(monkeypatch, [5, 30, 99, 10, 20])
    assert mark(run(tiny(n_train_iters=30), tmp_path).policy) == 30
    with pytest.raises(KeyboardInterrupt):
        resume(tmp_path, {"n_train_iters": 61}, callback=lambda _: signal.raise_signal(signal.SIGINT))
    assert mark(Policy.load(tmp_path)) == 30
    result = resume(tmp_path)
    assert [line["return_mean"] for line in metrics(tmp_path)] == [5, 30, 10, 20]
    assert mark(result.policy) == mark(Policy.load(tmp_path)) == 30
    assert result.summary["best_return"] == 99


def test_a_run_that_its_callback_stopped_goes_on(tmp_path, no_updates):
    run(tiny(), tmp_path / "parts", callback=lambda test: test.iteration == 20)
    assert resume(tmp_path / "parts").summary["iterations"] == 61
    run(tiny(), tmp_path / "whole")
    assert_same_run(tmp_path / "parts", tmp_path / "whole", extended=True)


def test_a_killed_run_returns_to_the_tests_and_best_policy_of_its_checkpoint(tmp_path, no_updates, monkeypatch):
    whole, killed = tmp_path / "whole", tmp_path / "killed"
    script_tests(monkeypatch, [5, 30, 2])
    run(tiny(n_train_iters=21), whole, callback=copy_at(20, whole, killed))
    assert mark(Policy.load(killed)) == 20
    resume(killed)
    assert [line["return_mean"] for line in metrics(killed)] == [5, 2]
    assert mark(Policy.load(killed)) == 0


def test_a_run_that_cannot_be_repeated_saves_each_new_best(tmp_path, no_updates, monkeypatch):
    script_tests(monkeypatch, [5, 30, 10, 20])
    run(tiny(algorithm="mgail"), tmp_path, env_factory=healthy)
    assert saved_iterations(tmp_path) == [21, 61]


def test_the_target_and_the_callback_end_a_run(no_updates, monkeypatch):
    script_tests(monkeypatch, [5, 30, 5, 5, 5])
    assert run(tiny(target_return=30, stop_when_solved=True)).summary["iterations"] == 21
    assert run(tiny(), callback=lambda test: test.iteration == 40).summary["iterations"] == 41


def test_a_budget_of_steps_can_be_raised(tmp_path, no_updates):
    run(tiny(max_env_steps=400, n_train_iters=1000), tmp_path / "parts")
    assert resume(tmp_path / "parts", {"max_env_steps": 500}).summary["iterations"] < 1000
    run(tiny(max_env_steps=500, n_train_iters=1000), tmp_path / "whole")
    assert_same_run(tmp_path / "parts", tmp_path / "whole", extended=True)


def test_without_a_folder_nothing_is_written_and_any_thread_can_train(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(run, tiny(n_train_iters=1)).result().summary["iterations"] == 1
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("interval", "write_seconds", "due_after"),
    [(60, 0.1, 60), (60, 3, 150), (10, 3, 10)],
    ids=["usual", "huge", "short"],
)
def test_checkpoints_follow_the_clock(tmp_path, monkeypatch, interval, write_seconds, due_after):
    class Stub:
        saved, itr, state, learner_state = (), 1, dict, dict
        times = iter([0, 0, write_seconds, write_seconds + due_after - 1, write_seconds + due_after + 1])
        monotonic = times.__next__

    monkeypatch.setattr(checkpoints, "time", Stub)
    store = checkpoints.Checkpoints(tmp_path)
    store.write(Stub(), Stub())
    assert [store.due(interval), store.due(interval)] == [False, True]


def test_no_run_writes_into_what_is_not_its_own(tmp_path):
    run(tiny(n_train_iters=1), tmp_path / "run")
    before = contents(tmp_path)
    for path, message in [
        (tmp_path / "run", "already holds a run. Continue it with --resume"),
        (tmp_path, "is not empty"),
        (tmp_path / "run" / RESULT, "Cannot use .* Not a directory"),
        (tmp_path / "run" / RESULT / "below", "Cannot use .* Not a directory"),
    ]:
        with pytest.raises(InputError, match=message):
            run(tiny(), path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", [".notes.txt.partial", FLAGFILE, RESULT])
def test_a_users_own_file_is_never_taken_for_a_runs(tmp_path, name):
    if name == RESULT:
        (tmp_path / FLAGFILE).write_text(flagfile.dumps(tiny()))
    (tmp_path / name).write_text(f"# mine\n{flagfile.dumps(tiny())}")
    before = contents(tmp_path)
    for options in {}, {"resume": True}:
        with pytest.raises(InputError):
            run(tiny(), tmp_path, **options)
    assert before.items() <= contents(tmp_path).items()


def test_running_out_of_memory_is_one_message(tmp_path, no_updates, monkeypatch):
    monkeypatch.setattr(Driver, "train_discriminator", lambda _: np.empty(2**60, np.uint8))
    with pytest.raises(TrainingError, match=r"Out of memory .*er_agent_size.* are kept"):
        run(tiny(), tmp_path)
    monkeypatch.setattr(Driver, "__init__", lambda *_: np.empty(2**60, np.uint8))
    with pytest.raises(TrainingError, match="Out of memory"):
        run(tiny())


def test_two_runs_cannot_train_in_one_folder(tmp_path):
    def intrude(_):
        with pytest.raises(InputError, match="Another process is training"):
            resume(tmp_path)
        return True

    assert run(tiny(), tmp_path, callback=intrude).summary["iterations"] == 1


def test_an_unwritable_folder_is_refused(tmp_path, monkeypatch):
    def refuse(*_):  # permissions do not bind root, who runs the tests in most containers
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(os, "mkdir", refuse)
    with pytest.raises(InputError, match=r"Cannot use .*run as run_dir: Permission denied"):
        run(tiny(), tmp_path / "run")


def broken(_env, _outcome):
    raise KeyError("gripper")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"demonstrations": random_demos("Pendulum-v1")}, InputError, "observations have size 3"),
        ({"env_factory": lambda: Faulty(broken)}, TrainingError, r"raised KeyError\('gripper'\) in step"),
        ({"env_factory": lambda: Faulty(lambda _, o: (o[0], np.nan, *o[2:]))}, TrainingError, "not finite, in 20"),
    ],
)
def test_a_failed_start_leaves_no_folder(tmp_path, options, error, message):
    with pytest.raises(error, match=message):
        run(tiny(), tmp_path / "runs" / "first", **options)
    assert not any(tmp_path.iterdir())


def test_ctrl_c_does_not_wait_for_iteration_0_and_the_run_starts_again(tmp_path, caplog):
    steps = []

    def interrupt(env, outcome):
        steps.append(env.count)
        if len(steps) == 5:
            signal.raise_signal(signal.SIGINT)
        return outcome

    with pytest.raises(KeyboardInterrupt):
        run(tiny(n_train_iters=1), tmp_path, env_factory=lambda: Faulty(interrupt))
    assert len(steps) == 5
    with caplog.at_level(logging.INFO, "amgail"):
        assert resume(tmp_path).summary["iterations"] == 1
    assert "starts from the beginning" in caplog.text


def test_an_error_in_the_callback_saves_first(tmp_path, no_updates):
    with pytest.raises(ZeroDivisionError):
        run(tiny(), tmp_path, callback=lambda test: 1 / (test.iteration - 40) > 1)
    assert saved_iterations(tmp_path) == [1, 41]


def assert_all_is_kept(run_dir):
    assert not (run_dir / RESULT).exists()
    assert not list(run_dir.glob(".*.partial"))
    assert Policy.load(run_dir / BEST_FILE).state_size == 4
    state = RunFolder(run_dir).checkpoints.read()
    assert all(np.isfinite(value).all() for value in state.values() if getattr(value, "dtype", None) == np.float32)
    return state


def test_an_environment_that_raises_loses_nothing_saved(tmp_path, no_updates):
    def factory():
        return Faulty(lambda env, outcome: broken(env, outcome) if env.count == 400 else outcome)

    with pytest.raises(TrainingError, match=r"KeyError\('gripper'\) in step.* are kept.* resume=True"):
        run(tiny(algorithm="mgail", n_train_iters=1000), tmp_path, env_factory=factory)
    assert_all_is_kept(tmp_path)
    with pytest.raises(InputError, match=r"environment from InvertedPendulum-v5 \(custom or wrapped\) to Inv"):
        resume(tmp_path)
    assert resume(tmp_path, {"n_train_iters": 200}, env_factory=healthy).summary["iterations"] == 200


def test_bad_steps_are_dropped_and_counted(tmp_path):
    faults = []

    def fault(env, outcome):
        observation, reward, *rest = outcome
        if env.count in (20, 40, 60):
            faults.append(env.count)
        if env.count == 60:  # MuJoCo resets itself within the step, and gives finite numbers
            env.unwrapped.data.qvel[:] = 1e12
            return env.env.step(np.zeros(1))
        return observation * (np.nan if env.count == 20 else 1), np.inf if env.count == 40 else reward, *rest

    result = run(tiny(n_train_iters=1), tmp_path, env_factory=lambda: Faulty(fault))
    assert result.summary["diverged_episodes"] == len(faults) == 3
    (tmp_path / RESULT).unlink()
    assert_all_is_kept(tmp_path)


@pytest.mark.parametrize("name", ["parameters", "second_moment"])
def test_diverged_training_stops_at_the_last_good_checkpoint(tmp_path, no_updates, monkeypatch, name):
    def diverge(driver):
        network = driver.algorithm.forward_model
        if driver.itr == 30:
            getattr(network, name).assign(network.parameters * np.nan)

    monkeypatch.setattr(Driver, "train_forward_model", diverge)
    with pytest.raises(TrainingError, match=f"diverged: learner/forward_model/{name} is not finite.*0030.npz"):
        run(tiny(checkpoint_seconds=0), tmp_path)
    assert assert_all_is_kept(tmp_path)["iteration"] == 30


def test_a_loss_that_is_not_finite_stops_the_run(tmp_path):
    with pytest.raises(TrainingError, match=r"diverged: the forward model's loss is (nan|inf).* are kept"):
        run(tiny(fm_lr=1e30), tmp_path)
    assert assert_all_is_kept(tmp_path)["iteration"] == 1


def full(_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_full_disk_loses_nothing_saved(tmp_path, no_updates, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(TrainingError, match=r"0021.npz: No space left .*0020.npz"):
        settings = tiny(checkpoint_seconds=0, n_train_iters=30)
        run(settings, tmp_path / "full", callback=lambda test: test.iteration and patch.setattr(os, "fsync", full))
    assert saved_iterations(tmp_path / "full") == [19, 20]
    assert_all_is_kept(tmp_path / "full")
    resume(tmp_path / "full")
    run(settings, tmp_path / "whole")
    assert_same_run(tmp_path / "full", tmp_path / "whole")


def test_a_disk_that_is_full_from_the_start_leaves_no_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(TrainingError, match=f"Cannot write .*{FLAGFILE}"):
        run(tiny(), tmp_path / "run")
    assert not any(tmp_path.iterdir())
