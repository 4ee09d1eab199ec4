"""From the pools to the lead: exactly at points, and over many as a bound with one term a node."""

from typing import NamedTuple

import numpy as np

from axsolve.network.aggregation import Pool
from axsolve.network.operations import Activation, Add, Affine, Operation
from axsolve.numerics.compiled import kernel
from axsolve.numerics.exact import Floats, Ints, Mask
from axsolve.tables.diagrams import GONE, NO_VARIABLE, OVER_BUDGET
from axsolve.tables.rounded import Rounded, applied, rounding
from axsolve.tables.sums import Terms
from axsolve.tables.tables import Tabulator


@kernel
def _pooled(leaves: Ints, values: Floats, maxed: Mask) -> tuple[Floats, Floats]:
    """For each row of leaves, the sums or the maxima of their columns, and the number that are not gone."""
    pooled, counts = np.zeros((len(leaves), len(maxed))), np.zeros(len(leaves))
    for p in range(len(leaves)):
        total = pooled[p]
        for leaf in leaves[p]:
            if leaf != GONE:
                row, later = values[leaf], counts[p] > 0
                for u in range(len(row)):
                    total[u] = max(total[u], row[u]) if maxed[u] and later else total[u] + row[u]
                counts[p] += 1
    return pooled, counts


@kernel
def _ranges(terms: Terms, values: Floats, n_nodes: int) -> tuple[Floats, Floats, Mask]:
    """Each node's least and greatest values while it is there, and whether it may be gone."""
    shape = n_nodes, values.shape[1]
    lower, upper, leaves = np.full(shape, np.inf), np.full(shape, -np.inf), np.zeros(n_nodes, np.bool_)
    for block, node in enumerate(terms.owners):
        if terms.variables[block] == NO_VARIABLE and node < n_nodes:
            low, high = lower[node], upper[node]
            for leaf in terms.origins[terms.starts[block] : terms.starts[block + 1]]:
                leaves[node] |= leaf == GONE
                row = values[leaf]
                for u in range(len(row) * (leaf != GONE and leaf != OVER_BUDGET)):
                    low[u], high[u] = min(low[u], row[u]), max(high[u], row[u])
    return lower, upper, leaves


class Line(NamedTuple):
    """The lead is at least ``constant + sum of (values @ factors)``; if `averaged`, their mean instead."""

    factors: Floats
    constant: float
    averaged: bool
    exact: bool  # whether only rounding was given away


class Head:
    """`states` holds what each leaf of the tables gives to the pools."""

    def __init__(self, tabulator: Tabulator, prediction: int) -> None:
        self.network, self.n_nodes, self.prediction = tabulator.network, tabulator.n_nodes, prediction
        self.deletes_nodes = tabulator.deletes_nodes
        self.pools = [operation for operation in self.network.head if isinstance(operation, Pool)]
        self._ends = np.cumsum([pool.width for pool in self.pools])[:-1]
        reduces = np.repeat([pool.reduce for pool in self.pools], [pool.width for pool in self.pools])
        self._summed, self._meaned, self._maxed = (reduces == each for each in ("sum", "mean", "max"))

    def _run(self, pooled: Floats, error: Floats, states: Rounded) -> dict[Operation, Rounded]:
        """`error` is beyond that of the tables and of pooling them."""
        counts = np.where(self._summed, self.n_nodes, 1)
        whole = Rounded.of(pooled, error + counts * states.error, counts * states.top, self.n_nodes)
        parts = (np.split(part, self._ends, axis=-1) for part in whole[:3])
        known: dict[Operation, Rounded] = dict(zip(self.pools, map(Rounded, *parts), strict=True))
        for operation in self.network.head:
            if operation not in known:
                known[operation] = applied(operation, [known[source] for source in operation.sources])
        return known

    def leads(self, states: Rounded, leaves: Ints) -> tuple[Floats, Floats]:
        """Lower and upper bounds on points x classes leads, from points x nodes leaves."""
        pooled, counts = _pooled(leaves, states.values, self._maxed)
        pooled[:, self._meaned] /= counts[:, None]
        logits = self._run(pooled, np.zeros(pooled.shape[1]), states)[self.network.output]
        error = logits.error + logits.error[self.prediction] + rounding(1) * logits.top
        leads = logits.values[:, [self.prediction]] - logits.values
        known = np.isfinite(leads) & np.isfinite(error)
        return np.where(known, leads - error, -np.inf), np.where(known, leads + error, np.inf)

    def ranges(self, states: Rounded, terms: Terms) -> dict[Operation, Rounded]:
        """Each value of the head as a centre and a radius."""
        lower, upper, leaves = _ranges(terms, states.values, self.n_nodes)
        ends = []
        for own in (lower, -upper):
            stay, optional = own[~leaves], np.sort(own[leaves], axis=0)
            sums = stay.sum(axis=0) + np.vstack([np.zeros(own.shape[1]), optional.cumsum(axis=0)])
            counts = len(stay) + np.arange(len(sums))[:, None]
            sums, counts = sums[int(not len(stay)) :], counts[int(not len(stay)) :]
            ends.append(np.where(self._summed, sums.min(axis=0), (sums / counts).min(axis=0)))
        least_maximum = np.maximum(lower[~leaves].max(axis=0, initial=-np.inf), lower.min(axis=0))
        low = np.where(self._maxed, least_maximum, ends[0])
        high = np.where(self._maxed, upper.max(axis=0), -ends[1])
        return self._run((low + high)[None] / 2, (high - low) / 2, states)

    def line(self, states: Rounded, ranges: dict[Operation, Rounded], rival: int) -> Line:
        """Substitute back through the head, with a line for each ReLU and a range for what has none."""
        output, n_nodes = self.network.output, self.n_nodes
        factors = {operation: np.zeros(operation.width) for operation in self.network.head}
        factors[output][[self.prediction, rival]] = 1, -1
        averaged = self.deletes_nodes and not self._summed.any()
        lined = {"mean"} if averaged else {"sum"} if self.deletes_nodes else {"sum", "mean"}
        constant, size, exact = 0.0, 0.0, True
        for operation in reversed(self.network.head):
            own, (centre, radius, noise, _) = factors[operation], ranges[operation]
            size += np.abs(own) @ (noise / rounding(0) + np.abs(centre[0]) + radius)
            match operation:
                case Pool() if operation.reduce in lined:
                    continue
                case Affine():
                    factors[operation.sources[0]] += operation.weights @ own
                    constant += float(own @ operation.bias)
                case Add():
                    for source, factor in zip(operation.sources, operation.factors, strict=True):
                        factors[source] += factor * own
                    constant += float(own @ operation.bias)
                case Activation(curve="relu"):
                    middle, reach = (part.ravel() for part in ranges[operation.sources[0]][:2])
                    low, high = np.minimum(middle - reach, 0), np.maximum(middle + reach, 0)
                    slopes = np.where(own < 0, high / (high - low), middle > 0)
                    factors[operation.sources[0]] += own * slopes
                    constant -= np.minimum(own, 0) @ (slopes * low)
                    exact &= not np.any(own * low * high)
                case _:
                    constant += own @ centre[0] - np.abs(own) @ radius
                    factors[operation], exact = 0 * own, False
        pooled = np.concatenate([factors[pool] for pool in self.pools])
        error = np.abs(pooled) @ (states.error * np.where(self._summed, n_nodes, 1))
        error += rounding(sum(map(len, factors.values()))) * size
        scale = np.where(self._meaned & (not averaged), 1 / n_nodes, 1.0)
        return Line(pooled * scale, constant - error, averaged, exact)
