import numpy as np
from scipy.sparse.csgraph import shortest_path

from axsolve.network.distances import nodes_by_distance
from tests.axsolve.cases import random_sparse


def test_distances_are_those_of_shortest_paths_whatever_the_weights():
    for seed in range(10):
        operator, targets = random_sparse(np.random.default_rng(seed), 7, 7).sign(), np.array([4, 0, 4])
        distances = shortest_path(abs(operator), unweighted=True)[targets]
        for hop, ring in enumerate(nodes_by_distance(operator, targets, 4)):
            assert ring.indices.tolist() == np.nonzero(distances == hop)[1].tolist()
            assert np.array_equal(ring.toarray(), distances == hop)
