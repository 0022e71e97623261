"""Small runs and demonstrations for tests."""

import functools

from amgail import demos
from amgail.algorithms.interface import Setup
from amgail.demos.tiers import bands
from amgail.demos.tiers.demonstrator import Demonstrator
from amgail.runs.trainer import Trainer, prepare
from amgail.settings import resolve
from amgail.tasks.environments import make_gym
from mgail.environment import Environment

PENDULUM = "InvertedPendulum-v5"

# Settings under which a run compiles and passes through every phase of its schedule in seconds.
_TINY = {"fm_size": 8, "d_size": (8, 8), "p_size": (8, 8), "batch_size": 8, "n_episodes_test": 2}
TINY = {
    "upstream": {
        **_TINY,
        "n_steps_train": 2,
        "er_agent_size": 300,
        "prep_time": 10,
        "discr_policy_itrvl": 5,
        "test_interval": 20,
        "n_train_iters": 61,
    },
    "tuned": {
        **_TINY,
        "recipe": "tuned",
        "batch_size": 10,  # so that the critic's batch has a row of the demonstrations
        "clone_steps": 50,
        "fill_steps": 100,
        "prep_time": 5,
        "er_agent_size": 1000,
        "critic_size": 8,
        "test_interval": 20,
        "n_train_iters": 61,
    },
}


@functools.cache
def short_demos(env_id=PENDULUM, tier="tier3", steps=1000):
    """The first episodes of a tier."""
    demonstrator = Demonstrator.load(bands.weights_path(env_id, tier))
    return demos.Demonstrations(bands.record(env_id, demonstrator, steps))


def build_trainer(demonstrations=None, make=None, **given):
    settings = resolve(**{"env": PENDULUM, **given})
    make = make or functools.partial(make_gym, settings.env)
    env, test_env = (Environment(make(), settings.seed, name) for name in ("train", "test"))
    selected = prepare(settings, demonstrations or short_demos(settings.env), env).selected
    return Trainer(settings, Setup(selected, env, test_env))


def build_driver(demonstrations=None, **given):
    return build_trainer(demonstrations, **given).learner.driver
