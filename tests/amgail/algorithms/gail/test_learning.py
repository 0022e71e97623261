"""Whole runs with the default settings."""

import numpy as np
import pytest

from amgail.demos import Demonstrations
from amgail.runs.training import train
from amgail.settings import resolve
from amgail.tasks.environments import make_gym
from amgail.tasks.playing import play
from mgail.environment import Environment
from tests.amgail.algorithms.gail import loops
from tests.amgail.algorithms.gail.building import build

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("env", "steps"), [("HalfCheetah-v5", 246_000), ("Hopper-v5", 639_000)])
def test_gail_needs_no_more_steps_than_the_imitation_library(env, steps, seed):
    settings = resolve(env=env, demos=("tier1",), algorithm="gail", seed=seed, stop_when_solved=True)
    solved = train(settings).summary["solved_env_steps"]
    assert solved is not None
    assert solved <= steps


def test_gail_learns_discrete_actions():
    episodes = play(Environment(make_gym("CartPole-v1"), 0), lambda state: int(state @ [0.1, 0.5, 10, 2] > 0))
    settings = resolve(env="CartPole-v1", algorithm="gail", target_return=475.0, stop_when_solved=True)
    result = train(settings, demonstrations=Demonstrations([next(episodes) for _ in range(10)]))
    assert result.tests[0].return_mean < 475 <= result.summary["final_return"]


@pytest.mark.parametrize("seed", range(5))
def test_infogail_tells_two_behaviours_apart_and_reproduces_each(seed):
    trainer = build(loops.make_loops, loops.both_ways(20), algorithm="infogail", seed=seed)
    for _ in range(200):
        trainer.train_step()
    policy = trainer.policy()

    codes = {}
    for centre, held_out_seed in (loops.LEFT, 2), (loops.RIGHT, 3):
        held_out = loops.demonstrate(centre, 50, held_out_seed)
        votes = np.bincount([trainer.learner.networks.infer_code(episode) for episode in held_out])
        codes[centre] = votes.argmax()
        assert votes.max() >= 0.9 * len(held_out)

        demonstrated_laps = np.mean([loops.laps(episode, centre) for episode in held_out])
        for episode in loops.episodes_of(policy.with_code(codes[centre]), 10, seed):
            assert loops.distance_from_circle(episode, centre) < 0.15
            assert loops.laps(episode, centre) == pytest.approx(demonstrated_laps, rel=0.15)
    assert codes[loops.LEFT] != codes[loops.RIGHT]
