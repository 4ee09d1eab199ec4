from math import inf

import numpy as np

from axsolve.linear.targeted_change import targeted_change
from axsolve.problem import rivals_of
from tests.axsolve.cases import all_sets, gate_problem, one_by_one


def test_the_rival_wins_at_the_least_cost():
    wins = 0
    for seed in range(15):
        terms, sets = np.random.default_rng(seed).normal(size=(7, 3)), all_sets(7)[1:]
        rival = rivals_of(terms.sum(axis=0).argmax(), 3)[0]
        found, point = targeted_change(one_by_one(gate_problem(terms), exact=True), 0, np.ones(7), inf)
        sizes = (~sets[(sets @ terms).argmax(axis=1) == rival]).sum(axis=1)
        assert bool(found) == bool(len(sizes))
        if found:
            assert (point @ terms).argmax() == rival and found.lower_bound <= sizes.min() == np.sum(
                ~found.fixed
            )
            wins += 1
    assert wins > 5
