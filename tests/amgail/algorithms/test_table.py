"""A user's own algorithms, among them the two of docs/your_algorithm.md, from training to a report."""

import csv
import importlib
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import amgail
from amgail.algorithms.interface import Algorithm, Learner, Metrics
from amgail.algorithms.table import ALGORITHMS
from amgail.policies.policy import Policy
from amgail.report.writing import write_report
from amgail.settings import resolve, to_text
from amgail.sweep.running import sweep
from mgail import ops
from mgail.common import Normalization
from mgail.config import Seeded
from mgail.errors import InputError
from tests.amgail.algorithms.test_reward_model import without_rewards
from tests.runs import assert_same_run, metrics, random_demos, resume, run, skip_updates, tiny
from tests.support import PENDULUM, TINY

PAGE = Path(__file__).parents[3] / "docs" / "your_algorithm.md"
EXAMPLES = dict(re.findall(r"```python\n# (\w+)\.py\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))


@pytest.fixture
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    for module, code in EXAMPLES.items():
        (tmp_path / f"{module}.py").write_text(code)
    yield
    for module in EXAMPLES:
        sys.modules.pop(module, None)


class Drifting(Learner):
    """Not MGAIL: each iteration takes one step, and adds a random number to a constant action."""

    saved = (("action", "push"), "rng")

    def __init__(self, setup, settings):
        self.env, self.push, self.rng = setup.env, 0.0, np.random.default_rng(settings.seed)

    def train_step(self, iteration):
        if self.env.end:
            self.env.reset()
        self.env.step(np.float32([self.push]))
        self.push += self.rng.normal(0, 0.1)

    def policy(self):
        layers = ops.mlp_shapes([4, 1, 1, 1])
        weights = {name: {k: np.zeros(shape, np.float32) for k, shape in layers[name].items()} for name in layers}
        scale = Normalization(*map(np.float32, ([0] * 4, [1] * 4, [self.push], [1])))
        return Policy.of(weights, scale, self.env)

    def metrics(self):
        return Metrics({"push": self.push})


drifting = Algorithm(build=Drifting, settings=Seeded, presets={"test_interval": 5})
DRIFTING = f"{__name__}:drifting"


def test_a_learner_from_scratch_is_tested_saved_and_resumed(tmp_path):
    def train(name, **given):
        return amgail.train(PENDULUM, random_demos(), tmp_path / name, algorithm=drifting, **given)

    whole = train("whole", n_train_iters=21)
    assert whole.summary["settings"]["algorithm"] == DRIFTING
    assert [(test.iteration, test.env_steps) for test in whole.tests] == [(i, i + 1) for i in range(0, 21, 5)]
    assert whole.last_policy(np.zeros(4)) == pytest.approx(whole.tests[-1].losses["push"])
    assert whole.summary["test_env_steps"] > 0
    train("parts", n_train_iters=8)
    train("parts", n_train_iters=21, resume=True)
    assert_same_run(tmp_path / "parts", tmp_path / "whole", extended=True)


def test_the_documented_loss_is_the_one_that_trains(examples):
    ours, theirs = (run(tiny(algorithm=name, n_train_iters=2)) for name in ("amgail", "least_squares:algorithm"))
    losses = [each.tests[-1].losses for each in (ours, theirs)]
    assert losses[0]["forward_model_loss"] == losses[1]["forward_model_loss"]
    # Of a discriminator that cannot tell yet: ln 2 with the experts' weight of 0.8, and twice one half squared.
    assert [each["discriminator_loss"] for each in losses] == pytest.approx([0.9 * np.log(2), 0.5], abs=0.04)


@pytest.mark.parametrize("rewards", [True, False])
def test_the_documented_rule_decides_on_promotions(examples, tmp_path, monkeypatch, rewards):
    skip_updates(monkeypatch)
    # Without rewards, only a demonstration that ends as the agent's episodes do can be replaced.
    idle = amgail.record(lambda _: [0.0], 6, env=PENDULUM, env_kwargs=tiny().env_kwargs)
    shown = random_demos() if rewards else amgail.Demonstrations(without_rewards(idle.episodes))
    for margin, promotes in (0.0, True), (1000.0, False):
        settings = tiny(algorithm="margin:algorithm", margin=margin, n_train_iters=41)
        run(settings, tmp_path / str(margin), demonstrations=shown)
        result = resume(tmp_path / str(margin), {"n_train_iters": 61}, demonstrations=shown)
        assert bool(result.summary["promotions"]) == promotes
    with pytest.raises(InputError, match=r"cannot change margin from 1000.0 to 5.0"):
        resume(tmp_path / "1000.0", {"margin": 5}, demonstrations=shown)


def command(*words):
    return subprocess.run([sys.executable, "-P", "-m", "amgail.run_scripts.main", *words], check=True)


@pytest.mark.slow
def test_the_commands_keep_variants_apart_and_a_report_imports_none(examples, tmp_path):
    random_demos().save("demos.npz")
    given = TINY["upstream"] | {"env": PENDULUM, "demos": "demos.npz", "n_train_iters": 1}
    flags = [f"--{name}={to_text(value)}" for name, value in given.items()]
    variants = "--algorithm=amgail,least_squares:algorithm", "--also=algorithm=margin:algorithm margin=1,2"
    command("sweep", *flags, *variants, "--sweep_dir=runs", "--workers=1")
    command("train", *flags, "--algorithm=margin:algorithm", "--margin=3", "--run_dir=runs/alone")
    command("train", "--resume", "--n_train_iters=2", "--run_dir=runs/alone")
    assert len(metrics(tmp_path / "runs" / "alone")) == 2

    (tmp_path / "runs" / "alone" / "result.json").unlink()  # so that the report reads its flagfile
    for module in EXAMPLES:
        (tmp_path / f"{module}.py").write_text("raise SystemExit('imported')")
    write_report(tmp_path / "runs")
    with (tmp_path / "runs" / "report" / "cells.csv").open(encoding="utf-8") as file:
        labels = [re.sub(r",? ?n_train_iters=\d", "", row["label"]) for row in csv.DictReader(file)]
    assert [label.replace(",", "") for label in labels] == [
        "AMGAIL", "least_squares:algorithm", *(f"margin:algorithm margin={margin}.0" for margin in (1, 2, 3))
    ]  # fmt: skip


def test_an_object_is_named_after_the_module_that_defines_it(examples, tmp_path):
    (tmp_path / "experiment.py").write_text("from margin import algorithm as borrowed")
    sys.path.append(str(tmp_path))
    assert resolve(algorithm=importlib.import_module("experiment").borrowed).algorithm == "margin:algorithm"
    del sys.modules["experiment"]


def test_a_sweep_refuses_an_algorithm_that_its_workers_could_not_import(tmp_path, monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "mine", drifting, raising=False)
    with pytest.raises(InputError, match="workers cannot import __main__:mine"):
        sweep([resolve(algorithm="__main__:mine")], tmp_path)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"algorithm": "nowhere:algorithm"}, "Cannot import nowhere:algorithm"),
        ({"algorithm": "margin:Learner"}, "must be an .*Algorithm, not <class"),
        ({"algorithm": replace(ALGORITHMS["bc"].upstream)}, "assign yours to a name"),
        ({"algorithm": "margin:algorithm", "recipe": "tuned"}, "belongs to recipe=upstream"),
        ({"algorithm": "margin:algorithm", "margin": "wide"}, "margin must be a finite number"),
        ({"algorithm": "margin:algorithm", "margn": 1}, "Did you mean margin"),
        ({"algorithm": "amgail", "margin": 1}, "no setting margin"),
        ({"algorithm": DRIFTING, "gamma": 0.5}, "gamma has no effect"),
    ],
)
def test_a_mistake_is_named(examples, given, message):
    with pytest.raises(InputError, match=message):
        resolve(**given)
