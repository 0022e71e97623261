"""Timing training against the very same steps in the bare simulator."""

import functools
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from amgail import api, demos, wiring
from amgail.benchmark.inputs import Input
from amgail.benchmark.tape import SIMULATOR, Tape
from amgail.benchmark.timing import Timing, median_by_ratio, median_seconds, seconds_of
from amgail.demonstrators.tiers import BANDS
from amgail.environments import make_gym
from amgail.history import Measurement
from amgail.settings import RECIPES, resolve
from mgail.environment import Environment
from mgail.episode import Episode
from mgail.ER import ER

# Upstream's schedule repeats after this many iterations.
CYCLE = 200
CYCLES = 7
_SHORT_START = {"er_agent_size": 10_000, "prep_time": CYCLE}


def cycles() -> Iterator[Timing]:
    for env_id in BANDS:
        training, simulator = _cycle_seconds(env_id)
        yield Timing(f"{CYCLE} iterations, amgail, upstream", f"{env_id}, tier1", training, SIMULATOR, simulator)


def _cycle_seconds(env_id: str) -> tuple[float, float]:
    """The policy is cloned and barely moves, so that rollouts run their full length. There are no tests."""
    from amgail.cloning import Cloner

    settings = resolve(env=env_id, p_lr=1e-9, do_keep_prob=0.99, **_SHORT_START)
    # Even a cloned Hopper trips over upstream's stale start states.
    tape = Tape(env_id, '{"terminate_when_unhealthy": false}' if env_id.startswith("Hopper") else "{}")
    env = Environment(tape.make(), settings.seed)
    episodes = demos.fit(demos.load("tier1", env_id), env, clip_actions=False)
    driver = wiring.build_driver(settings, wiring.expert_buffer(settings, episodes, env), env, env)
    Cloner(driver.algorithm).clone(driver.algorithm.er_expert.filled_rows(), steps=2000)

    def cycle() -> None:
        for _ in range(CYCLE):
            driver.train_step()
            driver.itr += 1

    timings = [(seconds_of(cycle), tape.replay()) for _ in range(2 + CYCLES)]
    # The first two cycles fill the buffer and compile.
    return median_by_ratio(timings[2:])


def iterations(given: Input) -> Iterator[Timing]:
    for recipe in RECIPES:
        start = _SHORT_START if recipe == "upstream" else {}
        for algorithm in ("amgail", "mgail", "half_mgail"):
            yield _iteration(given, f"{algorithm}, {recipe}", CYCLE, algorithm=algorithm, recipe=recipe, **start)
    for algorithm in ("gail", "infogail"):
        yield _iteration(given, algorithm, 3, algorithm=algorithm)
    for algorithm in ("bc", "filtered_bc"):
        train = functools.partial(api.train, given.env, given.demonstrations, algorithm=algorithm, recipe="tuned")
        yield Timing(f"a whole run, {algorithm}, tuned", given.name, median_seconds(train))


def _iteration(given: Input, label: str, interval: int, **settings: Any) -> Timing:
    """Times the stretch between a run's last two tests, the last included. By then everything is compiled."""
    tape, marks = Tape(given.env), []

    def mark(_: Measurement) -> None:
        marks.append((time.perf_counter(), tape.replay(), time.perf_counter()))

    stretches = 3 if settings.get("recipe") == "upstream" else 2
    settings |= {"test_interval": interval, "n_train_iters": stretches * interval + 1}
    api.train(tape.make, given.demonstrations, callback=mark, **settings)
    (*_, started), (ended, simulator, _) = marks[-2:]
    return Timing(f"an iteration, {label}", given.name, (ended - started) / interval, SIMULATOR, simulator / interval)


def promotion(given: Input) -> Iterator[Timing]:
    settings = resolve(env=given.env)
    with make_gym(given.env) as gym:
        env = Environment(gym, settings.seed)
        episodes = demos.fit(given.demonstrations, env, clip_actions=False)
    er_expert = wiring.expert_buffer(settings, episodes, env)
    er_agent = ER(settings.er_agent_size, env.state_size, env.action_size, env.pose_size, np.random.default_rng(0))
    usual = sorted(episodes, key=lambda each: each.length)[len(episodes) // 2]

    def promote_a_new_best() -> float:
        rewards = np.full(usual.length, 1000 + er_agent.next_id)
        er_agent.add(Episode(usual.observations, usual.actions, rewards, poses=usual.poses))
        return seconds_of(lambda: er_expert.refresh(0, er_agent))

    yield Timing("a promotion", given.name, float(np.median([promote_a_new_best() for _ in range(5)])))
