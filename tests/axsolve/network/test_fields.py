import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

from axsolve.network.fields import Walker, nodes_by_distance
from tests.axsolve.cases import random_sparse


def test_a_field_is_a_row_of_the_weighted_powers():
    for seed in range(10):
        random = np.random.default_rng(seed)
        operator, hop_weights = random_sparse(random, 6, 6), random.normal(size=3)
        dense = sum(w * np.linalg.matrix_power(operator.toarray(), k) for k, w in enumerate(hop_weights))
        for target, row in enumerate(dense):
            nodes, weights = Walker.of(operator, hop_weights).field(target)
            assert nodes.tolist() == np.flatnonzero(row).tolist()
            assert weights == pytest.approx(row[nodes])


def test_distances_are_those_of_shortest_paths_whatever_the_weights():
    for seed in range(10):
        operator, targets = random_sparse(np.random.default_rng(seed), 7, 7).sign(), np.array([4, 0, 4])
        distances = shortest_path(abs(operator), unweighted=True)[targets]
        for hop, ring in enumerate(nodes_by_distance(operator, targets, 4)):
            assert ring.indices.tolist() == np.nonzero(distances == hop)[1].tolist()
            assert np.array_equal(ring.toarray(), distances == hop)
