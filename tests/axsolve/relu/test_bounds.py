from itertools import product

import numpy as np
import pytest

from axkit.problems.posing import pose
from axsolve.relu.bounds import dual_bound, interval_bounds, tighten
from axsolve.relu.circuit import Region, output, preactivations
from tests.axsolve.cases import wide_case


@pytest.mark.parametrize("seed", range(5))
def test_bounds_hold_for_any_multipliers(seed):
    model, graph = wide_case(seed, n_features=3)
    problem, random = pose(model, graph).problem(0)[0], np.random.default_rng(seed)
    circuit, (gains, offset), n = problem.circuit, problem.rivals[0], problem.n_variables
    low, high = -np.ones(n), np.zeros(n)
    multipliers, shares = gains * random.uniform(-0.2, 1.2, gains.shape), random.random((2, *gains.shape))
    region = Region(low, high, *interval_bounds(circuit, low, high), multipliers, shares)
    bound, slopes, corner = dual_bound(circuit, gains, offset, region)
    points = np.vstack([list(product([-1.0, 0.0], repeat=n)), -random.random((200, n))])
    excess, widths = (points - corner) @ slopes, region.upper - region.lower
    gap = np.quantile(excess, 0.05)
    assert tighten(circuit, region, slopes, corner, gap)
    assert np.sum(region.upper - region.lower) < widths.sum()
    for point, extra in zip(points, excess, strict=True):
        z = preactivations(circuit, point)
        assert offset + output(gains, z) >= bound + extra
        assert extra > gap or np.all((region.lower <= z) & (z <= region.upper))
