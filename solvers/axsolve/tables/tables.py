"""One graph's tables: for each node, what it gives to the pools in each of its states."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from axsolve.general.program import expanded
from axsolve.network.aggregation import Aggregate, Messages, Pool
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
_LEVEL_WORK, _STEP_WORK = 1e5, 30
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
    """Builds a graph's tables. In them variable v is number ``ranks[v]``, so that neighbours are close."""

    def __init__(
        self,
        network: Network,
        adjacency: sparse.csr_array,
        features: Floats,
        edge_features: Floats,
        kind: str,
    ) -> None:
        self.n_nodes, senders, receivers = adjacency.shape[0], entry_rows(adjacency), adjacency.indices
        self.network = expanded(network) if (adjacency != adjacency.T).nnz else _nearer(expanded(network))
        self._outputs = [each.sources[0] for each in self.network.head if isinstance(each, Pool)]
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
        self._senders, self._receivers, self._columns = senders, receivers, columns
        self._width = 1 + int(columns.max(initial=0))
        self._n_levels = max(depths_of(self.network)[self.network.output], 1)
        self._hidden = sum(each.width for each in self.network.operations[1:]) // self._n_levels

    def _start(self, variables: Ints) -> Diagram:
        """Level 0: a node is gone, or has its features."""
        count, free = len(self._features), np.flatnonzero((variables != NO_VARIABLE) & self.deletes_nodes)
        children, roots = np.full((count + len(free), 2), GONE), self._colours.copy()
        children[count:, 1], roots[free] = roots[free], count + np.arange(len(free))
        return Diagram.of(np.append(np.full(count, NO_VARIABLE), variables[free]), children, roots)

    def _links_kept(self, kept: Mask) -> Mask:
        """From a mask of variables in the last axis, one of the stored entries."""
        if self.deletes_nodes:
            return kept[..., self._senders] & kept[..., self._receivers]
        return kept[..., self._edges]

    def _last_level(
        self, diagram: Diagram, guards: Ints, present: Mask, budget: int, most: int
    ) -> tuple[Diagram, Rounded] | None:
        """For copies of the graph, each with the links that its row of `present` has."""
        leaves: list[Ints] = []
        for _ in range(self._n_levels):
            roots = diagram.roots.reshape(len(present), self.n_nodes)
            links = np.full((*roots.shape, self._width), NO_LINK)
            links[..., 0] = packed(np.array(0), np.array(NO_VARIABLE), roots)
            sent = packed(self._labels, guards, roots[:, self._senders])
            links[:, self._receivers, self._columns] = np.where(present, sent, NO_LINK)
            level = one_hop_on(diagram, links.reshape(-1, self._width), budget, most)
            self.spent += _LEVEL_WORK + _STEP_WORK * (roots.size + (level[2] if level else most))
            if level is None:
                return None
            diagram, leaves = level[0], [*leaves, level[1]]
        held = sum(map(len, leaves[:-1])) * self._hidden // 2
        if max(len(leaves[-1]) * sum(each.width for each in self._outputs), held) > MAX_CELLS:
            return None
        self.spent += sum(map(len, leaves)) * self._hidden
        with np.errstate(all="ignore"):
            values = evaluated(self.network, self._outputs, self._features, leaves, self._marks)
        values.values[:2] = 0.0
        top = np.abs(values.values).max()
        return (diagram, values._replace(known_top=top)) if top + values.error.max() < _LARGEST else None

    def tables(self, fixed: Mask, budget: int, most: int) -> Tables | None:
        """For questions that fix at least these variables. None if a level takes more than `most` steps."""
        variables, present = np.where(fixed, NO_VARIABLE, self.ranks), np.ones((1, len(self._senders)), bool)
        guards = np.array(NO_VARIABLE) if self.deletes_nodes else variables[self._edges]
        binding = budget if budget < np.count_nonzero(~fixed) // 2 else NO_VARIABLE
        most = min(most, MAX_CELLS // (self._width + 1))
        last = self._last_level(self._start(variables), guards, present, binding, most)
        return last and Tables(*with_counter(last[0], len(fixed), budget), last[1])

    def at_points(self, kept: Mask) -> tuple[Ints, Rounded] | None:
        """With no tables: points x nodes leaves, and their values."""
        start = self._start(np.full(len(self.ranks), NO_VARIABLE))
        start, size = start._replace(roots=np.tile(start.roots, len(kept))), len(kept) * self.n_nodes
        last = self._last_level(start, np.array(NO_VARIABLE), self._links_kept(kept), NO_VARIABLE, size + 2)
        if last is None:
            return None
        leaves = last[0].roots.reshape(len(kept), self.n_nodes)
        return np.where(kept, leaves, GONE) if self.deletes_nodes else leaves, last[1]

    def crowding(self, fixed: Mask) -> Floats:
        """For each variable, the walks of free links through it: a guess at how much it widens the tables."""
        free, walks = ~self._links_kept(fixed), np.ones(self.n_nodes)
        for _ in range(self._n_levels):
            walks = 1 + np.bincount(self._receivers, free * walks[self._senders], self.n_nodes)
        if self.deletes_nodes:
            return walks
        return np.bincount(self._edges, walks[self._senders] * walks[self._receivers], len(fixed)).astype(
            float
        )
