"""Timing training against the very same steps in the bare simulator."""

import dataclasses
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from amgail import demos
from amgail.algorithms.interface import Setup
from amgail.demos.tiers.bands import BANDS
from amgail.runs.trainer import Trainer, prepare
from amgail.settings import resolve
from amgail.tools.benchmark.inputs import Input
from amgail.tools.benchmark.tape import SIMULATOR, Tape
from amgail.tools.benchmark.timing import Timing, median_by_ratio, median_seconds
from mgail.environment import Environment
from mgail.errors import TrainingError

if TYPE_CHECKING:
    from amgail.algorithms.faithful.learner import MgailLearner
    from mgail.mgail import MGAIL

# Upstream's schedule repeats after this many iterations.
CYCLE = 200
CYCLES = 7
_SHORT_START = {"er_agent_size": 10_000, "prep_time": CYCLE}


def cycles() -> Iterator[Timing]:
    for env_id in BANDS:
        training, simulator = _cycle_seconds(env_id)
        yield Timing(f"{CYCLE} iterations, amgail, upstream", f"{env_id}, tier1", training, SIMULATOR, simulator)


def _cycle_seconds(env_id: str) -> tuple[float, float]:
    """The policy is cloned and barely moves, so that rollouts run their full length."""
    # Even a cloned Hopper trips over upstream's stale start states.
    tape = Tape(env_id, '{"terminate_when_unhealthy": false}' if env_id.startswith("Hopper") else "{}")
    trainer = cloned_trainer(tape, env_id)
    # The first two cycles fill the buffer and compile.
    return median_by_ratio([_seconds(trainer, tape, CYCLE) for _ in range(2 + CYCLES)][2:])


def cloned_trainer(tape: Tape, env_id: str) -> Trainer:
    """Of the upstream recipe, with a policy that imitates tier 1."""
    trainer = _trainer(tape, demos.load("tier1", env_id), p_lr=1e-9, do_keep_prob=0.99, **_SHORT_START)
    _clone(_networks(trainer))
    return trainer


def _clone(alg: MGAIL, steps: int = 2000) -> None:
    from mgail.stack import tf

    def update(states: Any, actions: Any, rate: Any) -> None:
        alg.policy.backward(lambda weights: tf.reduce_mean((alg.policy.forward(weights, states) - actions) ** 2), rate)

    compiled = tf.function(update, jit_compile=True, autograph=False)
    for rate in np.linspace(3e-3, 0, steps, dtype=np.float32):
        compiled(*alg.normalization.pairs(alg.er_expert, alg.er_expert.sample_rows(256)), tf.constant(rate))
    alg.policy.refresh_arrays()


def iterations(given: Input) -> Iterator[Timing]:
    def timing(label: str, warm_up: int, count: int, **settings: Any) -> Timing:
        tape = Tape(given.env)
        trainer = _trainer(tape, given.demonstrations, **settings)
        _seconds(trainer, tape, warm_up)
        training, simulator = _seconds(trainer, tape, count)
        return Timing(f"an iteration, {label}", given.name, training / count, SIMULATOR, simulator / count)

    for algorithm in ("amgail", "mgail", "half_mgail"):
        yield timing(f"{algorithm}, upstream", CYCLE + 1, CYCLE, algorithm=algorithm, **_SHORT_START)
        # These early iterations are the dearest: later, updates are rarer.
        yield timing(f"{algorithm}, tuned", CYCLE, CYCLE, algorithm=algorithm, recipe="tuned", prep_time=1)
    for algorithm in ("gail", "infogail"):
        yield timing(algorithm, 1, 5, algorithm=algorithm)


def _trainer(tape: Tape, demonstrations: demos.Demonstrations, **given: Any) -> Trainer:
    settings = resolve(**given)
    env = Environment(tape.gym, settings.seed)
    return Trainer(settings, Setup(prepare(settings, demonstrations, env).selected, env, env))


def _networks(trainer: Trainer) -> MGAIL:
    return cast("MgailLearner", trainer.learner).driver.algorithm


def _seconds(trainer: Trainer, tape: Tape, count: int) -> tuple[float, float]:
    """Of `count` iterations, and of their steps alone. Tests are nearly all simulator, and would flatter the ratio."""
    started = time.perf_counter()
    for _ in range(count):
        trainer.train_step()
        trainer.itr += 1
    return time.perf_counter() - started, tape.replay()


def promotion(given: Input) -> Iterator[Timing]:
    algorithm = _networks(_trainer(Tape(given.env), given.demonstrations))
    er_agent, er_expert = algorithm.er_agent, algorithm.er_expert
    usual = sorted(given.demonstrations.episodes, key=lambda each: each.length)[len(er_expert.scores) // 2]

    def promote_a_new_best() -> None:
        er_agent.add(dataclasses.replace(usual, rewards=np.full(usual.length, 1000 + er_agent.next_id)))
        if not er_expert.refresh(0, er_agent):
            raise TrainingError("The benchmark's episode was not promoted.")

    yield Timing("a promotion", given.name, median_seconds(promote_a_new_best))
