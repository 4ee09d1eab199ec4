import numpy as np
import pytest
from scipy.optimize import linprog

from axsolve.linear.covering.simplex import relax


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
