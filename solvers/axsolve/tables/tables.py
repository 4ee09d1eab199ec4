"""One graph's tables: for each node, what it gives to the pools in each of its states."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from axsolve.general.program import expanded
from axsolve.network.aggregation import Aggregate, Gathering, Messages, Pool
from axsolve.network.edges import numbered_edges
from axsolve.network.network import Network
from axsolve.network.operations import Add, Affine, Input, Operation, Product, affine
from axsolve.network.propagation import entry_rows
from axsolve.numerics.exact import Floats, Ints, Mask
from axsolve.tables.diagrams import (
    GONE,
    NO_LINK,
    NO_VARIABLE,
    Diagram,
    one_hop_on,
    packed,
    with_counter,
)
from axsolve.tables.rounded import LOCAL, Rounded
from axsolve.tables.states import Labels, depths_of, evaluated

MAX_VARIABLES = 1000
MAX_CELLS = 24_000_000  # numbers in the rows of one level, or in the values of its states
_LARGEST = 1e100  # so that no later product overflows


class Tables(NamedTuple):
    diagram: Diagram
    counters: Ints  # the root that guards each budget
    values: Rounded  # leaves x the columns of all pools; 0 for a node that is gone


def _nearer(network: Network) -> Network:
    """The same function on a symmetric graph, where a pooled sum of messages is each one times its degree."""
    done: dict[Operation, Operation] = {}

    def summed(operation: Operation) -> Operation:
        if operation not in done:
            done[operation] = operation
            if isinstance(operation, Affine | Add):
                done[operation] = replace(operation, sources=tuple(map(summed, operation.sources)))
            elif isinstance(operation, Aggregate) and operation.reduce == "sum":
                ones = affine(network.input, np.zeros((network.input.width, operation.width)), 1.0)
                done[operation] = Product((replace(operation, sources=(ones,)), *operation.sources))
        return done[operation]

    for operation in network.head:
        linear = isinstance(operation, Pool) and operation.reduce != "max"
        sources = (summed(each) if linear else each for each in operation.sources)
        if not isinstance(operation, Pool):
            sources = (done[each] for each in operation.sources)
        done[operation] = replace(operation, sources=tuple(sources))
    return Network(done[network.output])


def suits(network: Network, adjacency: sparse.csr_array) -> bool:
    """Whether tables can evaluate this network on this graph."""

    def known(operation: Operation) -> bool:
        if not isinstance(operation, Aggregate | Messages):
            return isinstance(operation, Input | Pool | LOCAL)
        return not operation.propagation.reverse and operation.propagation.loop_weight >= 0

    small = max(adjacency.shape[0], adjacency.nnz // 2) <= MAX_VARIABLES
    return small and bool(np.all(adjacency.data > 0)) and all(map(known, expanded(network).operations))


class Tabulator:
    """Builds a graph's tables. Variable v has the number ``ranks[v]`` in them, so that neighbours are close."""

    def __init__(
        self,
        network: Network,
        adjacency: sparse.csr_array,
        features: Floats,
        edge_features: Floats,
        kind: str,
    ) -> None:
        n_nodes, senders, receivers = adjacency.shape[0], entry_rows(adjacency), adjacency.indices
        self.network = expanded(network) if (adjacency != adjacency.T).nnz else _nearer(expanded(network))
        self.pools = [operation for operation in self.network.head if isinstance(operation, Pool)]
        self.deletes_nodes, self.spent = kind == "nodes", 0.0
        self.ranks = np.argsort(reverse_cuthill_mckee(adjacency)[::-1])
        if not self.deletes_nodes:
            edges, self._edges = numbered_edges(adjacency)
            self.ranks = np.argsort(np.lexsort(np.sort(self.ranks[edges]).T[::-1]))
        distinct, colours = np.unique(features, axis=0, return_inverse=True)
        self._features, self._colours = np.vstack([distinct[[0, 0]], distinct]), colours.ravel() + 2
        marks = np.column_stack([adjacency.data, senders == receivers, edge_features])
        marks, labels = np.unique(marks, axis=0, return_inverse=True)
        self._marks, self._labels = Labels(marks[:, 0], marks[:, 1], marks[:, 2:]), labels.ravel()
        order, columns = np.argsort(receivers, kind="stable"), np.empty(adjacency.nnz, int)
        columns[order] = 1 + np.arange(adjacency.nnz) - np.searchsorted(receivers[order], receivers[order])
        self._senders, self._cells, self._shape = (
            senders,
            (receivers, columns),
            (n_nodes, 1 + columns.max(initial=0)),
        )
        self._row_work = sum(
            each.width
            * (8 + each.sources[0].width // 8 * isinstance(each, Affine) + 8 * isinstance(each, Gathering))
            for each, depth in depths_of(self.network).items()
            if depth == depths_of(self.network)[self.network.output] and each.sources
        )

    def _start(self, variables: Ints) -> Diagram:
        """Level 0: a node is gone, or has its features."""
        count, free = len(self._features), np.flatnonzero((variables != NO_VARIABLE) & self.deletes_nodes)
        children, roots = np.full((count + len(free), 2), GONE), self._colours.copy()
        children[count:, 1], roots[free] = roots[free], count + np.arange(len(free))
        return Diagram.of(np.append(np.full(count, NO_VARIABLE), variables[free]), children, roots)

    def tables(self, fixed: Mask, budget: int, most: int) -> Tables | None:
        """For questions that fix at least these variables. None if a level takes more than `most` steps."""
        variables, n_nodes = np.where(fixed, NO_VARIABLE, self.ranks), self._shape[0]
        guards = np.full(len(self._senders), NO_VARIABLE) if self.deletes_nodes else variables[self._edges]
        diagram, leaves = self._start(variables), []
        binding = budget if budget < np.count_nonzero(~fixed) // 2 else NO_VARIABLE
        most = min(most, MAX_CELLS // (self._shape[1] + 1))
        for _ in range(max(depths_of(self.network)[self.network.output], 1)):
            links = np.full(self._shape, NO_LINK)
            links[:, 0] = packed(np.zeros(n_nodes), np.full(n_nodes, NO_VARIABLE), diagram.roots)
            links[self._cells] = packed(self._labels, guards, diagram.roots[self._senders])
            level = one_hop_on(diagram, links, binding, most)
            self.spent += 30 * (level[2] if level else most)
            if level is None:
                return None
            diagram, leaves = level[0], [*leaves, level[1]]
        outputs = [pool.sources[0] for pool in self.pools]
        hidden = sum(each.width for each in self.network.operations) // len(leaves)
        earlier = sum(map(len, leaves[:-1])) * hidden
        if max(len(leaves[-1]) * sum(each.width for each in outputs), earlier // 2) > MAX_CELLS:
            return None
        self.spent += len(leaves[-1]) * self._row_work / 20
        with np.errstate(all="ignore"):
            values = evaluated(self.network, outputs, self._features, leaves, self._marks)
        values.values[:2] = 0.0
        if not np.abs(values.values).max() + values.error.max() < _LARGEST:
            return None
        diagram, counters = with_counter(diagram, len(fixed), budget)
        return Tables(diagram, counters, values._replace(known_top=values.top))
