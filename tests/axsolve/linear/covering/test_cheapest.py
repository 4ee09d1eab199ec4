import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

from axsolve.linear.covering.cheapest import cheapest
from axsolve.linear.problem import LinearProblem
from axsolve.network.inputs import Intervals
from tests.axsolve.cases import gate_problem, sufficient_sets


@pytest.mark.parametrize("unit", [None, 1.0, 0.1], ids=["real", "ties", "near ties"])
@pytest.mark.parametrize("kind", ["unit", "whole", "real"])
def test_equals_brute_force(unit, kind):
    for seed in range(60):
        random = np.random.default_rng(seed)
        count = random.integers(1, 10)
        shape = count, random.integers(2, 6)
        terms = random.normal(size=shape) if unit is None else random.integers(-2, 3, shape) * unit
        costs = {"unit": np.ones(count), "whole": random.integers(0, 4, count), "real": random.random(count)}[
            kind
        ]
        keep, avoid = random.random((2, count)) < 0.07
        sets = sufficient_sets(terms)
        sets = sets[sets[:, keep].all(axis=1) & ~sets[:, avoid].any(axis=1)]
        found = cheapest(gate_problem(terms), costs=costs, keep=keep, avoid=avoid, prove=seed % 3 == 0)
        assert found.exists == (len(sets) > 0)
        if found:
            assert found.lower_bound == costs[found.fixed].sum() == pytest.approx(np.min(sets @ costs))
            assert sets[np.all(sets <= found.fixed, axis=1)].tolist() == [found.fixed.tolist()]


def test_equals_milp_on_larger_problems():
    for seed in range(15):
        problem = gate_problem(np.random.default_rng(seed).normal(size=(40, 6)) + np.eye(6)[0] / 2)
        covers = LinearConstraint(problem.loss, problem.loss.sum(axis=1) - problem.slack)
        optimum = milp(np.ones(40), constraints=covers, integrality=1, bounds=Bounds(0, 1)).fun
        found = cheapest(problem)
        assert found.fixed.sum() == found.lower_bound == round(optimum)


def test_an_exact_tie_among_many_equal_gates_is_closed_without_trying_each_set():
    found = cheapest(gate_problem(np.repeat([[1.0, 0], [0, 1]], [300, 150], axis=0)), prove=True)
    assert (found.fixed.sum(), found.lower_bound) == (151, 151)
    assert len(found.proof) < 10


def test_past_the_deadline_the_set_is_minimal_and_the_bound_true():
    gaps = 0
    for seed in range(20):
        problem = gate_problem(np.random.default_rng(seed).normal(size=(40, 9)) + np.eye(9)[0] / 2)
        hurried = cheapest(problem, deadline=0)
        assert hurried.lower_bound <= cheapest(problem).fixed.sum() <= hurried.fixed.sum()
        assert problem.check(hurried.fixed).sufficient
        assert np.array_equal(problem.needed(hurried.fixed), hurried.fixed)
        gaps += hurried.lower_bound < hurried.fixed.sum()
    assert gaps


def test_no_variables():
    problem = LinearProblem.of_logits(np.zeros((0, 2)), np.array([1.0, 0]), Intervals.gates(0), 0)
    assert (found := cheapest(problem)) and found.lower_bound == 0
