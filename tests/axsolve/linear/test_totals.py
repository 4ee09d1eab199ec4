import numba
import numpy as np
import pytest

import axkit
from axkit.problems.posing import pose
from axsolve.linear.totals import Totals, sum_field
from axsolve.numerics import lanes


@numba.njit
def summed(*arguments):
    sum_field(*arguments)


@pytest.mark.parametrize("rows", [1, 4, 1024])
def test_totals_are_those_of_listed_pairs_however_the_cache_collides(rows):
    random = np.random.default_rng(0)
    features, weights = (
        random.normal(size=(8, 5)) * (random.random((8, 5)) < 0.6),
        random.normal(size=(5, 11)),
    )
    solver = pose(axkit.SGC(weights), axkit.Graph(np.eye(8), features), "present").solver
    totals = Totals(np.full(rows, -1), np.empty((rows, 16)), np.empty(16))
    for _ in range(200):
        nodes, weight, own = random.permutation(8)[:4], random.normal(size=4), random.integers(11)
        summed(solver._features, lanes.padded(weights), nodes, weight, own, totals)
        losses = (weight[:, None] * features[nodes])[..., None] * (weights[:, [own]] - weights)
        assert totals.field[:11] == pytest.approx(np.maximum(losses, 0).sum(axis=(0, 1)))
