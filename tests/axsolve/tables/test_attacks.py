import numpy as np

from axsolve.tables.attacks import descended


def test_descent_ends_where_bounds_vary_with_the_batch():
    batches = []

    def leads(points):
        batches.append(len(points))
        assert len(batches) < 10
        return np.array([1.0, 2.0]) if len(points) == 2 else np.array([2.0])

    point, lead = descended(leads, np.ones(2, np.int8), np.ones(2, bool), 0.0)
    assert (point.tolist(), lead) == ([1, 1], 2.0)
