"""Two linear graph layers with a ReLU between them, evaluated under an error bound, or exactly."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from axsolve.network.layer import Layer
from axsolve.numerics.exact import EPSILON, Dyadic, Floats, Ints, certain_argmax

ZERO = Dyadic(0, 0)


@dataclass(frozen=True, eq=False)
class ReluLayers:
    """``output(S, relu(hidden(S, X)))``."""

    hidden: Layer
    output: Layer

    def forward(self, operator: sparse.csr_array, inputs: sparse.csr_array) -> Floats:
        """The logits of every node."""
        return self.output.forward(operator, np.maximum(self.hidden.forward(operator, inputs), 0))

    def error(self, operator: sparse.csr_array, inputs: sparse.csr_array) -> Floats:
        """Per node, a bound on the rounding error of `forward`. A ReLU enlarges no error."""
        terms = int(np.diff(inputs.indptr).max(initial=0)) + len(self.output.weights)
        depth = self.hidden.depth(operator) + self.output.depth(operator) + terms
        sizes = self.hidden.magnitude(operator, abs(inputs) @ self.hidden.input_gains())
        return EPSILON * depth * self.output.magnitude(operator, sizes * self.output.input_gains().sum())

    def exact(self, operator: sparse.csr_array, inputs: sparse.csr_array) -> Callable[[int], Dyadic]:
        """A function from a node to its logits without rounding."""
        weights = Dyadic.of(self.output.weights)

        @cache
        def message(node: int) -> Dyadic:
            return self.hidden.exact(operator, inputs, node).maximum(ZERO) @ weights

        def logits(target: int) -> Dyadic:
            field, shares, total = self.output.exact_row(operator, target)
            for slot in np.flatnonzero(shares.integers).tolist():
                total += shares[slot] * message(int(field[slot]))
            return total

        return logits

    def classify(self, operator: sparse.csr_array, inputs: sparse.csr_array) -> tuple[Floats, Ints]:
        """The logits and their exact argmax; a tie goes to the lowest index."""
        logits = self.forward(operator, inputs)
        classes = certain_argmax(logits, self.error(operator, inputs))
        exact = self.exact(operator, inputs)
        for node in np.flatnonzero(classes < 0).tolist():
            classes[node] = exact(node).argmax()
        return logits, classes
