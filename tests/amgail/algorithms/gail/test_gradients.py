import numpy as np
import pytest

from amgail.algorithms.gail.baseline import Baseline, estimate_advantages
from amgail.algorithms.gail.discriminator import RewardDiscriminator
from amgail.algorithms.gail.policy import StochasticPolicy
from amgail.algorithms.gail.posterior import Posterior
from amgail.settings import resolve
from mgail.episode import End
from mgail.stack import tf

STATE, ACTION, ROWS = 3, 2, 6
DRAWS = 400_000


def config(**given):
    return resolve(algorithm="infogail", p_size=(4, 3), d_size=(4, 3), weight_decay=0.0, **given).for_learner()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def set_weights(network, **layers):
    """Zeroes a network, then sets the named layers' parts."""
    flat = np.zeros(network.parameters.shape, np.float32)
    for layer, parts in layers.items():
        for name, value in parts.items():
            network.unpack(flat)[layer][name][:] = value
    network.parameters.assign(flat)


def bandit(rng, output, spread=None, **given):
    """A policy that ignores its input."""
    policy = StochasticPolicy(1, len(output), spread is not None, config(**given), rng)
    set_weights(policy, dense2={"biases": output}, **({"spread": {"log": np.log(spread)}} if spread else {}))
    policy.refresh_arrays()
    return policy


def ascent(policy, samples, advantages, ratio=1.0):
    """The direction in which the loss falls, when the samples are `ratio` times likelier than they were."""
    inputs = tf.zeros((len(samples), 1))
    old = policy.distribution(policy.unpack(), inputs).log_prob(samples) - np.log(ratio)
    _, gradient = policy.gradient(
        lambda weights: policy.loss(weights, inputs, samples, old, np.float32(advantages)), policy.parameters.value()
    )
    return policy.unpack(-gradient.numpy())


def test_gaussian_policy_gradient_is_the_closed_form_on_a_quadratic_reward(rng):
    mean, spread, target = np.array([0.3, -0.2]), [0.5, 0.8], np.array([1.0, -0.6])
    policy = bandit(rng, mean, spread)
    samples = policy.sample(np.zeros((DRAWS, 1), np.float32), rng.standard_normal((DRAWS, 2), np.float32))
    rewards = -np.square(samples - target).sum(axis=1)
    gradient = ascent(policy, samples, rewards - rewards.mean())
    # The expected reward is −Σ (mean − target)² + spread².
    np.testing.assert_allclose(gradient["dense2"]["biases"], -2 * (mean - target), atol=0.03)
    np.testing.assert_allclose(gradient["spread"]["log"], -2 * np.square(spread), atol=0.03)


def test_discrete_policy_gradient_is_the_closed_form_on_a_bandit(rng):
    chances, payouts = np.array([0.2, 0.5, 0.3]), np.array([1.0, -1.0, 3.0])
    policy = bandit(rng, np.log(chances))
    samples = policy.sample(np.zeros((DRAWS, 1), np.float32), rng.random((DRAWS, 3), np.float32))
    gradient = ascent(policy, samples, samples @ payouts)
    np.testing.assert_allclose(gradient["dense2"]["biases"], chances * (payouts - chances @ payouts), atol=0.01)


@pytest.mark.parametrize(
    ("ratio", "advantage", "expected"), [(1.1, 1, 1.1), (1.3, 1, 0), (1.3, -1, -1.3), (0.7, -1, 0), (0.7, 1, 0.7)]
)
def test_the_clip_stops_only_a_ratio_that_has_moved_the_profitable_way(rng, ratio, advantage, expected):
    gradient = ascent(bandit(rng, [0.0], [1.0], ppo_clip=0.2), np.ones((1, 1), np.float32), [advantage], ratio)
    assert gradient["dense2"]["biases"] == pytest.approx([expected], abs=1e-5)


def test_entropy_widens_the_spread_by_its_weight(rng):
    gradient = ascent(bandit(rng, [0.0, 0.0], [0.5, 2.0], entropy_weight=0.25), np.ones((1, 2), np.float32), [0])
    assert gradient["spread"]["log"] == pytest.approx([0.25, 0.25])


def policy_problem(rng, continuous):
    policy = StochasticPolicy(STATE, ACTION, continuous, config(entropy_weight=0.1), rng)
    samples = rng.normal(size=(ROWS, ACTION)) if continuous else np.eye(ACTION)[rng.integers(ACTION, size=ROWS)]
    return policy, policy.loss, [rng.normal(size=(ROWS, STATE)), samples, -rng.random(ROWS) * 3, rng.normal(size=ROWS)]


def baseline_problem(rng):
    baseline = Baseline(STATE, 10, config(), rng)
    return baseline, baseline.loss, [rng.normal(size=(ROWS, STATE)), 10 * rng.normal(size=ROWS)]


def pairs(rng):
    return [rng.normal(size=(ROWS, STATE)), rng.normal(size=(ROWS, ACTION))]


def discriminator_problem(rng):
    discriminator = RewardDiscriminator(STATE + ACTION, config(gail_penalty=2.0), rng)
    return discriminator, discriminator.penalized_loss, [*pairs(rng), rng.random((ROWS // 2, 1))]


def posterior_problem(rng):
    posterior = Posterior(STATE + ACTION, config(n_codes=3), rng)
    return posterior, posterior.loss, [*pairs(rng), rng.integers(3, size=ROWS)]


PROBLEMS = {
    "gaussian policy": lambda rng: policy_problem(rng, continuous=True),
    "discrete policy": lambda rng: policy_problem(rng, continuous=False),
    "baseline": baseline_problem,
    "discriminator": discriminator_problem,
    "posterior": posterior_problem,
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_gradient_matches_finite_differences(rng, name):
    network, loss, arrays = PROBLEMS[name](rng)
    batch = [tf.constant(array) for array in arrays]
    flat, step = rng.normal(0, 0.7, network.parameters.shape), 1e-6

    def value(flat):
        return loss(network.unpack(tf.constant(flat)), *batch).numpy()

    _, gradient = network.gradient(lambda weights: loss(weights, *batch), tf.constant(flat))
    expected = [(value(flat + shift) - value(flat - shift)) / (2 * step) for shift in step * np.eye(len(flat))]
    assert np.count_nonzero(expected) > len(flat) / 2
    np.testing.assert_allclose(gradient, expected, rtol=1e-5, atol=1e-7)


def test_the_reward_is_minus_the_log_of_the_chance_of_agent(rng):
    discriminator = RewardDiscriminator(STATE + ACTION, config(), rng)
    set_weights(discriminator, dense2={"biases": np.log([0.2, 0.8])})
    for prior, chance in ((1, 0.2), (1 / 4, 0.5)):
        rewards = discriminator.reward(*map(np.float32, pairs(rng)), np.array(np.log(prior), np.float32))
        assert rewards == pytest.approx([-np.log(chance)] * ROWS)


def test_information_is_the_log_of_the_posterior_over_the_prior(rng):
    chances, codes = np.array([0.5, 0.2, 0.3]), np.arange(ROWS) % 3
    posterior = Posterior(STATE + ACTION, config(n_codes=3), rng)
    set_weights(posterior, dense2={"biases": np.log(chances)})
    information = posterior.information(*map(np.float32, pairs(rng)), codes)
    assert information == pytest.approx(np.log(3 * chances[codes]), abs=1e-6)


def test_advantages_stop_at_ends_and_bootstrap_unless_after_a_fall():
    ends = np.array([End.NONE, End.TERMINATED, End.NONE, End.TIME_LIMIT, End.NONE])
    rewards, values, next_values = np.array([[1.0, 2, 3, 4, 5], [10, 20, 30, 40, 50], [20, 99, 40, 60, 70]])

    def advantages(gae_lambda):
        return estimate_advantages(rewards, values, next_values, ends, 0.5, gae_lambda)

    returns = [1 + 2 / 2, 2, 3 + 4 / 2 + 60 / 4, 4 + 60 / 2, 5 + 70 / 2]
    one_step = [1 + 20 / 2, 2, 3 + 40 / 2, 4 + 60 / 2, 5 + 70 / 2]
    np.testing.assert_allclose(advantages(1), returns - values)
    np.testing.assert_allclose(advantages(0), one_step - values)
