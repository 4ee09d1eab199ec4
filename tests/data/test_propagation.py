import numpy as np
import pytest
from scipy import sparse

from axkit import Graph, InputError
from axkit.data.propagation import Propagation, propagated

ARROW = [[5, 3], [0, 0]]  # a loop at node 0, and an edge from 0 to 1


def matrix(adjacency, **conventions):
    return Propagation(**conventions).matrix(Graph(adjacency, np.ones((np.shape(adjacency)[0], 1))))


def test_path_by_hand():
    side = 1 / np.sqrt(2 * 3)  # with their loops, the degrees are 2, 3 and 2
    expected = [[1 / 2, side, 0], [side, 1 / 3, side], [0, side, 1 / 2]]
    np.testing.assert_allclose(matrix([[0, 1, 0], [1, 0, 1], [0, 1, 0]]).toarray(), expected)


@pytest.mark.parametrize(
    ("loops", "first", "second"), [("add", 7, 2), ("fill", 5, 2), ("replace", 2, 2), ("none", 5, 0)]
)
def test_loops(loops, first, second):
    plain = matrix(ARROW, loops=loops, loop_weight=2, normalize=False)
    assert plain.toarray().tolist() == [[first, 0], [3, second]]
    expected = [[1, 0], [3 / np.sqrt(first * (3 + second)), second / (3 + second)]]
    np.testing.assert_allclose(matrix(ARROW, loops=loops, loop_weight=2).toarray(), expected)


def test_a_loop_of_weight_zero_is_not_filled():
    adjacency = sparse.coo_array(([0.0], ([0], [0])), shape=(2, 2))
    assert matrix(adjacency, loops="fill").toarray().tolist() == [[0, 0], [0, 1]]


def test_reverse():
    np.testing.assert_allclose(matrix(ARROW, reverse=True).toarray(), [[6 / 9, 3 / 3], [0, 1]])


def test_nodes_of_degree_zero_neither_send_nor_receive():
    adjacency = [[0, 1, 0, 0], [0, 0, 4, 0], [0, 0, 0, 0], [0, 0, 0, 0]]
    operator = matrix(adjacency, loops="none")
    assert (operator.nnz, operator[2, 1]) == (1, 2)


@pytest.mark.parametrize(
    ("adjacency", "conventions", "told"),
    [
        (ARROW, {"loops": "all"}, "loops must be"),
        ([[0, -2], [0, 0]], {}, "node '1' has a negative weighted degree"),
        ([[1e-200, 1], [0, 0]], {"loops": "none"}, "cannot be normalised"),
    ],
)
def test_bad_input(adjacency, conventions, told):
    with pytest.raises(InputError, match=told):
        matrix(adjacency, **conventions)


def test_propagated_rows_match_dense_powers(monkeypatch):
    monkeypatch.setattr("axkit.data.propagation._BLOCK_CELLS", 1)
    rng = np.random.default_rng(0)
    operator, features = matrix(rng.random((6, 6)) < 0.4), rng.random((6, 40))
    found = propagated(operator, sparse.csr_array(features), 3, np.array([4, 1]))
    expected = np.linalg.matrix_power(operator.toarray(), 3) @ features
    np.testing.assert_allclose(found.toarray(), expected[[4, 1]])
