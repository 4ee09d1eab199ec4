from itertools import product

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

from axsolve.cheapest import cheapest
from axsolve.linear import LinearSystem
from axsolve.simplex import relax
from axsolve.system import Intervals
from tests.oracle import fractions


def gate_system(terms):
    prediction = int(terms.sum(axis=0).argmax())
    return LinearSystem.of_logits(terms, np.zeros(terms.shape[1]), Intervals.gates(len(terms)), prediction)


def sufficient_sets(terms):
    """Every sufficient set of gates, decided in fractions."""
    exact, prediction = fractions(terms), terms.sum(axis=0).argmax()
    slopes = np.delete(exact[:, [prediction]] - exact, prediction, axis=1)
    slopes = (slopes * 2**200).astype(object) // 1  # whole numbers add faster
    sets = np.array(list(product([False, True], repeat=len(terms))))
    leads = np.minimum(slopes, 0).sum(axis=0) + sets.astype(object) @ np.maximum(slopes, 0)
    return sets[np.all(leads > 0, axis=1)]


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
        found = cheapest(gate_system(terms), costs=costs, keep=keep, avoid=avoid, prove=seed % 3 == 0)
        assert (found is None) == (len(sets) == 0)
        if found:
            assert found.lower_bound == found.cost == pytest.approx(np.min(sets @ costs))
            assert sets[np.all(sets <= found.fixed, axis=1)].tolist() == [found.fixed.tolist()]


def test_equals_milp_on_larger_systems():
    for seed in range(15):
        system = gate_system(np.random.default_rng(seed).normal(size=(40, 6)) + np.eye(6)[0] / 2)
        covers = LinearConstraint(system.loss, system.loss.sum(axis=1) - system.slack)
        optimum = milp(np.ones(40), constraints=covers, integrality=1, bounds=Bounds(0, 1)).fun
        found = cheapest(system)
        assert found.cost == found.lower_bound == round(optimum)


def test_an_exact_tie_among_many_equal_gates_is_closed_without_trying_each_set():
    found = cheapest(gate_system(np.repeat([[1.0, 0], [0, 1]], [300, 150], axis=0)), prove=True)
    assert (found.cost, found.lower_bound) == (151, 151)
    assert len(found.proof) < 10


def test_past_the_deadline_the_set_is_minimal_and_the_bound_true():
    gaps = 0
    for seed in range(20):
        system = gate_system(np.random.default_rng(seed).normal(size=(40, 9)) + np.eye(9)[0] / 2)
        hurried = cheapest(system, deadline=0)
        assert hurried.lower_bound <= cheapest(system).cost <= hurried.cost
        assert system.check(hurried.fixed).sufficient
        assert np.array_equal(system.needed(hurried.fixed), hurried.fixed)
        gaps += hurried.lower_bound < hurried.cost
    assert gaps


def test_no_variables():
    system = LinearSystem.of_logits(np.zeros((0, 2)), np.array([1.0, 0]), Intervals.gates(0), 0)
    assert cheapest(system)[1:3] == (0, 0)


def test_the_multipliers_prove_the_optimum_of_the_relaxation_or_that_it_has_none():
    outcomes = set()
    for seed in range(100):
        random = np.random.default_rng(seed)
        rows = random.integers(0, 4, (random.integers(1, 7), random.integers(1, 30))).astype(float)
        need, costs = (
            rows.sum(axis=1) * random.uniform(-0.2, 1.2, len(rows)),
            1 + random.random(rows.shape[1]),
        )
        x, multipliers = relax(rows, need, costs)
        bound = multipliers @ need + np.minimum(costs - multipliers @ rows, 0).sum()
        expected = linprog(costs, -rows, -need, bounds=(0, 1))
        outcomes.add(expected.success)
        assert (
            [bound, costs @ x] == pytest.approx([expected.fun] * 2)
            if expected.success
            else bound > costs.sum()
        )
    assert outcomes == {True, False}
