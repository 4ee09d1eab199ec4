"""How far each whole feature can move a linear model's output at one node.

With node weights ``w = sum_k hop_weights[k] S^k``, a feature's *masses* are the most that ``w @ X`` can
fall, and the most that it can rise. Its loss against a rival is one of them times a contrast of weights.

If no two terms of w differ in sign, masses add up along walks. What lies behind a *hub* is then summed once,
and a walk that meets the hub takes that row and stops. Otherwise each node's weight is summed first, as
its sign says which way the node's values do harm.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from axsolve.network.fields import Walker, Workspace, begin, prefetch_rows, spread, workspace
from axsolve.network.inputs import Inputs, Intervals
from axsolve.numerics.compiled import borrowing, inner, kernel, kernel_array, small
from axsolve.numerics.exact import Floats, Ints
from axsolve.numerics.prefetch import prefetch

_AHEAD = 10  # nodes whose features are on their way from memory
_HUB_CELLS = 2**25  # in the rows of all hubs: 256 MB


class Moves(NamedTuple):
    """How far values may fall (side 0) and rise (side 1). Side 1 is left out if nothing needs it."""

    indptr: Ints
    indices: Ints
    stored: Floats  # sides x entries: each one's move, less that of a zero in its column; or one for all
    zeros: Floats  # sides x features

    @classmethod
    def of(cls, inputs: Inputs, signed: bool) -> "Moves":
        def moves(each: Intervals) -> Floats:
            value, *ends = each
            return np.stack([value - np.minimum(*ends), np.maximum(*ends) - value])

        matrix = inputs.matrix
        if inputs.only_shrink and not signed:
            stored, zeros = matrix.data[None], np.zeros((1, matrix.shape[1]))
        else:
            zeros = moves(inputs.zeros)
            stored = moves(inputs.stored) - zeros[:, matrix.indices]
        if (stored == stored[:, :1]).all():  # as for words, and then far less is read
            stored = stored[:, :1]
        indptr, indices = (kernel_array(part, np.int32) for part in (matrix.indptr, matrix.indices))
        return cls(indptr, indices, kernel_array(stored), kernel_array(zeros))


class Hubs(NamedTuple):
    """``rows[slots[hop, node]]`` has the masses of all walks that go on from a node met at that hop."""

    slots: Ints  # hops x nodes; -1 if it is no hub there
    rows: Floats  # hubs x sides x features
    depth: int  # the most roundings that a term met in being added to them


def find_hubs(walker: Walker, moves: Moves, operator: sparse.csr_array) -> tuple[Hubs, Floats]:
    """The hubs, and an estimate of the work that is left for each target."""
    hops, (sides, width), weights = len(walker.hop_weights) - 1, moves.zeros.shape, walker.hop_weights
    one_sign = operator.data.min(initial=0) >= 0 and (weights.min() >= 0 or weights.max() <= 0)
    most = one_sign * _HUB_CELLS // max(sides * width * (hops - 1), 1)
    pattern = sparse.csr_array((np.ones(operator.nnz), operator.indices, operator.indptr), operator.shape)
    own, chosen = np.diff(moves.indptr) + 1.0, {}
    work = own
    for hop in range(hops - 1, -1, -1):
        work = np.minimum(own + pattern @ work, own.sum() + hops * operator.nnz)
        if hop:
            dear = np.flatnonzero(work > width / 2)  # a row is added in half the time of as many entries
            chosen[hop] = np.sort(dear[np.argsort(-work[dear], kind="stable")[:most]])
            work[chosen[hop]] = width / 2
    rows = np.empty((sum(map(len, chosen.values())), sides, width))
    hubs, used = Hubs(np.full((hops + 1, len(own)), -1, np.int32), rows, 0), 0
    for hop, nodes in chosen.items():
        if len(nodes):
            depth = _fill(walker, moves, hubs, hop, nodes, rows[used : used + len(nodes)])
            hubs.slots[hop, nodes] = used + np.arange(len(nodes))
            hubs, used = hubs._replace(depth=hubs.depth + depth), used + len(nodes)
    return hubs, work


@small
def _add_row(row: Floats, share: float, masses: Floats) -> None:
    for side in range(len(masses)):
        for feature in range(masses.shape[1]):
            masses[side, feature] += share * row[side, feature]


@inner
def _add_nodes(moves: Moves, nodes: Ints, weight: Floats, masses: Floats) -> None:
    """A node of negative weight lowers the sum by rising."""
    positive = negative = 0.0
    for i in range(len(nodes)):
        prefetch(moves.indptr, nodes[i])
    prefetch_rows(moves.indptr, moves.indices, moves.stored[0], nodes[:_AHEAD])
    for i in range(len(nodes)):
        prefetch_rows(moves.indptr, moves.indices, moves.stored[0], nodes[i + _AHEAD :][:1])
        start, stop = np.uint32(moves.indptr[nodes[i]]), np.uint32(moves.indptr[nodes[i] + 1])
        size, turned = abs(weight[i]), int(weight[i] < 0)
        positive, negative = positive + size * (1 - turned), negative + size * turned
        for side in range(len(masses) if size > 0 else 0):
            own, stored = masses[side], moves.stored[side ^ turned]
            if len(stored) == 1:
                move = size * stored[0]
                for entry in range(start, stop):
                    own[np.uint32(moves.indices[entry])] += move
            else:
                for entry in range(start, stop):
                    own[np.uint32(moves.indices[entry])] += size * stored[entry]
    for side in range(2 if len(masses) == 2 else 0):
        for feature in range(masses.shape[1]):
            moved = positive * moves.zeros[side, feature] + negative * moves.zeros[1 - side, feature]
            masses[side, feature] += moved


@borrowing
def gather(
    walker: Walker, moves: Moves, hubs: Hubs, first: int, start: int, work: Workspace, masses: Floats
) -> int:
    """Write the masses of the walks from a node at hop `first`. Returns the most roundings in their sums."""
    for side in range(len(masses)):
        for feature in range(masses.shape[1]):
            masses[side, feature] = 0.0
    begin(start, walker.hop_weights[first], work)
    count, met, nodes, power = np.int64(1), 0, work.nodes, work.power
    for hop in range(first + 1, len(walker.hop_weights)):
        count = spread(walker, count, work, np.bool_(False))
        for i in range(count if hop < len(walker.hop_weights) - 1 else 0):
            if hubs.slots[hop, nodes[i]] >= 0 and power[i] > 0:
                _add_row(hubs.rows[hubs.slots[hop, nodes[i]]], power[i], masses)
                power[i], met = 0.0, met + 1
        for i in range(count):
            work.weight[i] += walker.hop_weights[hop] * power[i]
    _add_nodes(moves, nodes[:count], work.weight, masses)
    return int(count) + met + 8


@kernel
def _fill(walker: Walker, moves: Moves, hubs: Hubs, hop: int, nodes: Ints, rows: Floats) -> int:
    work, depth = workspace(len(walker.indptr) - 1), 0
    for i in range(len(nodes)):
        depth = max(depth, gather(walker, moves, hubs, hop, nodes[i], work, rows[i]))
    return depth
