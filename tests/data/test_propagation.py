import numpy as np
import pytest
from scipy import sparse

from axkit import Graph, InputError
from axkit.data.propagation import Propagator, propagated, propagation_matrix
from axsolve.network.propagation import Propagation


@pytest.mark.parametrize(
    ("adjacency", "conventions", "told"),
    [
        ([[0, -2], [0, 0]], {}, "node '1' has a negative weighted degree"),
        ([[1e-200, 1], [0, 0]], {"loops": "none"}, "cancel too closely to be normalised"),
    ],
)
def test_bad_input(adjacency, conventions, told):
    with pytest.raises(InputError, match=told):
        propagation_matrix(Graph(adjacency, np.ones((2, 1))), Propagation(**conventions))


def test_propagated_rows_match_dense_powers(monkeypatch):
    monkeypatch.setattr("axkit.data.propagation.BLOCK_VALUES", 1)
    rng = np.random.default_rng(0)
    graph = Graph(rng.random((6, 6)) < 0.4, rng.random((6, 40)))
    found = propagated(graph, graph.features, 3, np.array([4, 1]))
    expected = np.linalg.matrix_power(propagation_matrix(graph).toarray(), 3) @ graph.features.toarray()
    np.testing.assert_allclose(found.toarray(), expected[[4, 1]])


@pytest.mark.parametrize("hops", range(5))
def test_the_receptive_fields_alone_give_the_targets_rows(hops):
    rng, targets = np.random.default_rng(hops), np.array([7, 2, 7])
    matrix, columns = rng.normal(size=(40, 40)) * (rng.random((40, 40)) < 0.05), rng.normal(size=(40, 3))
    weights = rng.normal(size=hops + 1)
    expected = sum(weight * np.linalg.matrix_power(matrix, k) for k, weight in enumerate(weights)) @ columns
    propagate = Propagator(sparse.csr_array(matrix), weights, targets)
    np.testing.assert_allclose(propagate(sparse.csr_array(columns)), expected[targets])
    assert propagate(sparse.csr_array((40, 0))).shape == (3, 0)
