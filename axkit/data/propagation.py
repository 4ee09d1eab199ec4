"""How a graph becomes the propagation matrix S."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints, entry_rows, frozen_csr, out_of_range
from axkit.data.graph import Graph
from axkit.errors import InputError

_BLOCK_CELLS = 2_000_000


def _diagonal(values: Floats) -> sparse.csr_array:
    steps = np.arange(len(values) + 1, dtype=np.int32)
    return sparse.csr_array((values, steps[:-1], steps), shape=(len(values), len(values)))


@dataclass(frozen=True, kw_only=True)
class Propagation:
    """A model's conventions for loops, direction and weights. The default is SGC's.

    ``S[t, s] = w(s -> t) / sqrt(d_t * d_s)``, with d the weighted in-degree after loops. A node of
    degree 0 neither sends nor receives.
    """

    #: "add" a loop to every node (A + I), "fill" in the missing ones, "replace" all, or add "none".
    loops: Literal["add", "fill", "replace", "none"] = "add"
    loop_weight: float = 1.0
    #: Messages run from an edge's target to its source.
    reverse: bool = False
    #: Divide by the degrees; without it, S holds the weights themselves.
    normalize: bool = True

    def __post_init__(self) -> None:
        if self.loops not in ("add", "fill", "replace", "none"):
            raise InputError(f"loops must be 'add', 'fill', 'replace' or 'none', got {self.loops!r}")

    def matrix(self, graph: Graph) -> sparse.csr_array:
        """S, whose row t lists the nodes that send to t."""
        weights = self._with_loops(graph.adjacency if self.reverse else graph.adjacency.T.tocsr())
        if self.normalize:
            rows = entry_rows(weights)
            degree = np.bincount(rows, weights.data, graph.n_nodes)
            if len(negative := np.flatnonzero(degree < 0)):
                raise InputError(
                    f"node {graph.ids[negative[0]]!r} has a negative weighted degree", graph.name
                )
            scale = np.sqrt(degree[rows] * degree[weights.indices])
            values = np.divide(weights.data, scale, out=np.zeros(weights.nnz), where=scale > 0)
            if len(out_of_range(values)):
                raise InputError("edge weights cancel so closely that they cannot be normalised", graph.name)
            weights = sparse.csr_array((values, weights.indices, weights.indptr), shape=weights.shape)
        return frozen_csr(weights, "the propagation matrix")

    def _with_loops(self, incoming: sparse.csr_array) -> sparse.csr_array:
        if self.loops == "none":
            return incoming
        added = np.full(incoming.shape[0], float(self.loop_weight))
        if self.loops == "fill":
            added[incoming.indices[entry_rows(incoming) == incoming.indices]] = 0
        elif self.loops == "replace":
            incoming = incoming - _diagonal(incoming.diagonal())
        return incoming + _diagonal(added)


def propagated(
    operator: sparse.csr_array, features: sparse.csr_array, hops: int, nodes: Ints
) -> sparse.csr_array:
    """Some rows of ``S^hops X``, computed a few columns at a time so that memory stays bounded."""
    by_column, width = features.tocsc(), max(_BLOCK_CELLS // max(features.shape[0], 1), 16)
    blocks = [sparse.csr_array((len(nodes), 0))]
    for start in range(0, features.shape[1], width):
        block = by_column[:, start : start + width].toarray(order="C")
        for _ in range(hops):
            block = operator @ block
        blocks.append(sparse.csr_array(block[nodes]))
    return sparse.hstack(blocks, format="csr")
