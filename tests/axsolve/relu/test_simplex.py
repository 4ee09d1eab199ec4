import numpy as np

from axkit.problems.posing import pose
from axsolve.relu.bounds import dual_bound, interval_bounds
from axsolve.relu.circuit import Region
from axsolve.relu.simplex import ascend, first_multipliers
from tests.axsolve.cases import wide_case


def test_ascending_raises_the_bound():
    gained = []
    for seed in range(8):
        model, graph = wide_case(seed)
        problem = pose(model, graph).problem(0)[0]
        circuit, rival, n = problem.circuit, problem.rivals[0], problem.n_variables
        bounds = interval_bounds(circuit, -np.ones(n), np.zeros(n))
        multipliers, shares = first_multipliers(rival.gains, *bounds), np.ones((2, *circuit.z.shape))
        region = Region(-np.ones(n), np.zeros(n), *bounds, multipliers, shares)
        before = dual_bound(circuit, *rival, region)[0]
        ascend(circuit, *rival, region, 100)
        gained.append(dual_bound(circuit, *rival, region)[0] - before)
    assert min(gained) > -1e-9 and max(gained) > 0.1
