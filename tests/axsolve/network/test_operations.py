import numpy as np
from scipy import sparse

from axsolve.network.operations import Input, activation, add, affine, filtered
from axsolve.network.propagation import Propagation

X, ROWS = Input((), 2), np.array([[3.0, 1], [-2, 0.5]])
ARROW, PLAIN = sparse.csr_array([[0.0, 2], [0, 0]]), Propagation(loops="none", normalize=False)


def of(operation):
    assert operation.fits()
    return operation.forward(ARROW, *[sparse.csr_array(ROWS)] * len(operation.sources)).tolist()


def test_each_operation_by_hand():
    assert of(affine(X, [[1], [2]], 10)) == [[15], [9]]
    assert of(add([X, X], [1, 2], [0, 1])) == [[9, 4], [-6, 2.5]]
    assert of(add([X], [[1, -2]])) == [[3, -2], [-2, -1]]
    assert of(activation(X, "leaky_relu", [0.5, 0])) == [[3, 1], [-1, 0.5]]
    assert of(filtered(X, [1, 10], PLAIN, [[0], [1]])) == [[3, 1], [60, 22.5]]


def test_only_rows_that_sum_to_more_than_one_are_normalised():
    rows = Input((), 2, normalized=True).forward(ARROW, sparse.csr_array(ROWS))
    assert rows.toarray().tolist() == [[0.75, 0.25], [-2, 0.5]]


def test_what_does_not_fit_says_so():
    misfits = affine(X, np.ones((3, 2))), add([X, affine(X, np.ones((2, 3)))]), activation(X, "step")
    assert not any(each.fits() for each in misfits)
