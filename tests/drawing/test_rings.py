import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

from axkit.drawing.rings import ring_layout


def laid_out(edges, count):
    adjacency = sparse.csr_array((np.ones(len(edges)), np.array(edges, int).reshape(-1, 2).T), (count, count))
    return ring_layout(adjacency, np.ones(count))


def test_fused_rings_are_regular_and_their_leaves_point_outwards():
    rings = [[0, 1, 2, 3, 4, 5], [4, 5, 6, 7, 8]]
    edges = [(ring[at - 1], node) for ring in rings for at, node in enumerate(ring)]
    points = laid_out([*edges, (0, 9), (2, 10), (7, 11), (7, 12)], 13)
    for ring in rings:
        radii = np.linalg.norm(points - points[ring].mean(axis=0), axis=1)
        assert np.ptp(radii[ring]) < 0.08
        assert radii[9:].min() > 1.5
    assert pdist(points).min() > 0.9


@pytest.mark.parametrize("edges", [[], [(0, 1)], [(0, 0), (1, 2), (1, 3)], [(0, 1), (1, 2), (2, 3), (4, 5)]])
def test_pieces_and_lone_nodes_keep_apart(edges):
    assert pdist(laid_out(edges, 9)).min() > 0.9
