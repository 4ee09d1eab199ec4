"""Receptive fields: the nodes that reach a target, and the weight of each."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from axsolve.numerics.compiled import kernel, kernel_array, leaf
from axsolve.numerics.exact import Floats, Ints


class Walker(NamedTuple):
    """The rows of S, and the weight of each power of it."""

    indptr: Ints
    indices: Ints
    data: Floats
    hop_weights: Floats

    @classmethod
    def of(cls, operator: sparse.csr_array, hop_weights: Floats) -> "Walker":
        structure = (kernel_array(part, np.int32) for part in (operator.indptr, operator.indices))
        return cls(*structure, *map(kernel_array, (operator.data, hop_weights)))

    def field(self, target: int) -> tuple[Ints, Floats]:
        """The nodes within K hops of a target, sorted, and the weight of each."""
        nodes, weight = walk(self, int(target), workspace(len(self.indptr) - 1))
        order = np.argsort(nodes)
        return nodes[order], weight[order]


@kernel
def workspace(n_nodes: int) -> tuple[Ints, Ints, Floats]:
    """Memory for `walk`, to be reused from one target to the next."""
    return np.full(n_nodes, -1, np.int32), np.empty(n_nodes, np.int32), np.empty((3, n_nodes))


@leaf
def _walk(walker: Walker, target: int, slot: Ints, nodes: Ints, values: Floats) -> int:
    weight, power, following = values[0], values[1], values[2]
    slot[target], nodes[0], power[0], weight[0] = 0, target, 1.0, walker.hop_weights[0]
    count, one = np.uint32(1), np.uint32(1)  # unsigned indices skip Numba's test for negative ones
    for hop in range(1, len(walker.hop_weights)):
        for i in range(count):
            following[i] = 0.0
        for i in range(count):
            source, share = np.uint32(nodes[i]), power[i]
            for edge in range(np.uint32(walker.indptr[source]), np.uint32(walker.indptr[source + one])):
                node = np.uint32(walker.indices[edge])
                at = np.uint32(slot[node])
                if not (at < count and nodes[at] == node):  # unset, or left by an earlier target
                    at, count = count, np.uint32(count + one)
                    slot[node], nodes[at], weight[at], following[at] = at, node, 0.0, 0.0
                following[at] += share * walker.data[edge]
        power, following = following, power
        for i in range(count):
            weight[i] += walker.hop_weights[hop] * power[i]
    return int(count)


@kernel
def walk(walker: Walker, target: int, work: tuple[Ints, Ints, Floats]) -> tuple[Ints, Floats]:
    """One row of ``sum_k hop_weights[k] S^k``: the nodes within K hops, nearest first, and their weights.

    The results are views of the workspace. Afterwards ``work[0][node]`` is each node's position in them.
    """
    slot, nodes, values = work
    count = _walk(walker, target, slot, nodes, values)
    return nodes[:count], values[0, :count]
