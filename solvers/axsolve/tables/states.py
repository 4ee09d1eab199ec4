"""What the layers of a network make of each distinct state of a node."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from axsolve.network.aggregation import Aggregate, Gathering, Messages
from axsolve.network.network import Network
from axsolve.network.operations import Operation, affine
from axsolve.numerics.exact import Floats, Ints
from axsolve.tables.diagrams import NO_LINK, unpacked
from axsolve.tables.rounded import Rounded, applied, combined

_CHUNK = 4096  # states of the last level that are evaluated at once


class Labels(NamedTuple):
    """What tells links apart."""

    weights: Floats
    loops: Floats  # 1 for a loop
    features: Floats


class _Level:
    """States, whose rows name states of the level before."""

    def __init__(self, rows: Ints, labels: Labels) -> None:
        self.rows, self.labels, self.parents = rows, labels, unpacked(rows[:, 0])[1]
        used = rows[:, 1:] != NO_LINK
        self.starts = np.append(0, np.cumsum(used.sum(axis=1)))
        self.kinds, self.senders = unpacked(rows[:, 1:][used])

    @cached_property
    def _own(self) -> Ints:
        return np.arange(len(self.rows) + 1)

    def _sums(self, values: Floats) -> Floats:
        return np.bincount(np.repeat(self._own[:-1], np.diff(self.starts)), values, len(self.rows)).astype(
            float
        )

    def weights(self, operation: Gathering) -> tuple[Floats, Floats]:
        """Those of the links, and that of the loop which the operation adds to each state."""
        propagation, loops = operation.propagation, self.labels.loops[self.kinds]
        weights = np.ones(len(loops)) if operation.weights == "ignored" else self.labels.weights[self.kinds]
        added = np.full(len(self.rows), propagation.loop_weight * (propagation.loops != "none"), float)
        if propagation.loops == "fill":
            added *= self._sums(loops) == 0
        return weights * (1 - loops) if propagation.loops == "replace" else weights, added

    def degrees(self, operation: Gathering) -> Floats:
        if operation.weights == "scales":
            return np.diff(self.starts) * 1.0
        weights, added = self.weights(operation)
        return self._sums(weights) + added

    def gathered(self, operation: Gathering, source: Rounded, before: "_Level | None") -> Rounded:
        (weights, added), senders, count = self.weights(operation), self.senders, len(self.rows)
        if isinstance(operation, Messages):
            features = Rounded(self.labels.features, np.zeros(len(operation.edge_weights)))
            shift = applied(affine(operation, operation.edge_weights, operation.edge_bias), [features])
            messages = np.maximum(source.values[senders] + shift.values[self.kinds], 0)
            source = Rounded.of(messages, source.error + shift.error, source.top + shift.top, 1)
            senders = np.arange(len(senders))
        elif isinstance(operation, Aggregate) and operation.reduce == "max":
            maxima, filled = np.zeros((count, operation.width)), np.diff(self.starts) > 0
            maxima[filled] = np.maximum.reduceat(source.values[senders], self.starts[:-1][filled])
            return Rounded(maxima, source.error)
        elif isinstance(operation, Aggregate) and operation.reduce == "mean":
            weights = weights * np.repeat(_inverse(self.degrees(operation)), np.diff(self.starts))
        elif before and operation.propagation.normalize:
            own, theirs = (np.sqrt(_inverse(each.degrees(operation))) for each in (self, before))
            weights, added = weights * np.repeat(own, np.diff(self.starts)) * theirs[senders], added * own**2
        starts = self.starts
        if added.any():
            weights, senders = (
                np.insert(weights, starts[1:], added),
                np.insert(senders, starts[1:], self.parents),
            )
            starts = starts + self._own
        matrix = sparse.csr_array((weights, senders, starts), shape=(count, len(source.values)))
        return combined(matrix, source, self.rows.shape[1])


def _inverse(values: Floats) -> Floats:
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 0)


def depths_of(network: Network) -> dict[Operation, int]:
    """The level of states that settles each operation. A sender's degree is known at the first."""
    depths: dict[Operation, int] = {}
    for operation in network.operations:
        depth = max((depths[source] for source in operation.sources), default=0)
        degrees = isinstance(operation, Gathering) and operation.propagation.normalize
        depths[operation] = max(depth, int(degrees)) + operation.hops
    return depths


def evaluated(
    network: Network, outputs: list[Operation], features: Floats, leaves: list[Ints], labels: Labels
) -> Rounded:
    """Some operations side by side, at each state of the last level. `features` has those of level 0."""
    depths, last = depths_of(network), len(leaves)
    levels = {depth: _Level(rows, labels) for depth, rows in enumerate(leaves[:-1], 1)}
    body = [operation for operation in network.operations[1:] if operation not in network.head]
    start = network.input.forward(None, features)
    top = np.abs(features).sum(axis=1).max()
    known: dict[Operation, Rounded] = {network.input: Rounded.of(start, 0, top * (1 + top), start.shape[1])}

    def at(operation: Operation, depth: int) -> Rounded:
        """Its values at the states of a level that is no earlier than its own."""
        if depth == depths[operation]:
            return known[operation]
        earlier = at(operation, depth - 1)
        return earlier._replace(values=earlier.values[levels[depth].parents])

    def run(operation: Operation) -> Rounded:
        depth = depths[operation]
        if isinstance(operation, Gathering):
            return levels[depth].gathered(
                operation, at(operation.sources[0], depth - 1), levels.get(depth - 1)
            )
        return applied(operation, [at(source, depth) for source in operation.sources])

    for operation in body:
        if depths[operation] < last:
            known[operation] = run(operation)
    for operation in [operation for operation in known if depths[operation] < last - 1]:
        if operation in outputs or any(operation in each.sources for each in body if depths[each] == last):
            known[operation], depths[operation] = at(operation, last - 1), last - 1
    known = {operation: own._replace(known_top=own.top) for operation, own in known.items()}
    values = np.empty((len(leaves[-1]), sum(each.width for each in outputs)))
    error = np.zeros(values.shape[1])
    for first in range(0, len(values), _CHUNK):
        levels[last] = _Level(leaves[-1][first : first + _CHUNK], labels)
        for operation in body:
            if depths[operation] == last:
                known[operation] = run(operation)
        parts = [at(each, last) for each in outputs]
        values[first : first + _CHUNK] = np.hstack([part.values for part in parts])
        error = np.maximum(error, np.concatenate([part.error for part in parts]))
    return Rounded(values, error)
