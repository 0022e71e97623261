import dataclasses
import functools
import json
import statistics

import numpy as np
import pytest

from amgail.demos import Demonstrations
from amgail.runs.training import train
from amgail.settings import resolve
from tests import reference_traces as reference

PENDULUM = "InvertedPendulum-v5"
cached_run = functools.cache(reference.run)


def same_policy(first, second):
    return all(
        np.array_equal(value, second.last_policy.arrays()[key]) for key, value in first.last_policy.arrays().items()
    )


@pytest.mark.parametrize(("env_id", "algorithm", "recipe"), reference.CASES)
def test_stored_trace(env_id, algorithm, recipe):
    stored = json.loads(reference.PATH.read_text())[f"{env_id} {algorithm} {recipe}"]
    trace = reference.trace(cached_run(env_id, algorithm, recipe))
    assert trace.pop("counts") == stored["counts"]
    assert (stored["counts"][-1][-1] > 0) == (algorithm == "amgail"), "the trace should cover promotion"
    for name, values in trace.items():
        np.testing.assert_allclose(values, stored[name], rtol=1e-3, atol=1e-4, err_msg=name)


def test_the_same_seed_twice_is_bit_identical_and_another_is_not():
    first, again = cached_run(PENDULUM, "amgail", "upstream"), reference.run(PENDULUM, "amgail")
    assert reference.trace(first) == reference.trace(again)
    assert same_policy(first, again)
    untrained = [reference.run(PENDULUM, "amgail", seed=seed, n_train_iters=1) for seed in (1, 2)]
    assert not same_policy(*untrained)


def test_amgail_with_nothing_to_promote_is_mgail():
    episodes = reference.random_demonstrations(PENDULUM).episodes
    unbeatable = Demonstrations([dataclasses.replace(each, rewards=each.rewards + 100) for each in episodes])
    amgail, mgail = (
        reference.run(PENDULUM, "amgail", demonstrations=unbeatable),
        cached_run(PENDULUM, "mgail", "upstream"),
    )
    assert reference.trace(amgail) == reference.trace(mgail)
    assert same_policy(amgail, mgail)
    assert not same_policy(cached_run(PENDULUM, "amgail", "upstream"), mgail)


@pytest.mark.slow
def test_the_faithful_recipe_solves_the_pendulum():
    # The paper's 20 runs. One takes 1600 to 6600 iterations, so a median of five swings to either side of the bound.
    runs = (resolve(env=PENDULUM, demos=("tier1",), seed=seed, stop_when_solved=True) for seed in range(20))
    assert statistics.median(train(each).summary["solved_iteration"] or np.inf for each in runs) <= 3500
