import numpy as np
import pytest

from axsolve.numerics.quickselect import count_passed


@pytest.mark.parametrize("in_turn", [False, True])
def test_equals_sorting(in_turn):
    for seed in range(100):
        random = np.random.default_rng(seed)
        steps, drops, slope = random.permutation(12) * 1.0, random.random(12), random.uniform(0.01, 8)
        order, rising = np.arange(12), np.argsort(steps)
        passed = count_passed(order, 12, steps, drops, slope, in_turn)
        assert passed == np.searchsorted(np.cumsum(drops[rising]), slope)
        assert set(order[:passed]) == set(rising[:passed])
        assert passed == 12 or order[passed] == rising[passed]
