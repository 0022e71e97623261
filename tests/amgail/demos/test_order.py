import numpy as np
import pytest

from amgail.demos import load
from tests.amgail.demos.examples import outline, refusal

STEPS = [(episode, step) for episode, length in ((2, 6), (9, 4), (10, 6)) for step in range(length)]
CLOCKS = {
    "step": lambda row, step: step,
    "t": lambda row, step: round(0.05 * step, 2),
    "t_ms": lambda row, step: 50 * step,
    "tick": lambda row, step: row,
    "wall_time": lambda row, step: 1798000000 + row / 20,
    "header.stamp": lambda row, step: 1798000000 + row / 20,
    "timestamp": lambda row, step: 1798000000 + row / 20,
    "Time": lambda row, step: f"2026-03-01T10:00:{row:02}.5",
}
ORDERS = {
    "in order": range(16),
    "newest first": range(15, -1, -1),
    "shuffled": np.random.default_rng(0).permutation(16),
    "interleaved": sorted(range(16), key=lambda row: STEPS[row][1]),
    "first two swapped": [1, 0, *range(2, 16)],
    "two blocks swapped": [3, 4, 5, 0, 1, 2, *range(6, 16)],
    "a late row": [*range(5), *range(6, 16), 5],
}


def observed(path):
    return [each.observations[:, 0].tolist() for each in load(path).episodes]


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("order", ORDERS)
def test_rows_are_put_in_order(csv, clock, order):
    rows = [f"{STEPS[row][0]},{CLOCKS[clock](row, STEPS[row][1])},{row},1" for row in ORDERS[order]]
    assert observed(csv(f"episode,{clock},obs,action", rows)) == [[*range(6)], [*range(6, 10)], [*range(10, 16)]]


@pytest.mark.parametrize("order", ["in order", "newest first"])
def test_a_count_that_restarts_divides_episodes(csv, order):
    assert (
        outline(load(csv("step,obs,action", [f"{STEPS[row][1]},1,1" for row in ORDERS[order]])).episodes) == "6F 4F 6F"
    )


def test_a_count_may_restart_after_one_step(csv):
    assert outline(load(csv("step,obs,action", [f"{step},1,1" for step in (0, 1, 0, 0, 1)])).episodes) == "2F 1F 2F"


def test_joined_logs_may_reuse_their_ids(csv):
    rows = [f"{episode},{100 + row + jitter},1,1" for jitter in (0, 0.1) for row, (episode, _) in enumerate(STEPS)]
    assert outline(load(csv("episode,time,obs,action", rows)).episodes) == "6F 4F 6F 6F 4F 6F"


def test_an_order_that_cannot_be_recovered_is_refused(csv):
    path = csv("step,obs,action", [f"{STEPS[row][1]},{row},1" for row in ORDERS["shuffled"]])
    assert "out of order, and rows" in refusal(path)


def test_missing_rows_and_an_unreadable_time_are_pointed_out(csv, caplog):
    assert observed(csv("step,obs,action", "0,0,1 1,1,1 2,2,1 5,5,1")) == [[0, 1, 2, 5]]
    assert "first after row 3" in caplog.text
    assert observed(csv("time,obs,action", "2/1/26,0,1 1/2/26,1,1")) == [[0, 1]]
    assert "rows keep their order" in caplog.text
