import dataclasses

import numpy as np
import pytest

from amgail.algorithms.interface import Setup
from amgail.runs.trainer import Trainer, prepare
from amgail.settings import resolve
from amgail.tasks.environments import make_gym
from mgail.environment import Environment
from mgail.errors import InputError
from tests.amgail.toys import untrained
from tests.runs import random_demos


def started_from(policy, algorithm):
    settings, env = resolve(env=policy.env, algorithm=algorithm), Environment(make_gym(policy.env), 0)
    return Trainer(settings, Setup(prepare(settings, random_demos(policy.env), env).selected, env, env, policy))


@pytest.mark.parametrize("env_id", ["Hopper-v5", "CartPole-v1"])
@pytest.mark.parametrize("algorithm", ["amgail", "gail", "infogail"])
def test_the_learner_acts_as_the_policy_did_under_another_normalisation(env_id, algorithm):
    policy = untrained(env_id)
    trainer = started_from(policy, algorithm)
    trainer.learner.restore(trainer.learner.state())  # this takes the weights from the variables that learn
    ours = trainer.policy().with_code(1) if algorithm == "infogail" else trainer.policy()
    states = np.random.default_rng(0).normal(0.5, 0.1, (100, policy.state_size)).astype(np.float32)
    assert not np.allclose(ours.normalization.states_mean, policy.normalization.states_mean)
    np.testing.assert_allclose(ours(states), policy(states), atol=1e-4)


def test_other_layers_are_refused():
    with pytest.raises(InputError, match=r"plans 4 action.*--recipe=tuned"):
        started_from(dataclasses.replace(untrained("Hopper-v5"), plan_steps=4), "mgail")
