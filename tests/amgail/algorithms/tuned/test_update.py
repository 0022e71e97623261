"""Sampling, the critic's targets and the policy's step, against NumPy."""

import numpy as np
import pytest

from amgail.algorithms.tuned.batches import FLOORED_ROWS, NO_FLOOR, Sampler
from amgail.algorithms.tuned.expert import ExpertBuffer
from amgail.algorithms.tuned.settings import TunedSettings
from amgail.policies import network
from mgail.episode import End, Episode
from mgail.stack import tf
from tests.amgail.algorithms.tuned.building import paying, plain, valued
from tests.support import TINY, build_trainer


def sampler_of(demos, own, plan_steps):
    values = valued(demos, own)
    expert = ExpertBuffer(values.memory, values.ranks, 1, uses_marks=True)
    return Sampler(values, expert, plain(plan_steps), 0.0, TunedSettings(critic_steps=3, batch_size=20))


def test_returns_stop_at_an_episodes_end_and_bootstrap_only_past_a_time_limit():
    sampler = sampler_of([paying([1, 2, 4, 8], End.TERMINATED)], [paying([16, 32])], plan_steps=1)
    sampler.reward_unit = 1 / sampler.values.horizon
    batch = sampler.returns(np.array([0, 1, 3, 5, 6]))
    assert batch.rewards.tolist() == [3, 6, 8, 32, 32]
    assert batch.durations.tolist() == [1.75, 1.75, 1, 1.5, 1]
    assert batch.discounts.tolist() == [0.125, 0, 0, 0.25, 0.5]
    assert batch.later_states[:, 0].tolist() == [3, 4, 4, 2, 2]


@pytest.mark.parametrize(("own_steps", "own_floor"), [(FLOORED_ROWS - 1, 2), (FLOORED_ROWS, NO_FLOOR)])
def test_only_the_demonstrations_keep_their_floors_once_the_agent_has_many_steps(own_steps, own_floor):
    sampler = sampler_of([paying([1, 2], End.TERMINATED)], [paying([1] * own_steps)], plan_steps=1)
    sampler.reward_unit = 1 / sampler.values.horizon
    assert sampler.returns(np.array([0, 3])).floors.tolist() == [2, own_floor]


def test_the_agents_episodes_keep_their_floors_where_the_reward_changes_at_most_steps():
    sampler = sampler_of([paying([1, 2], End.TERMINATED)], [paying([3, 0] * FLOORED_ROWS)], plan_steps=1)
    sampler.reward_unit = 1 / sampler.values.horizon
    assert sampler.returns(np.array([3, 4])).floors.tolist() == [4, 2]


def test_the_critic_and_the_model_see_nothing_that_was_not_recorded():
    unknown = Episode(100 + np.arange(4.0)[:, None], np.zeros((4, 1)))
    batches = sampler_of([unknown], [paying([1, 2, 3])], plan_steps=2).sample(noise=0.1, plans=1)
    assert batches.returns.states.max() < 100
    states, _, outcomes, known = (each.reshape(-1, each.shape[-1]) for each in batches.transitions)
    assert set(states[known[:, 0] == 1, 0]) == {0, 1, 100, 101}
    assert set(states[known[:, 1] == 1, 0]) == {0, 1, 2}
    assert set(outcomes[known[:, 0] == 1, 0]) == {2}


def test_a_quarter_of_the_policys_rows_come_from_all_of_the_agents_steps():
    sampler = sampler_of([paying([1] * 5)], [paying([1] * 9000)], plan_steps=1)
    steps = sampler.sample(noise=0.1, plans=1).shown.states[..., 0]
    assert steps[:, :15].max() < 5
    assert 5 < steps[:, 15:].min() < 3000 < 6000 < steps[:, 15:].max()


def test_a_reward_that_never_varies_keeps_its_size_for_the_model():
    sampler = sampler_of([paying([0.1] * 5)], [paying([0.1] * 5)], plan_steps=1)
    sampler.measure()
    outcomes = sampler.sample(noise=0.1, plans=1).transitions.outcomes
    np.testing.assert_allclose(outcomes[..., -1] / sampler.outcome_sizes[-1], 1, rtol=1e-4)


@pytest.fixture(scope="module")
def learner():
    trainer = build_trainer(**TINY["tuned"], plans=4, plan_steps=2, action_noise=2)
    for trainer.itr in range(25):
        trainer.train_step()
    return trainer.learner


def as_arrays(owner, flat):
    return owner.unpack(flat.numpy().astype(float))


def twin_values(learner, parameters, states, plans):
    model, critic = learner.update.model, as_arrays(learner.update.critic, parameters)
    weights = as_arrays(model, model.parameters)

    def dense(x, layer):
        return x @ layer["weights"] + layer["biases"]

    hidden = inputs = np.hstack([states, (plans - states @ learner.actor.start.weights["skip"]["weights"]) / 2**0.5])
    for name in ("dense0", "dense1"):
        hidden = dense(hidden, weights[name])
        hidden = hidden / (1 + np.exp(-hidden))
    outcomes = dense(hidden, weights["dense2"]) + dense(inputs, weights["linear2"])
    values = []
    for twin in "ab":
        hidden = np.hstack([states, states + model.sizes[:-1] * outcomes[:, :-1], outcomes[:, -1:]])
        for name in ("dense0", "dense1"):
            hidden = dense(hidden, critic[f"{twin}_{name}"])
            hidden = (hidden / np.sqrt((hidden**2).mean(axis=1, keepdims=True) + 1e-5)).clip(min=0)
        values.append(dense(hidden, critic[f"{twin}_dense2"])[:, 0])
    return np.array(values)


def test_a_target_is_the_smaller_twins_return_but_never_below_the_episodes_own(learner):
    update, returns = learner.update, learner.sampler.returns(learner.sampler.agent_rows(1, 50))
    noise = np.random.default_rng(0).normal(0, 3, (1, 50, 1)).astype(np.float32)
    later = returns.later_states[0]
    plans = network.best_plan(later, learner.actor.unpack(learner.explorer.flat)) + noise[0]
    bounded = plans.clip(update.low, update.high)
    assert 0 < (bounded != plans).mean() < 1
    backed_up = returns.rewards + returns.discounts * twin_values(learner, update.critic.target, later, bounded).min(0)
    floors = backed_up + np.resize([-1, 1], 50)
    found = update.targets(returns._replace(floors=floors.astype(np.float32)), noise, ())
    np.testing.assert_allclose(found, np.maximum(backed_up, floors), atol=1e-4)


def test_the_policy_is_pushed_up_the_critics_slope_with_a_bounded_force(learner):
    update, shown = learner.update, learner.sampler.examples_at(learner.sampler.agent_rows(30))
    plans = np.random.default_rng(0).uniform(update.low, update.high, (30, 4, 2)).astype(np.float32)
    scores, gumbel = np.float32([[1, 0, 0, 0]] * 30), np.float32([[0, 0, 9, 0]] * 30)

    def value(plans):
        return twin_values(learner, update.critic.parameters, shown.states, plans).mean(axis=0)

    slopes = np.stack([(value(plans[:, 2] + step) - value(plans[:, 2] - step)) / 2e-6 for step in 1e-6 * np.eye(2)], 1)
    squares = (slopes**2).sum(axis=1, keepdims=True)
    update.slope.assign(usual := squares.mean())
    watched = [tf.constant(plans), tf.constant(scores)]
    with tf.GradientTape() as tape:
        tape.watch(watched)
        loss = update.improvement_loss(shown, *watched, gumbel, choice=0.3)
    to_plans, to_scores = (-30 * each.numpy() for each in tape.gradient(loss, watched))

    np.testing.assert_allclose(to_plans[:, 2], slopes / np.sqrt(2 * np.maximum(squares, usual)), atol=1e-3)
    assert not to_plans[:, [0, 1, 3]].any()
    gains = ((value(plans[:, 2]) - value(plans[:, 0])) / np.sqrt(2 * usual)).clip(-1, 1)
    better, chances = np.eye(4)[np.where(gains > 0, 2, 0)], np.exp(scores) / (np.e + 3)
    np.testing.assert_allclose(to_scores, 0.3 * np.abs(gains)[:, None] * (better - chances), atol=1e-3)
