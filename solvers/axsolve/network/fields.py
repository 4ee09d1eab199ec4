"""Receptive fields: the nodes that reach a target, and the weight of each."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from axsolve.numerics.compiled import kernel, kernel_array, leaf, small
from axsolve.numerics.exact import Floats, Ints
from axsolve.numerics.prefetch import prefetch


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


class Workspace(NamedTuple):
    """Memory for a walk, to be reused from one target to the next. All but `slot` go by position."""

    slot: Ints  # per node of the graph: its position, if it is reached
    nodes: Ints
    weight: Floats
    power: Floats  # the target's row of the latest power of S
    before: Floats


@kernel
def workspace(n_nodes: int) -> Workspace:
    slot, nodes = np.full(n_nodes, -1, np.int32), np.empty(n_nodes, np.int32)
    return Workspace(slot, nodes, np.empty(n_nodes), np.empty(n_nodes), np.empty(n_nodes))


@small
def prefetch_rows(indptr: Ints, indices: Ints, data: Floats, rows: Ints) -> None:
    """Ask for some rows of a sparse matrix all at once. The processor follows a long row by itself."""
    for i in range(len(rows)):
        first, last = np.uint32(indptr[np.uint32(rows[i])]), np.uint32(indptr[np.uint32(rows[i] + 1)] - 1)
        prefetch(indices, first)
        prefetch(indices, last)
        if len(data) > 1:
            prefetch(data, first)
            prefetch(data, first + 8)
            prefetch(data, last)


@small
def begin(start: int, weight: float, work: Workspace) -> None:
    work.slot[start], work.nodes[0], work.weight[0], work.power[0] = 0, start, weight, 1.0


@small
def spread(walker: Walker, reached: int, work: Workspace, past_zeros: bool) -> int:
    """Take the powers of the nodes reached so far one hop further. Returns how many are reached then."""
    slot, nodes, weight, power, before = work
    prefetch_rows(walker.indptr, walker.indices, walker.data, nodes[:reached])
    for i in range(reached):
        before[i], power[i] = power[i], 0.0
    count, one = np.uint32(reached), np.uint32(1)  # unsigned indices skip Numba's test for negative ones
    for i in range(reached):
        source, share = np.uint32(nodes[i]), before[i]
        if share == 0 and not past_zeros:
            continue
        for edge in range(np.uint32(walker.indptr[source]), np.uint32(walker.indptr[source + one])):
            node = np.uint32(walker.indices[edge])
            at = np.uint32(slot[node])
            if not (at < count and nodes[at] == node):  # unset, or left by an earlier target
                at, count = count, np.uint32(count + one)
                slot[node], nodes[at], weight[at], power[at] = at, node, 0.0, 0.0
            power[at] += share * walker.data[edge]
    return int(count)


@leaf
def reach(walker: Walker, target: int, work: Workspace) -> int:
    """`walk`, for a kernel that allocates nothing. Returns the number of nodes."""
    begin(target, walker.hop_weights[0], work)
    count = np.int64(1)
    for hop in range(1, len(walker.hop_weights)):
        count = spread(walker, count, work, np.bool_(True))
        for i in range(count):
            work.weight[i] += walker.hop_weights[hop] * work.power[i]
    return int(count)


@kernel
def walk(walker: Walker, target: int, work: Workspace) -> tuple[Ints, Floats]:
    """One row of ``sum_k hop_weights[k] S^k``: the nodes within K hops, nearest first, and their weights.

    The results are views of the workspace.
    """
    count = reach(walker, target, work)
    return work.nodes[:count], work.weight[:count]
