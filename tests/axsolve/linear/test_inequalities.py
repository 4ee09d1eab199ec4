import numpy as np

from tests.axsolve.cases import all_sets, gate_problem, sufficient_sets


def test_near_ties_are_decided_as_in_fractions():
    for seed in range(20):
        terms = np.random.default_rng(seed).integers(-2, 3, (5, 3)) * 0.1
        problem, sets = gate_problem(terms), set(map(tuple, sufficient_sets(terms)))
        assert {tuple(fixed) for fixed in all_sets(5) if problem.check(fixed).sufficient} == sets
        for fixed in map(np.array, sets):
            needed = [tuple(fixed & (np.arange(5) != i)) not in sets for i in range(5)]
            assert problem.needed(fixed).tolist() == needed
