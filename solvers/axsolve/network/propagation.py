"""How edges become the propagation matrix S, and how values travel along it."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse

from axsolve.numerics.exact import Floats, Ints

_LARGEST = 1e50  # keeps every product that the solvers form far from overflow


class DegreeError(ValueError):
    """A node's edge weights cannot be normalised."""

    def __init__(self, node: int, cause: str) -> None:
        super().__init__(node, cause)
        self.node, self.cause = int(node), cause


def entry_rows(matrix: sparse.csr_array) -> Ints:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def _diagonal(values: Floats) -> sparse.csr_array:
    steps = np.arange(len(values) + 1, dtype=np.int32)
    return sparse.csr_array((values, steps[:-1], steps), shape=(len(values), len(values)))


@dataclass(frozen=True, kw_only=True)
class Propagation:
    """Conventions for loops, direction and weights. The default is SGC's.

    ``S[t, s] = w(s -> t) / sqrt(d_t * d_s)``, with d the weighted in-degree after loops. A node of
    degree 0 neither sends nor receives. These fields are part of every model's fingerprint: add none.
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
            raise ValueError(f"loops must be 'add', 'fill', 'replace' or 'none', got {self.loops!r}")

    def matrix(self, adjacency: sparse.csr_array) -> sparse.csr_array:
        """S, whose row t lists the nodes that send to t. ``adjacency[s, t]`` is the edge from s to t."""
        weights = self._with_loops(adjacency if self.reverse else adjacency.T.tocsr())
        values = weights.data
        if self.normalize:
            rows = entry_rows(weights)
            degree = np.bincount(rows, values, weights.shape[0])
            if len(negative := np.flatnonzero(degree < 0)):
                raise DegreeError(negative[0], "has a negative weighted degree")
            scale = np.sqrt(degree[rows] * degree[weights.indices])
            values = np.divide(values, scale, out=np.zeros(weights.nnz), where=scale > 0)
            if len(huge := np.flatnonzero(~(np.abs(values) <= _LARGEST))):
                raise DegreeError(rows[huge[0]], "has edge weights that cancel too closely to be normalised")
        matrix = sparse.csr_array((values, weights.indices, weights.indptr), shape=weights.shape, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return matrix

    def _with_loops(self, incoming: sparse.csr_array) -> sparse.csr_array:
        if self.loops == "none":
            return incoming
        added = np.full(incoming.shape[0], float(self.loop_weight))
        if self.loops == "fill":
            added[incoming.indices[entry_rows(incoming) == incoming.indices]] = 0
        elif self.loops == "replace":
            incoming = incoming - _diagonal(incoming.diagonal())
        return incoming + _diagonal(added)


def hop_sum(operator: Any, hop_weights: Any, values: Floats, hop_biases: Floats | None = None) -> Floats:
    """``sum_k S^k (hop_weights[k] * values + hop_biases[k])``, by Horner's rule."""
    total = hop_weights[-1] * values
    for hop in reversed(range(len(hop_weights))):
        if hop_biases is not None:
            total += hop_biases[hop]
        if hop:
            total = operator @ total
            if weight := hop_weights[hop - 1]:
                total += weight * values
    return total
