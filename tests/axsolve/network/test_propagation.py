import numpy as np
import pytest
from scipy import sparse

from axsolve.network.propagation import Propagation, hop_sum

ARROW = [[5, 3], [0, 0]]  # a loop at node 0, and an edge from 0 to 1


def matrix(adjacency, **conventions):
    return Propagation(**conventions).matrix(sparse.csr_array(adjacency, dtype=float))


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


def test_unknown_loops_are_refused():
    with pytest.raises(ValueError, match="loops must be"):
        Propagation(loops="all")


@pytest.mark.parametrize("hop_weights", [[2], [0, 1], [0.5, 0, -1, 0]])
def test_a_hop_sum_is_the_polynomial_and_leaves_its_input_alone(hop_weights):
    random = np.random.default_rng(0)
    operator, values = random.normal(size=(4, 4)), random.normal(size=(4, 2))
    biases = random.normal(size=(len(hop_weights), 2))
    found = hop_sum(operator, hop_weights, values, biases)
    terms = (
        np.linalg.matrix_power(operator, k) @ (w * values + biases[k]) for k, w in enumerate(hop_weights)
    )
    np.testing.assert_allclose(found, sum(terms))
