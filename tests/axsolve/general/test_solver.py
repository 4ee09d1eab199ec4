"""The general solver against trying every case, on random networks over all operations."""

import numpy as np
import pytest
from scipy import sparse

from axsolve.general import fields
from axsolve.general.solver import GeneralSolver
from axsolve.network.aggregation import Aggregate
from axsolve.network.network import Network
from axsolve.network.operations import Input, affine
from axsolve.network.propagation import Propagation
from axsolve.numerics.clock import NO_SEARCH
from axsolve.problem import LimitError
from tests.support.networks import Case, holds, present

KINDS = ("edges", "nodes", "rows", "pairs")


@pytest.mark.parametrize("kind", KINDS)
def test_verdicts_just_either_side_of_the_worst_case(kind):
    decided = []
    for seed in range(50):
        case = Case(seed, kind)
        free = case.variables[case.random.permutation(len(case.variables))[: case.random.integers(6)]]
        prediction, gap = int(case.logits([], []).argmax()), case.random.choice([1e-5, -1e-5, 0.05, -0.05])
        case.raise_class(prediction, 1 + gap - case.worst(free, prediction))
        problem, rows = case.problem(required=1.0)
        fixed = ~holds(rows, free)
        assert problem.check(fixed, NO_SEARCH).worst_margin <= 1 + gap + 1e-9, seed
        sufficient, bound, _, point = problem.decider.decide(fixed, 1e7)
        assert bound <= 1 + gap + 1e-9 and not (sufficient and gap < 0), seed
        if sufficient is False:
            factors = point / problem.intervals.value
            assert np.all(factors[fixed] == 1) and case.lead(rows, factors, prediction) <= 1 + 1e-9, seed
            assert case.budget is None or np.sum(factors == 0) <= case.budget, seed
        decided += [sufficient is not None] * case.binary
    assert np.mean(decided) >= 0.9


def mean_of_a_star(weights):
    adjacency = sparse.csr_array((weights, (np.arange(1, 3), [0, 0])), shape=(3, 3))
    mean = Aggregate(
        (affine(Input((), 2), np.eye(2)),), Propagation(loops="none", normalize=False), "counts", "mean"
    )
    return GeneralSolver(
        Network(mean), adjacency, present(sparse.csr_array([[0.0, 0], [1, 0], [1, 0]])), "edges", 0.0
    )


def test_a_tie_is_undecided():
    problem, _ = mean_of_a_star([1.0, 1.0]).problem(0)
    assert problem.check(np.array([False, False])).sufficient is None  # with no edge, both logits are 0
    assert problem.check(np.array([True, False])).sufficient is True


def test_weights_that_could_cancel_are_refused():
    with pytest.raises(LimitError, match="negative"):
        mean_of_a_star([2.0, -1.0])


def test_a_field_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(fields, "MAX_LINKS", 1)
    with pytest.raises(LimitError, match="2 edges"):
        mean_of_a_star([1.0, 1.0]).problem(0)
