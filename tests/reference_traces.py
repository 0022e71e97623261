"""Short runs on a reference seed. `make traces` runs this file, to store them anew after an intended change."""

import json
from itertools import islice, product
from pathlib import Path

import numpy as np

from amgail.demos import Demonstrations
from amgail.runs.training import train
from amgail.settings import resolve
from amgail.tasks.environments import make_gym
from amgail.tasks.playing import play
from mgail.environment import Environment

PATH = Path(__file__).with_suffix(".json")
CASES = [
    *product(("InvertedPendulum-v5", "HalfCheetah-v5", "Hopper-v5"), ("mgail", "amgail"), ["upstream"]),
    *product(["InvertedPendulum-v5"], ("mgail", "amgail"), ["tuned"]),
]

# Each recipe's networks and updates on a compressed schedule. Episodes are short, because contacts
# turn another CPU's last bit into another trajectory within a few hundred steps.
SETTINGS = {
    "env_kwargs": '{"max_episode_steps": 15}',
    "er_agent_size": 500,
    "prep_time": 10,
    "test_interval": 8,
    "n_train_iters": 33,
    "seed": 1,
}
BY_RECIPE = {
    "upstream": {"discr_policy_itrvl": 5},
    # It has many updates in an iteration, and each enlarges the difference in rounding between AVX2 and AVX-512.
    "tuned": {"clone_steps": 50, "fill_steps": 100, "prep_time": 2, "settle_iters": 4, "n_train_iters": 17},
}
# So that the shorter run also learns from what it promoted.
BY_CASE = {("amgail", "tuned"): {"replace_expert_interval": 4}}


def random_demonstrations(env_id):
    """Poor enough that an untrained agent has episodes to promote."""
    rng, env = np.random.default_rng(0), Environment(make_gym(env_id, SETTINGS["env_kwargs"]), seed=0)
    return Demonstrations(list(islice(play(env, lambda _: rng.uniform(-1, 1, env.action_size)), 20)))


def run(env_id, algorithm, recipe="upstream", demonstrations=None, **more):
    given = SETTINGS | BY_RECIPE[recipe] | BY_CASE.get((algorithm, recipe), {}) | more
    settings = resolve(env=env_id, algorithm=algorithm, recipe=recipe, **given)
    return train(settings, demonstrations=demonstrations or random_demonstrations(env_id))


def trace(result):
    """Returns the counts, which must match exactly, and the measures."""
    scale = result.last_policy.normalization
    return {
        "counts": [[test.iteration, test.env_steps, test.promotions] for test in result.tests],
        "returns": [test.return_mean for test in result.tests],
        "losses": [value for test in result.tests for name, value in test.losses.items() if name.endswith("loss")],
        "action": result.last_policy(scale.states_mean + scale.states_std / 2).tolist(),
    }


if __name__ == "__main__":
    lines = (f'  "{" ".join(case)}": {json.dumps(trace(run(*case)))}' for case in CASES)
    PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")
