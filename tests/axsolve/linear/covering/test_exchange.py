from math import inf

import numpy as np

from axsolve.linear.covering.exchange import exchange


def test_a_swap_finds_the_cover_that_adding_misses():
    rows, need, costs = np.array([[3.0, 4, 0], [3, 0, 4]]), np.array([4.0, 4]), np.ones(3)
    chosen, cost = exchange(rows, need, costs, np.zeros(3), np.zeros(3), 2.0)
    assert (chosen.tolist(), cost) == ([False, True, True], 2)
    assert exchange(rows, need, costs, np.zeros(3), np.zeros(3), 1.0)[1] == inf
