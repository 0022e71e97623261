import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from amgail.report.statistics import compare, estimate, interval, iqm


@pytest.mark.parametrize(("values", "middle"), [([7], 7), ([1, 2, 9], 4), ([900, 2, 3, 1, 7], 4), (range(8), 3.5)])
def test_iqm(values, middle):
    assert iqm(np.array(values)) == middle


def test_interval_matches_the_exact_bootstrap():
    values = np.array([1.0, 2, 4, 8, 16])
    every = sorted(np.mean(sorted(sample)[1:4]) for sample in itertools.product(values, repeat=5))
    low, high = interval(values)
    # Three standard errors of a 2.5% share of 10,000 resamples are 0.5%.
    assert np.quantile(every, 0.02) <= low <= np.quantile(every, 0.03)
    assert np.quantile(every, 0.97) <= high <= np.quantile(every, 0.98)


def test_an_unsolved_run_leaves_the_iqm_exact_only_if_it_is_trimmed():
    assert estimate([1, 2, 3, 4, 9], [True] * 4 + [False])[:2] == (3, True)
    assert estimate([1, 2, 3, 4, 0], [True] * 4 + [False])[:2] == (2, False)
    found = estimate([1, 2, 3, 9, 9], [True] * 3 + [False] * 2)
    assert (found.exact, found.high) == (False, math.inf)


@given(st.lists(st.tuples(st.integers(0, 100), st.integers(0, 100)), min_size=3, max_size=8))
def test_censoring_only_widens_what_the_true_times_would_give(runs):
    times, caps = np.array(runs).T
    truth, seen = estimate(times), estimate(np.minimum(times, caps), times <= caps)
    assert seen.value == truth.value if seen.exact else seen.value <= truth.value
    assert seen.low <= truth.low <= truth.high <= seen.high


def side(values, known=True):
    return np.array(values), np.broadcast_to(known, len(values))


def test_a_clean_sweep_of_five_has_the_exact_p():
    wins, losses, pairs, p = compare(side([1, 2, 3, 4, 5]), side([5] * 5, known=False))
    assert (wins, losses, pairs) == (25, 0, 25)
    assert p == pytest.approx(2 / math.comb(10, 5), abs=0.003)


def test_a_run_that_stopped_early_decides_nothing():
    assert compare(side([50, 60]), side([10, 20], known=False)) == (0, 0, 4, 1.0)
    assert compare(side([50, 60]), side([55]))[:3] == (1, 1, 2)
