"""A graph's propagation matrix S, and features propagated to some of its nodes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints, frozen_csr
from axkit.errors import InputError
from axsolve.network.propagation import DegreeError, Propagation, hop_sum

BLOCK_VALUES = 4_000_000  # dense values in flight


def propagation_matrix(graph: Any, propagation: Propagation | None = None) -> sparse.csr_array:
    """S, read-only, by SGC's conventions unless others are given. Row t lists the nodes that send to t."""
    try:
        return frozen_csr((propagation or Propagation()).matrix(graph.adjacency), "the propagation matrix")
    except DegreeError as error:
        raise InputError(f"node {graph.ids[error.node]!r} {error.cause}", graph.name) from None


class Propagator:
    """The targets' rows of ``sum_k hop_weights[k] S^k X`` for any X, from their receptive fields alone."""

    def __init__(self, matrix: sparse.csr_array, hop_weights: Sequence[float], targets: Ints) -> None:
        receivers, reach = np.zeros(matrix.shape[0], bool), np.zeros(matrix.shape[0], bool)
        reach[targets] = True
        for _ in hop_weights[1:]:
            newest, receivers = np.flatnonzero(reach & ~receivers), reach.copy()
            reach[matrix[newest].indices] = True
        self._hop_weights, self._field = hop_weights, np.flatnonzero(reach)
        self._targets = np.searchsorted(self._field, targets)
        self._operator = matrix[self._field][:, self._field]
        self._operator.data[~np.repeat(receivers[self._field], np.diff(self._operator.indptr))] = 0
        self._operator.eliminate_zeros()  # what the outermost nodes receive never reaches a target
        self._last = self._operator[self._targets]

    def _blocks(self, columns: sparse.csr_array) -> Iterator[Floats]:
        """A few columns at a time, so that memory stays bounded. There is always a block."""
        by_column, width = columns[self._field].tocsc(), max(BLOCK_VALUES // max(len(self._field), 1), 1)
        for start in range(0, max(columns.shape[1], 1), width):
            block = by_column[:, start : start + width].toarray(order="C").astype(float, copy=False)
            own, *further = self._hop_weights
            total = own * block[self._targets]
            if further:  # the last hop is taken to the targets alone
                total += self._last @ hop_sum(self._operator, further, block)
            yield total

    def __call__(self, columns: sparse.csr_array) -> Floats:
        return np.hstack(list(self._blocks(columns)))

    def sparse_rows(self, columns: sparse.csr_array) -> sparse.csr_array:
        return sparse.hstack(list(map(sparse.csr_array, self._blocks(columns))), format="csr")


def propagated(graph: Any, features: sparse.csr_array, hops: int, nodes: Ints) -> sparse.csr_array:
    """Some rows of SGC's ``S^hops X``."""
    return Propagator(propagation_matrix(graph), [0.0] * hops + [1.0], nodes).sparse_rows(features)
