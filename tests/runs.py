"""Tiny runs, and comparing what they leave."""

import functools
import json
import shutil

import gymnasium
import numpy as np

from amgail import demos
from amgail.policies.policy import BEST_FILE, LAST_FILE, Policy
from amgail.runs.run_folder import METRICS, RESULT, RunFolder, stored_settings
from amgail.runs.training import train
from amgail.settings import resolve
from mgail.episode import Episode
from tests.support import PENDULUM, TINY


@functools.cache
def random_demos(env_id=PENDULUM, seed=0):
    """Six episodes of at most 30 random actions, poor enough that a tiny run promotes its own."""
    episodes = []
    with gymnasium.make(env_id, max_episode_steps=30) as env:
        env.action_space.seed(seed)
        for index in range(6):
            observations, actions, rewards, over = [env.reset(seed=seed + index)[0]], [], [], False
            while not over:
                actions.append(env.action_space.sample())
                observation, reward, *ends, _ = env.step(actions[-1])
                observations.append(observation)
                rewards.append(reward)
                over = any(ends)
            episodes.append(Episode(np.array(observations), np.reshape(actions, (len(actions), -1)), np.array(rewards)))
    return demos.Demonstrations(episodes)


def tiny(recipe="upstream", **given):
    """With `n_train_iters=1`, a run under the upstream recipe compiles nothing and takes a fraction of a second."""
    return resolve(**{**TINY[recipe], "env": PENDULUM, "env_kwargs": '{"max_episode_steps": 30}', **given})


def skip_updates(monkeypatch):
    """Spares the compiler, where only a run's bookkeeping is tested. Rollouts, collection and tests go on."""
    monkeypatch.setattr("mgail.driver.Driver.train_forward_model", lambda _: None)
    monkeypatch.setattr("mgail.driver.Driver.train_discriminator", lambda _: None)
    monkeypatch.setattr("mgail.driver.Driver.train_policy", lambda driver: driver.roll_out())


def run(settings, run_dir=None, **options):
    return train(settings, run_dir, **{"demonstrations": random_demos(settings.env), **options})


def resume(run_dir, changes=None, **options):
    return run(resolve(**stored_settings(run_dir) | (changes or {})), run_dir, resume=True, **options)


def copy_at(iteration, run_dir, copy):
    """Returns a callback that copies the folder as a kill after that iteration's test would leave it."""

    def callback(test):
        if test.iteration == iteration:
            shutil.copytree(run_dir, copy)

    return callback


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def metrics(run_dir):
    return [json.loads(line) for line in (run_dir / METRICS).read_text().splitlines()]


def _without(values, *keys):
    return {key: value for key, value in values.items() if key not in keys}


def outcome(run_dir):
    """All that a finished run leaves, but for times: the last checkpoint, both policies, metrics and result."""
    state = RunFolder(run_dir).checkpoints.read()
    return {
        "state": {key: value for key, value in state.items() if not key.startswith(("run", "shortlist/"))},
        "policies": [Policy.load(run_dir / name).arrays() for name in (BEST_FILE, LAST_FILE)],
        "metrics": [_without(line, "seconds") for line in metrics(run_dir)],
        "result": _without(json.loads((run_dir / RESULT).read_text()), "seconds", "solved_seconds"),
    }


def assert_same_run(run_dir, reference, extended=False):
    """An extended run has one more finalist, its earlier best policy, and differs only if that wins."""
    ours, theirs = outcome(run_dir), outcome(reference)
    if extended:
        kept = [each["iteration"] for each in RunFolder(run_dir).checkpoints.read()["shortlist/kept"]]
        won = ours["result"]["best_policy"]["iteration"] in kept
        for each in ours, theirs:
            each["result"] = _without(each["result"], "test_env_steps", *("best_policy", "best_return") * won)
            each["policies"] = each["policies"][won:]
    np.testing.assert_equal(ours, theirs)
