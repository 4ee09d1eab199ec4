import numpy as np
import pytest

from axsolve.linear.entries import entry_starts, find, gather
from axsolve.numerics.compiled import kernel_array
from tests.axsolve.cases import linear_solver


def test_a_pair_is_found_only_within_the_run():
    values = kernel_array([9, 1, 3, 4, 2], np.int32)
    assert [find(values, 1, 4, wanted) for wanted in (0, 1, 2, 3, 4, 9)] == [-1, 1, -1, 2, 3, -1]


def test_gathered_losses_are_those_of_the_listed_problem():
    for seed in range(10):
        solver = linear_solver(seed, "present")
        features, (nodes, weight) = solver._features, solver.walker.field(0)
        entries = gather(features, nodes, weight, entry_starts(features, nodes), solver.predictions[0])
        assert entries.loss == pytest.approx(solver.pair_problem(0)[0].loss)
