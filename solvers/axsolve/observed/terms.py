"""A network that is linear in the features, as a sum of terms ``M_1 M_2 ... M_k (X W + b)``.

All is written for any kind of number: floats, their absolute values for an error bound, and fractions.
"""

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from axsolve.network.aggregation import Aggregate
from axsolve.network.network import Network
from axsolve.network.operations import Add, Affine, Filter, Operation
from axsolve.network.propagation import Propagation
from axsolve.numerics.exact import FLOOR, Floats, Ints
from axsolve.problem import LimitError

MAX_TERMS = 512
Convert = Callable[[Floats], Any]
fractions: Convert = np.frompyfunc(Fraction, 1, 1)


def sizes(values: Floats) -> Floats:
    return np.abs(values) + FLOOR


class Step(NamedTuple):
    """One matrix M: a sum of messages, with or without their weights, or a mean."""

    propagation: Propagation
    weights: str = "counts"
    reduce: str = "sum"


Path = tuple[Step, ...]


def is_linear(network: Network) -> bool:
    return not network.input.normalized and all(
        isinstance(each, Affine | Add | Filter) or (isinstance(each, Aggregate) and each.reduce != "max")
        for each in network.operations[1:]
    )


def terms_of(network: Network, convert: Convert) -> dict[Path, Any]:
    """Each path with its (features + 1) x classes weights, whose last row is the bias."""
    n_classes = network.output.width
    seen: dict[Operation, dict[Path, Any]] = defaultdict(lambda: defaultdict(int))
    terms: dict[Path, Any] = defaultdict(lambda: convert(np.zeros((network.input.width + 1, n_classes))))
    seen[network.output][()] = convert(np.eye(n_classes))
    for each in reversed(network.operations):
        if len(seen[each]) > MAX_TERMS:
            raise LimitError(f"it mixes the nodes in more than {MAX_TERMS} ways")
        for path, later in seen.pop(each).items():
            match each:
                case Affine(sources=(source,)):
                    terms[path][-1] += convert(each.bias) @ later
                    seen[source][path] += convert(each.weights) @ later
                case Add():
                    terms[path][-1] += convert(each.bias) @ later
                    for source, factor in zip(each.sources, convert(each.factors), strict=True):
                        seen[source][path] += factor[:, None] * later
                case Filter(sources=(source,)):
                    for hop, weight in enumerate(convert(each.hop_weights)):
                        longer = path + (Step(each.propagation),) * hop
                        terms[longer][-1] += convert(each.hop_biases[hop]) @ later
                        seen[source][longer] += weight * later
                case Aggregate(sources=(source,)):
                    seen[source][(*path, Step(each.propagation, each.weights, each.reduce))] += later
                case _:
                    terms[path][:-1] += later
    return dict(terms)


def gathered(matrix: sparse.csr_array, nodes: Ints) -> tuple[Ints, Ints]:
    """The positions of the entries in some rows, and the row of each among those."""
    starts = matrix.indptr[nodes]
    lengths = matrix.indptr[nodes + 1] - starts
    slots = np.repeat(np.arange(len(nodes)), lengths)
    return np.arange(len(slots)) + (starts - np.cumsum(lengths) + lengths)[slots], slots


def _sums(slots: Ints, values: Any, count: int) -> Any:
    sums = np.zeros(count, values.dtype)
    np.add.at(sums, slots, values)
    return sums


class Walker:
    """One target's row of each path's product of matrices."""

    def __init__(self, adjacency: sparse.csr_array, paths: list[Path]) -> None:
        ones = sparse.csr_array(
            (np.ones(adjacency.nnz), adjacency.indices, adjacency.indptr), adjacency.shape
        )
        self.paths, self.matrices, self._divisors = paths, {}, {}
        for step in dict.fromkeys(step for path in paths for step in path):
            matrix = step.propagation.matrix(ones if step.weights == "ignored" else adjacency)
            self.matrices[step] = matrix
            if step.reduce == "mean":
                self._divisors[step] = step.propagation.matrix(ones) if step.weights == "scales" else matrix
        if any(each.data.min(initial=0) < 0 for each in self._divisors.values()):
            raise LimitError("it divides by sums of edge weights, and some of those are negative")
        self.signed = any(each.data.min(initial=0) < 0 for each in self.matrices.values())

    def shares(self, target: int, convert: Convert) -> tuple[Ints, Any, int]:
        """The sorted nodes that reach it, their nodes x paths shares, and a bound on the roundings in one."""
        rows: dict[Path, Any] = {(): (np.array([target]), convert(np.ones(1)))}
        roundings = 0
        for path in (whole[:length] for whole in self.paths for length in range(1, len(whole) + 1)):
            if path in rows:
                continue
            (nodes, shares), matrix = rows[path[:-1]], self.matrices[path[-1]]
            entries, slots = gathered(matrix, nodes)
            if (divisor := self._divisors.get(path[-1])) is not None:
                counted, owners = (entries, slots) if divisor is matrix else gathered(divisor, nodes)
                totals = _sums(owners, convert(divisor.data[counted]), len(nodes))
                shares = shares / np.where(totals == 0, 1, totals)
            rows[path] = matrix.indices[entries], convert(matrix.data[entries]) * shares[slots]
            if len(nodes) > 1:
                nodes, slots = np.unique(rows[path][0], return_inverse=True)
                rows[path] = nodes, _sums(slots, rows[path][1], len(nodes))
            roundings += 2 * len(entries) + 2
        field = np.unique(np.concatenate([nodes for nodes, _ in rows.values()]))
        table = np.zeros((len(field), len(self.paths)), rows[()][1].dtype)
        for number, path in enumerate(self.paths):
            table[np.searchsorted(field, rows[path][0]), number] = rows[path][1]
        return field, table, roundings
