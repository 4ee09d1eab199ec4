import numpy as np
import pytest
from scipy import sparse

from axsolve.network.inputs import MAX_CELLS, Inputs, Intervals, LimitError


def inputs(zeros_rise_to):
    matrix = sparse.csr_array([[0, 2.0], [3, 0], [0, -4]])
    zeros = Intervals(np.zeros(2), np.zeros(2), np.full(2, zeros_rise_to))
    return Inputs(matrix, Intervals(matrix.data, matrix.data, np.zeros(3)), zeros)


def test_zeros_are_listed_only_if_they_move():
    slots, features, intervals = inputs(0.0).listed(np.array([0, 2]))
    assert (slots.tolist(), features.tolist(), intervals.value.tolist()) == ([0, 1], [1, 1], [2, -4])
    assert inputs(1.0).listed(np.array([0, 2])).intervals.spans().tolist() == [1, 2, 1, 4]


def test_too_many_variables_are_refused():
    with pytest.raises(LimitError, match="its 3 variables"):
        inputs(0.0).listed(np.arange(3), MAX_CELLS)


def test_the_lowest_point_moves_only_free_variables_that_matter():
    intervals = Intervals(np.full(4, 2.0), np.full(4, 3.0), np.ones(4))
    assert intervals.lowest(np.array([1, -1, 0, 1]), np.arange(4) == 3).tolist() == [1, 3, 2, 2]
