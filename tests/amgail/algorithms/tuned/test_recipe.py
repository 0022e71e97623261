import dataclasses
import itertools
import statistics

import gymnasium
import numpy as np
import pytest

import amgail
from amgail.demos import Demonstrations
from amgail.runs.training import train
from amgail.settings import resolve
from tests.runs import random_demos
from tests.support import PENDULUM, TINY, build_trainer, short_demos

SMALL = {"recipe": "tuned", "fm_size": 32, "d_size": (32, 32), "p_size": (32, 32), "critic_size": 32, "batch_size": 64}


def weights_with_rewards_from(seed, algorithm):
    """Both the demonstrations' rewards and the simulator's are drawn from `seed`."""
    rng = np.random.default_rng(seed)
    episodes = [dataclasses.replace(each, rewards=rng.normal(size=each.length)) for each in short_demos().episodes]
    result = train(
        resolve(**TINY["tuned"], algorithm=algorithm),
        demonstrations=Demonstrations(episodes),
        env_factory=lambda: gymnasium.wrappers.TransformReward(gymnasium.make(PENDULUM), lambda _: rng.normal()),
    )
    return result.last_policy.weights["dense0"]["weights"]


@pytest.mark.parametrize(("algorithm", "same"), [("mgail", True), ("amgail", False)])
def test_rewards_reach_learning_only_under_amgail(algorithm, same):
    assert np.array_equal(weights_with_rewards_from(0, algorithm), weights_with_rewards_from(1, algorithm)) == same


@pytest.mark.slow
def test_it_learns_to_balance_without_rewards_or_cloning():
    settings = resolve(env=PENDULUM, algorithm="mgail", clone_steps=0, max_env_steps=6000, **SMALL)
    assert train(settings, demonstrations=short_demos(tier="tier1", steps=3000)).summary["best_return"] > 500


@pytest.mark.slow
def test_rewards_lift_it_above_demonstrations_that_have_none():
    rng = np.random.default_rng(0)
    aimless = amgail.record(lambda _: rng.uniform(-2, 2, 1), episodes=3, env="Pendulum-v1")
    unrated = Demonstrations([dataclasses.replace(each, rewards=None) for each in aimless.episodes])
    summary = train(resolve(env="Pendulum-v1", max_env_steps=15_000, **SMALL), demonstrations=unrated).summary
    assert summary["final_return"] > -500 > max(each.total_reward for each in aimless.episodes)
    assert summary["promotions"] > 0


def test_it_passes_a_careless_player_of_a_discrete_task():
    rng = np.random.default_rng(0)
    shown = amgail.record(lambda state: int(state[2] + rng.normal(0, 0.1) > 0), episodes=20, env="CartPole-v1")
    summary = train(resolve(env="CartPole-v1", max_env_steps=8000, **SMALL), demonstrations=shown).summary
    assert summary["final_return"] > 150 > max(each.total_reward for each in shown.episodes)


def test_worse_demonstrations_do_not_undo_a_given_policy():
    cloning = resolve(env=PENDULUM, algorithm="bc", p_size=(32, 32), clone_steps=1000)
    good = train(cloning, demonstrations=short_demos(tier="tier1", steps=3000)).policy
    pushing = amgail.record(lambda _: [2.0], episodes=50, env=PENDULUM)
    settings = resolve(env=PENDULUM, max_env_steps=4000, test_interval=100, n_episodes_test=2, **SMALL)
    assert {test.return_mean for test in train(settings, demonstrations=pushing, init_policy=good).tests} == {1000}


def test_the_tested_policy_follows_training_while_the_guard_is_open_and_otherwise_returns_to_the_start():
    trainer = build_trainer(**TINY["tuned"])
    learner = trainer.learner
    while not learner.update:
        trainer.train_step()
        trainer.itr += 1
    start = learner.average.copy()

    def distance_after(iterations, win_rate):
        for _ in range(iterations):
            learner.guard.win_rate = win_rate  # further out than a few episodes can move it
            trainer.train_step()
        assert not np.array_equal(learner.explorer.flat, start)
        return np.linalg.norm(learner.average - start)

    assert distance_after(1, win_rate=-9) == 0
    moved = distance_after(5, win_rate=9)
    assert moved > 0
    rate = learner.settings.average_rate / (1 + trainer.itr / learner.settings.settle_iters)
    assert distance_after(20, win_rate=-9) == pytest.approx(moved * (1 - rate) ** 20, rel=1e-3)


def test_the_memory_stays_bounded_and_keeps_the_expert_buffer():
    trainer = build_trainer(random_demos(), **TINY["tuned"] | {"er_agent_size": 100})
    learner, sizes = trainer.learner, []
    learner.expert.room = 100
    for trainer.itr in range(120):
        trainer.train_step()
        sizes.append(learner.memory.size - learner.memory.demo_rows)
    assert max(sizes) < 400 < trainer.env.steps
    assert learner.expert.promotions > 0
    assert len(learner.expert.ranked) == len(learner.expert.members)


def test_a_diverged_episode_is_dropped_and_its_steps_are_counted():
    steps = itertools.count(1)

    def make():
        task = gymnasium.make("Pendulum-v1", max_episode_steps=50)
        return gymnasium.wrappers.TransformReward(task, lambda reward: np.nan if next(steps) == 25 else reward)

    trainer = build_trainer(amgail.record(lambda _: [0.0], episodes=1, env="Pendulum-v1"), make, **TINY["tuned"])
    for trainer.itr in range(9):
        trainer.train_step()
    memory = trainer.learner.memory
    assert (trainer.env.steps, trainer.env.diverged) == (80, 1)
    assert [record.length for record in memory.records[memory.demos :]] == [50]


@pytest.mark.slow
def test_it_passes_its_demonstrators_on_hopper():
    settings = {"env": "Hopper-v5", "demos": ("tier3",), "recipe": "tuned", "stop_when_solved": True}
    steps = [train(resolve(**settings, seed=seed)).summary["solved_env_steps"] or np.inf for seed in range(5)]
    assert statistics.median(steps) <= 22_000
