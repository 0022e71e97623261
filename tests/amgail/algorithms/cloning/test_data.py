import dataclasses
import json

import numpy as np
import pytest

from amgail.algorithms.cloning.actor import cloning_loss
from amgail.algorithms.cloning.examples import WIDE, Pool, blurred, travels
from amgail.algorithms.cloning.measures import Measures, ridge
from amgail.algorithms.cloning.memory import Memory
from mgail.episode import End, Episode
from tests.amgail.algorithms.tuned.building import plain


def counting(first, steps, **more):
    """Each observation and action is its own number."""
    numbers = np.arange(first, first + steps + 1)[:, None]
    return Episode(numbers, numbers[:-1], np.ones(steps), **more)


def measures(episodes):
    return Measures(Memory(episodes), np.random.default_rng(0))


def test_a_plan_never_runs_into_the_next_episode():
    memory = Memory([counting(0, 3), counting(10, 2)])
    rows = memory.draw(np.random.default_rng(0), 0, memory.size, 200)
    plans = {tuple(plan) for plan in memory.actions[memory.following(rows, 3), 0].tolist()}
    assert plans == {(0, 1, 2), (1, 2, 2), (2, 2, 2), (10, 11, 11), (11, 11, 11)}


def test_episodes_survive_trimming_and_saving():
    unobserved = Episode(np.ones((2, 1)), np.ones((2, 1)), end=End.TIME_LIMIT, success=True, score=4.0)
    episodes = [counting(0, 3), unobserved, *(counting(10 * k, k, success=False) for k in range(1, 5))]
    memory = Memory(episodes[:2])
    records = [memory.add(each) for each in episodes[2:]]
    memory.keep([records[1], records[3]])
    state = memory.state()
    for each in memory, Memory.from_state(state | {"records": json.loads(json.dumps(state["records"]))}):
        found = [dataclasses.asdict(each.episode(record)) for record in each.records]
        np.testing.assert_equal(found, [dataclasses.asdict(episodes[index]) for index in (0, 1, 3, 5)])
        assert ([record.serial for record in each.records], each.demos) == ([0, 1, 3, 5], 2)


def test_a_pool_draws_each_step_by_its_episodes_weight():
    memory = Memory([counting(0, 1), counting(10, 3)])
    rows = Pool(memory, memory.records, np.array([3.0, 1.0])).draw(np.random.default_rng(0), (6000,), 1)
    values, counts = np.unique(memory.actions[rows], return_counts=True)
    assert values.tolist() == [0, 10, 11, 12]
    np.testing.assert_allclose(counts / 6000, [1 / 2, 1 / 6, 1 / 6, 1 / 6], atol=0.02)


def test_a_pause_is_passed_over_but_holding_still_at_the_end_is_not():
    path = np.array([0, 1, 2, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9, 9, 9.0])[:, None]
    found = measures([Episode(path, path[:-1])] * 2)
    found.mark_pauses()
    first = found.memory.records[0]
    assert found.memory.active_rows[: first.active].tolist() == [0, 1, 2, 5, 6, 7, 8, 9, 10, 11, 12, 13]


def test_pauses_are_found_in_a_log_that_is_mostly_idle():
    path = np.r_[np.zeros(120), np.arange(100.0)][:, None]
    found = measures([Episode(path, path[:-1])])
    found.mark_pauses()
    assert found.memory.records[0].active == 99


@pytest.mark.parametrize(("correlation", "steps"), [(0, 1), (0.87, 3), (0.99, 8)])
def test_a_plan_is_as_long_as_the_actions_are_smooth(correlation, steps):
    actions = np.random.default_rng(0).normal(size=(5000, 4))
    for t in range(1, len(actions)):
        actions[t] = correlation * actions[t - 1] + np.sqrt(1 - correlation**2) * actions[t]
    assert measures([Episode(np.random.default_rng(1).normal(size=(5000, 2)), actions)]).plan_steps() == steps


def test_a_controller_is_told_from_a_person_and_gets_no_plan():
    time = np.arange(5000)[:, None]
    states, intent = np.sin(time / [50, 77]), np.sin(time / 31)
    controller, person = (measures([Episode(states, np.abs(states) + share * intent)]) for share in (0, 1))
    assert (controller.by_controller, controller.plan_steps()) == (True, 1)
    assert (person.by_controller, person.plan_steps()) == (False, 8)


def test_the_spacing_is_to_other_episodes():
    line = np.linspace(-1, 1, 200)
    found = measures([Episode(np.c_[line, np.full(200, side)], np.zeros((200, 1))) for side in (-5, 5)])
    assert found.spacing() == pytest.approx(2 / np.sqrt(2), rel=0.02)


def test_the_cloning_loss_agrees_with_numpy():
    rng = np.random.default_rng(0)
    plans, scores, shown = (rng.normal(size=shape).astype(np.float32) for shape in [(5, 3, 4), (5, 3), (5, 4)])
    distances = np.sqrt(((plans - shown[:, None]) ** 2).mean(axis=2) + 1e-4)
    surprise = np.log(np.exp(scores).sum(axis=1)) - scores[np.arange(5), distances.argmin(axis=1)]
    moved = np.float32([100, 400, 900, 1600, 2500])
    expected = 0.97 * distances.min(axis=1) + 0.03 * distances.mean(axis=1) + 0.1 * surprise * np.arange(1, 6) / 3
    np.testing.assert_allclose(cloning_loss(plans, scores, shown, moved), expected, rtol=1e-5)


def test_a_plan_travels_to_the_observation_after_its_last_step():
    memory = Memory([counting(0, 3), counting(10, 2)])
    rows = memory.following(np.array([0, 1, 2, 4]), 2)
    assert travels(memory, rows, plain(plan_steps=2)).tolist() == [2, 2, 1, 2]


@pytest.mark.parametrize("width", [WIDE, 4 * WIDE])
def test_blurring_adds_independent_noise_of_the_given_size(width):
    states = np.ones((4, 256, width), np.float32)
    noise = (blurred(states, 0.5, np.random.default_rng(0)) - states).reshape(-1, width)
    assert (noise.mean(), noise.std()) == pytest.approx((0, 0.5), abs=0.01)
    for samples in noise[:40], noise.T[:40]:
        assert np.abs(np.corrcoef(samples) - np.eye(40)).max() < 0.2


@pytest.mark.parametrize("shape", [(200, 30), (30, 1000)])
def test_ridge_regression_minimises_its_loss_with_many_rows_or_many_columns(shape):
    rng = np.random.default_rng(0)
    inputs, targets = rng.standard_normal(shape, np.float32), rng.standard_normal((shape[0], 2), np.float32)
    slopes = ridge(inputs, targets, 0.3)
    gradient = inputs.T @ (inputs @ slopes - targets) / len(inputs) + 0.3 * slopes
    np.testing.assert_allclose(gradient, 0, atol=1e-5)
