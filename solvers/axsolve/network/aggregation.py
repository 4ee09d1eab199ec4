"""The operations in which each node combines the rows of the nodes that send to it, or a graph its own."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from scipy import sparse

from axsolve.network.operations import Operation, dense
from axsolve.network.propagation import Propagation, entry_rows
from axsolve.numerics.exact import Floats

#: An edge of weight w "counts" as w parallel edges, or as one whose message it "scales", or is "ignored".
Weights = Literal["counts", "scales", "ignored"]


@dataclass(frozen=True, eq=False, repr=False)
class Gathering(Operation):
    """A node that receives nothing gets zeros."""

    hops: ClassVar[int] = 1
    propagation: Propagation
    weights: Weights

    def _matrix(self, adjacency: sparse.csr_array, weighted: bool) -> sparse.csr_array:
        if not weighted:
            parts = np.ones(adjacency.nnz), adjacency.indices, adjacency.indptr
            adjacency = sparse.csr_array(parts, shape=adjacency.shape)
        return self.propagation.matrix(adjacency)


def _row_maxima(matrix: sparse.csr_array, values: Floats) -> Floats:
    """Per row, the largest of the values of its entries; 0 if it has none."""
    maxima, filled = np.zeros((matrix.shape[0], values.shape[1])), np.diff(matrix.indptr) > 0
    maxima[filled] = np.maximum.reduceat(values, matrix.indptr[:-1][filled])
    return maxima


def _divided(totals: Floats, counts: Floats) -> Floats:
    return np.divide(totals, counts[:, None], out=np.zeros(totals.shape), where=counts[:, None] != 0)


@dataclass(frozen=True, eq=False, repr=False)
class Aggregate(Gathering):
    """The sum, mean or maximum of the messages. Only a sum may be normalised by the degrees."""

    reduce: Literal["sum", "mean", "max"]

    def forward(self, adjacency: sparse.csr_array, *inputs: Any) -> Floats:
        values = dense(inputs[0])
        if self.reduce == "max":
            edges = self._matrix(adjacency, False)
            return _row_maxima(edges, values[edges.indices])
        totals = self._matrix(adjacency, self.weights != "ignored") @ values
        if self.reduce == "sum":
            return totals
        return _divided(totals, self._matrix(adjacency, self.weights == "counts").sum(axis=1))

    def fits(self) -> bool:
        allowed = {"sum": ("counts", "ignored"), "mean": ("counts", "scales", "ignored"), "max": ("ignored",)}
        plain = self.reduce == "sum" or (not self.propagation.normalize and self.propagation.loops == "none")
        return len(self.sources) == 1 and self.weights in allowed.get(self.reduce, ()) and plain


@dataclass(frozen=True, eq=False, repr=False)
class Attention(Gathering):
    """For each head, a mean of its columns of the first source, weighted by the softmax of edge scores.

    The other two sources are the sender's and the receiver's part of a score. Head h scores an edge by
    ``mix[h] . leaky_relu(sender + receiver)``, over its own columns. GAT has one a head, and GATv2 several.
    """

    mix: Floats  # heads x columns
    slope: float

    def forward(self, adjacency: sparse.csr_array, *inputs: Any) -> Floats:
        values, sending, receiving = map(dense, inputs)
        edges, heads = self._matrix(adjacency, self.weights == "counts"), len(self.mix)
        rows = entry_rows(edges)
        joined = (sending[edges.indices] + receiving[rows]).reshape(-1, *self.mix.shape)
        scores = np.sum(np.where(joined > 0, joined, self.slope * joined) * self.mix, axis=2)
        shares = edges.data[:, None] * np.exp(scores - _row_maxima(edges, scores)[rows])
        means = []
        for share, own in zip(shares.T, np.split(values, heads, axis=1), strict=True):
            matrix = sparse.csr_array((share, edges.indices, edges.indptr), shape=edges.shape)
            means.append(_divided(matrix @ own, matrix.sum(axis=1)))
        return np.hstack(means)

    def fits(self) -> bool:
        return (
            [source.width for source in self.sources[1:]] == [self.mix.size] * 2
            and self.mix.ndim == 2
            and not self.width % len(self.mix)
            and self.weights in ("counts", "ignored")
            and self.propagation.loops in ("none", "replace")
            and not self.propagation.normalize
            and self.propagation.loop_weight >= 0
            and abs(self.slope) <= 1
        )


@dataclass(frozen=True, eq=False, repr=False)
class Messages(Gathering):
    """GINE's sum of ``relu(sender + edge_features @ edge_weights + edge_bias)`` over a node's edges."""

    edge_weights: Floats
    edge_bias: Floats

    def forward(self, adjacency: sparse.csr_array, *inputs: Any) -> Floats:
        """The last input has a row of features for each stored entry of the adjacency."""
        senders, receivers = (entry_rows(adjacency), adjacency.indices)[
            :: -1 if self.propagation.reverse else 1
        ]
        messages = np.maximum(dense(inputs[0])[senders] + inputs[1] @ self.edge_weights + self.edge_bias, 0)
        weights = adjacency.data if self.weights == "counts" else np.ones(adjacency.nnz)
        shape = adjacency.shape[0], adjacency.nnz
        return sparse.csr_array((weights, (receivers, np.arange(adjacency.nnz))), shape=shape) @ messages

    def fits(self) -> bool:
        return (
            len(self.sources) == 1
            and self.edge_weights.shape[1:] == self.edge_bias.shape == (self.width,)
            and self.weights in ("counts", "ignored")
            and self.propagation.loops == "none"
            and not self.propagation.normalize
        )


@dataclass(frozen=True, eq=False, repr=False)
class Pool(Operation):
    """The sum, mean or maximum over a graph's nodes. It, and all that follows, gives a row for each graph."""

    reduce: Literal["sum", "mean", "max"]

    def forward(self, adjacency: sparse.csr_array, *inputs: Any) -> Floats:
        """The last input is the graph of each node."""
        values, graphs = dense(inputs[0]), inputs[1]
        members = sparse.csr_array((np.ones(len(graphs)), (graphs, np.arange(len(graphs)))))
        if self.reduce == "max":
            return _row_maxima(members, values[members.indices])
        return members @ values if self.reduce == "sum" else _divided(members @ values, members.sum(axis=1))

    def fits(self) -> bool:
        return len(self.sources) == 1 and self.reduce in ("sum", "mean", "max")
