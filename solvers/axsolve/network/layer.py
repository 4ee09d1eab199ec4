"""One linear graph layer, evaluated in floats under an error bound, or exactly."""

from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

import numpy as np
from scipy import sparse

from axsolve.network.propagation import hop_sum
from axsolve.numerics.exact import EPSILON, FLOOR, Dyadic, Floats, Ints, certain_argmax, row_sizes


def _longest(lengths: Ints) -> int:
    return int(lengths.max(initial=0))


def _absolute(matrix: sparse.csr_array) -> sparse.csr_array:
    return abs(matrix) if matrix.data.min(initial=0) < 0 else matrix


@dataclass(frozen=True, eq=False)
class Layer:
    """``sum_k S^k (hop_weights[k] * X @ weights + hop_biases[k])`` for k = 0..K."""

    weights: Floats  # inputs x outputs
    hop_weights: Floats  # K + 1, of any sign
    hop_biases: Floats  # (K + 1) x outputs

    @property
    def hops(self) -> int:
        return len(self.hop_weights) - 1

    def forward(self, operator: sparse.csr_array, inputs: Any) -> Floats:
        """The outputs of every node."""
        return hop_sum(operator, self.hop_weights, inputs @ self.weights, self.hop_biases)

    def input_gains(self) -> Floats:
        """The most that one unit of each input adds to any output, before propagation."""
        return row_sizes(self.weights) + FLOOR

    def magnitude(self, operator: sparse.csr_array, sizes: Floats) -> Floats:
        """Per node, a bound on any output's sum of absolute terms, given ``sizes = |X| @ input_gains()``."""
        absolute, total = _absolute(operator), np.zeros(len(sizes))
        for weight, bias in zip(self.hop_weights[::-1], self.hop_biases[::-1], strict=True):
            total = absolute @ total + (abs(weight) + FLOOR) * (sizes + FLOOR) + np.abs(bias).max()
        return total

    def depth(self, operator: sparse.csr_array) -> int:
        """The most roundings that propagation adds to a term, by rows of S or by its columns."""
        degree = max(_longest(np.diff(operator.indptr)), _longest(np.bincount(operator.indices)))
        return self.hops * (degree + 3) + 3

    def error(self, operator: sparse.csr_array, inputs: sparse.csr_array) -> Floats:
        """Per node, a bound on the rounding error of `forward`."""
        depth = self.depth(operator) + _longest(np.diff(inputs.indptr))
        return EPSILON * depth * self.magnitude(operator, _absolute(inputs) @ self.input_gains())

    def exact_row(self, operator: sparse.csr_array, target: int) -> tuple[Ints, Dyadic, Dyadic]:
        """The nodes within K hops of a target, sorted; the weight of each; and the target's bias."""
        reached, powers = [np.array([target])], [Dyadic.of([1.0])]
        for _ in range(self.hops):
            rows = operator[reached[-1]].tocoo()
            nodes, slots = np.unique(rows.col, return_inverse=True)
            reached.append(nodes)
            powers.append((powers[-1][rows.row] * Dyadic.of(rows.data)).sum_by(slots, len(nodes)))
        field = np.unique(np.concatenate(reached))
        weights = (
            (power * Dyadic.of(weight)).sum_by(np.searchsorted(field, nodes), len(field))
            for nodes, power, weight in zip(reached, powers, self.hop_weights, strict=True)
        )
        biases = (Dyadic.of(bias) * power.sum() for power, bias in zip(powers, self.hop_biases, strict=True))
        return field, reduce(add, weights), reduce(add, biases)

    def exact(self, operator: sparse.csr_array, inputs: sparse.csr_array, target: int) -> Dyadic:
        """One node's outputs without rounding."""
        field, weights, bias = self.exact_row(operator, target)
        entries = inputs[field].tocoo()
        columns, slots = np.unique(entries.col, return_inverse=True)
        propagated = (weights[entries.row] * Dyadic.of(entries.data)).sum_by(slots, len(columns))
        return (propagated[:, None] * Dyadic.of(self.weights[columns])).sum() + bias

    def classify(self, operator: sparse.csr_array, inputs: sparse.csr_array) -> tuple[Floats, Floats, Ints]:
        """The outputs, their error bound, and their exact argmax; a tie goes to the lowest index."""
        logits, error = self.forward(operator, inputs), self.error(operator, inputs)
        classes = certain_argmax(logits, error)
        for node in np.flatnonzero(classes < 0).tolist():
            classes[node] = self.exact(operator, inputs, node).argmax()
        return logits, error, classes
