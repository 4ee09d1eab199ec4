"""Operations on many rows at once, with a bound on each column's distance from the real-valued result."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from axsolve.network.operations import Activation, Add, Affine, Operation, Product
from axsolve.numerics.exact import EPSILON, FLOOR, Floats

LOCAL = Affine | Add | Activation | Product
_STEEPEST = 1.2  # of any curve, unless its parameter is larger; GELU's greatest slope is 1.13


def rounding(n_terms: float) -> float:
    """Times the sum of the absolute terms, it bounds the error of a sum of products in any order."""
    return 4 * EPSILON * (n_terms + 16)


class Rounded(NamedTuple):
    values: Floats  # rows x columns
    error: Floats  # per column
    noise: Any = 0.0  # the part of the error that the last operation added
    known_top: float | None = None  # a bound on the values' sizes, where one is at hand

    @classmethod
    def of(cls, values: Floats, carried: Any, size: Any, n_terms: float) -> "Rounded":
        """`carried` bounds the effect of the sources' errors, and `size` the sum of the absolute terms."""
        noise = rounding(n_terms) * (size + carried + FLOOR) + np.zeros(values.shape[1])
        return cls(values, carried + noise, noise)

    @property
    def top(self) -> float:
        return self.known_top or max(self.values.max(initial=0), -self.values.min(initial=0))


def applied(operation: Operation, inputs: list[Rounded]) -> Rounded:
    """One of the LOCAL operations."""
    values, first = operation.forward(None, *(each.values for each in inputs)), inputs[0]
    match operation:
        case Affine():
            gains = np.abs(operation.weights)
            size = first.top * gains.sum(axis=0) + np.abs(operation.bias)
            return Rounded.of(values, first.error @ gains, size, len(gains))
        case Add():
            terms = list(zip(np.abs(operation.factors), inputs, strict=True))
            size = sum(gain * each.top for gain, each in terms) + np.abs(operation.bias)
            return Rounded.of(values, sum(gain * each.error for gain, each in terms), size, len(terms))
        case Activation(curve="relu"):
            return Rounded.of(values, first.error, first.top, 1)
        case Activation():
            slope = np.maximum(np.abs(operation.parameter), _STEEPEST)
            return Rounded.of(values, slope * first.error, 8 * slope * (first.top + 1), 1)
    one, other = (each.top for each in inputs)
    return Rounded.of(values, first.error * (other + inputs[1].error) + one * inputs[1].error, one * other, 1)


def combined(matrix: sparse.csr_array, source: Rounded, longest: int) -> Rounded:
    """``matrix @ source``, where each factor may itself be rounded as a sum of the `longest` row is."""
    ends = matrix.indptr[:-1][np.diff(matrix.indptr) > 0]
    gain = np.add.reduceat(np.abs(matrix.data), ends).max(initial=0)
    return Rounded.of(matrix @ source.values, gain * source.error, gain * source.top, 3 * longest)
