import numpy as np

from axsolve.linear.covering.branching import branches, examine
from axsolve.linear.covering.cheapest import cover_of
from tests.axsolve.cases import gate_cases


def test_the_bound_is_true_and_the_cover_suffices():
    for problem, sets in gate_cases():
        cover, every = cover_of(problem.loss, problem.slack, problem.error, np.ones(7)), np.arange(7)
        _, bound, cost, found, *_ = examine(cover, every[:0], every, 8.0)
        assert bound <= sets.sum(axis=1).min() <= cost == len(found)
        assert problem.check(np.isin(every, found)).sufficient


def test_a_variable_leaves_with_those_it_dominates_and_comes_with_those_that_dominate_it():
    ranks, every = np.array([[1.0, 2, 3, 3], [1, 2, 3, 1]]), np.arange(4)
    regions = branches(ranks, np.ones(4), every[:0], every, 1)
    assert [[part.tolist() for part in region] for region in regions] == [[[], [2, 3]], [[1, 2], [0, 3]]]
