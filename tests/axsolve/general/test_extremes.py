from itertools import product

import numba
import numpy as np
import pytest

from axsolve.general.extremes import least_mean, sort_least

front = numba.njit(_nrt=False)(lambda *arguments: sort_least(*arguments))
mean = numba.njit(_nrt=False)(
    lambda values, low, high, ranks: least_mean(values, low, high, ranks, len(ranks))
)


@pytest.mark.parametrize(("count", "wanted"), [(0, 0), (5, 0), (5, 2), (60, 3), (60, 30), (300, 300)])
def test_the_least_keys_come_first(count, wanted):
    given = np.random.default_rng(count).integers(20, size=count) * 1.0
    keys, ranks = given.copy(), np.zeros(count, int)
    front(keys, ranks, count, wanted)
    assert keys[:wanted].tolist() == sorted(given)[:wanted]
    assert sorted(ranks) == list(range(count)) and np.array_equal(given[ranks], keys)


def test_the_least_mean_is_that_of_the_best_corner():
    random = np.random.default_rng(0)
    for _ in range(100):
        values, low = random.normal(size=4), random.random(4) * random.integers(2, size=4)
        high = low + random.random(4)
        corners = [each for each in product(*zip(low, high, strict=True)) if any(each)]
        best = min(np.average(values, weights=each) for each in corners)
        assert mean(values.copy(), low, high, np.zeros(4, int))[0] == pytest.approx(best)
