import numpy as np
import pytest
from gymnasium.spaces import Box, Dict

from amgail.demos import fit, load
from mgail.errors import InputError
from tests.amgail.demos.examples import environment

START = {"pos": np.array([0.1, 0.4]), "vel": np.zeros(2), "goal": np.array([0.8])}
BOUNDED = Dict({"pos": Box(0, 1, (2,)), "vel": Box(-5, 5, (2,)), "goal": Box(0, 1, (1,))})
UNBOUNDED = Dict({key: Box(-np.inf, np.inf, value.shape) for key, value in START.items()})


@pytest.fixture
def log(csv):
    def write(order, scale=1):
        rng, rows = np.random.default_rng(0), []
        for episode in range(6):
            start = {key: value + rng.uniform(-0.02, 0.02, value.shape) for key, value in START.items()}
            for step in range(10):
                moved = start | {"pos": start["pos"] + step / 20, "vel": np.array([step, -step]) / 5}
                rows.append(",".join(map(str, [episode, *scale * np.hstack([moved[key] for key in order]), 0])))
        return csv("episode,obs_0,obs_1,obs_2,obs_3,obs_4,action", rows)

    return write


@pytest.mark.parametrize(("space", "may_reset"), [(BOUNDED, True), (BOUNDED, False), (UNBOUNDED, True)])
def test_a_dicts_declared_order_is_refused_and_its_sorted_order_is_not(log, space, may_reset):
    env = environment(space, START if may_reset else None)
    assert len(fit(load(log(sorted(START))), env, False, may_reset)) == 6
    with pytest.raises(InputError, match=r"obs_\d \(as (goal|pos)\).* as goal, pos, vel"):
        fit(load(log(START)), env, False, may_reset)


def test_the_flag_in_the_refusal_mends_the_order(log):
    env = environment(BOUNDED, START)
    with pytest.raises(InputError, match="--observation_columns=") as caught:
        fit(load(log(START)), env, False)
    columns = str(caught.value).rpartition("=")[2].rstrip(".")
    assert load(log(START), observation_columns=columns).fingerprint() == load(log(sorted(START))).fingerprint()


def test_other_units_are_refused(log):
    with pytest.raises(InputError, match=r"obs_0 runs from 7\d\d.* bounds of -2 to 2"):
        fit(load(log(sorted(START), scale=1000)), environment(Box(-2, 2, (5,)), np.zeros(5)), False)


@pytest.mark.parametrize("bound", [1, 0.1])
def test_bounds_that_are_wrong_only_earn_a_warning(log, caplog, bound):
    first = np.hstack([START[key] for key in sorted(START)])
    assert len(fit(load(log(sorted(START))), environment(Box(-bound, bound, (5,)), first), False)) == 6
    assert "obs_3 runs from 0 to 1.8" in caplog.text
