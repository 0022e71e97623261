import dataclasses
import functools

import gymnasium
import numpy as np
import pytest

from amgail.tasks.playing import play
from mgail import checkpoint, common
from mgail.environment import Environment
from mgail.episode import End
from mgail.ER import NO_EPISODE
from mgail.main import dispatcher
from tests.amgail.algorithms.gail import loops
from tests.amgail.algorithms.gail.building import SMALL, build, differences


def on_loops(algorithm, make_gym=loops.make_loops, rewards=lambda known: known, **given):
    episodes = [dataclasses.replace(each, rewards=rewards(each.rewards)) for each in loops.both_ways(2)]
    return build(make_gym, episodes, algorithm=algorithm, **{**SMALL, **given})


def on_task(algorithm, env_id, **given):
    make_gym = functools.partial(gymnasium.make, env_id)
    env = Environment(make_gym(), 0)
    env.action_space.seed(0)
    episodes = play(env, lambda state: env.action_space.sample())
    return build(make_gym, [next(episodes), next(episodes)], algorithm=algorithm, **SMALL, **given)


def advance(trainer, iterations):
    for _ in zip(range(iterations), dispatcher(trainer, trainer.settings), strict=False):
        pass
    return trainer


def changed_rewards():
    return gymnasium.wrappers.TransformReward(loops.make_loops(), lambda reward: 5 - 3 * reward)


@pytest.mark.parametrize(("algorithm", "env_id"), [("gail", "Hopper-v5"), ("infogail", "CartPole-v1")])
def test_resuming_in_mid_episode_is_bit_identical(algorithm, env_id, tmp_path):
    whole, resumed = (on_task(algorithm, env_id, test_interval=2) for _ in range(2))
    advance(whole, 4)
    # Code 0 is also a new learner's, so losing it would not show.
    while whole.env.end or getattr(whole.learner.networks, "code", 1) == 0:
        advance(whole, 1)
    common.save_params(tmp_path / "state.npz", whole, whole.learner_state())
    resumed.restore(checkpoint.read(tmp_path / "state.npz")[0])
    advance(whole, 3)
    assert "policy/parameters" in differences(whole.learner, resumed.learner)
    assert differences(whole, advance(resumed, 3)) == differences(whole.learner, resumed.learner) == []


@pytest.fixture(scope="module")
def infogail():
    return advance(on_loops("infogail", test_interval=1, n_codes=3), 8)


def test_tests_and_the_recipe_change_nothing_that_is_learned(infogail):
    other = advance(on_loops("infogail", test_interval=100, n_codes=3, recipe="tuned"), 8)
    assert infogail.test_env.steps > other.test_env.steps
    assert differences(infogail.learner.networks, other.learner.networks) == []
    assert infogail.env.steps == other.env.steps == 8 * SMALL["steps_per_iteration"]


def test_infogail_keeps_every_demonstration(infogail):
    assert differences(infogail.learner.networks.er_expert, on_loops("infogail").learner.networks.er_expert) == ["rng"]


def test_the_saved_policy_scores_what_each_code_scored_in_the_test(infogail):
    test_env = Environment(loops.make_loops(), 0)
    checkpoint.restore(test_env, checkpoint.state_of(infogail.test_env))
    test = infogail.test()
    policy, means = infogail.policy(), []
    for code in range(3):
        episodes = play(test_env, policy.with_code(code))
        means.append(np.mean([next(episodes).total_reward for _ in range(test.score.episodes)]))
    assert test.code_returns == pytest.approx(means, abs=1e-3)
    assert test.score.return_mean == pytest.approx(max(means), abs=1e-3)


def test_an_episode_keeps_one_code_across_iterations_and_in_the_buffer():
    trainer = on_loops("infogail", n_codes=3)
    inputs = np.concatenate([trainer.learner.collect_steps().inputs for _ in range(24)])
    codes = inputs[:, 2:].argmax(axis=1)
    by_episode = codes.reshape(-1, loops.EPISODE_STEPS)
    assert (by_episode == by_episode[:, :1]).all()
    assert set(codes) == {0, 1, 2}
    alg = trainer.learner.networks
    np.testing.assert_array_equal(np.roll(alg.stored_codes, -alg.er_agent.current), codes[-SMALL["er_agent_size"] :])


@pytest.mark.parametrize("algorithm", ["gail", "infogail"])
@pytest.mark.slow
def test_no_reward_reaches_learning_by_default(algorithm):
    plain = advance(on_loops(algorithm), 3)
    changed = advance(on_loops(algorithm, changed_rewards, rewards=lambda known: None), 3)
    assert differences(plain.learner.networks.policy, changed.learner.networks.policy) == []
    assert "rewards" in differences(plain.learner.networks.er_agent, changed.learner.networks.er_agent)


def test_infogail_adds_the_information_and_the_true_reward_by_their_weights():
    trainer = on_loops("infogail", info_weight=0.5, reward_weight=2.0)
    alg, steps = trainer.learner.networks, trainer.learner.collect_steps()
    pair = steps.inputs[:, :2], steps.actions
    information = alg.posterior.information(*pair, np.full(len(steps.ends), alg.code))
    expected = alg.discriminator.reward(*pair, np.zeros((), np.float32)) + 0.5 * information + 2 * steps.rewards
    np.testing.assert_allclose(alg.rewards(steps), expected, atol=1e-6)


def test_the_simulator_and_discriminator_get_bounded_actions_and_the_policy_its_own_samples():
    trainer = on_loops("gail", initial_spread=5.0)
    steps, raw = trainer.learner.collect_steps(), trainer.learner.networks.normalization.raw_actions
    assert np.abs(raw(steps.samples)).max() > 2
    assert np.abs(trainer.learner.networks.er_agent.actions).max() == 1
    np.testing.assert_allclose(raw(steps.actions), raw(steps.samples).clip(-1, 1), atol=1e-6)


def test_a_diverged_episode_is_dropped_and_its_steps_are_counted():
    rewards = iter([1.0] * 54 + [np.nan] + [2.0] * 50)
    trainer = on_loops("gail", lambda: gymnasium.wrappers.TransformReward(loops.make_loops(), lambda _: next(rewards)))
    trainer.learner.collect_steps()
    steps, er = trainer.learner.collect_steps(), trainer.learner.networks.er_agent
    assert steps.rewards.tolist() == [2.0] * 50
    assert er.rewards[er.episode_ids != NO_EPISODE].tolist() == [2.0] * 50
    assert (trainer.env.steps, trainer.env.diverged) == (105, 1)


def test_steps_mark_each_end_and_hold_the_state_after_it():
    steps = on_loops("gail", steps_per_iteration=130).learner.collect_steps()
    assert {int(row): steps.ends[row] for row in np.flatnonzero(steps.ends)} == dict.fromkeys([59, 119], End.TIME_LIMIT)
    continues = (steps.next_inputs[:-1] == steps.inputs[1:]).all(axis=1)
    np.testing.assert_array_equal(continues, steps.ends[:-1] == End.NONE)


def test_values_stay_possible_when_every_episode_ends_at_the_time_limit():
    trainer = advance(build(loops.make_loops, loops.demonstrate(loops.RIGHT, 20, 0), algorithm="gail"), 20)
    alg, steps = trainer.learner.networks, trainer.learner.collect_steps()
    assert alg.baseline.predict(steps.inputs).max() < alg.rewards(steps).max() / (1 - trainer.learner.config.gamma)
