"""Exact arithmetic on float64 values, and the constants that bound its rounded counterpart.

A float64 is an integer times a power of two, and so is any sum or product of them.

A sum of products that takes each term through at most `depth` roundings errs by less than
``depth * EPSILON * magnitude``, where the magnitude is the same expression over absolute values
(Higham, Accuracy and Stability of Numerical Algorithms, chapter 3). EPSILON is twice the unit
roundoff, which leaves room for the higher-order terms and for the rounding of the bound itself.
Each factor of a magnitude is raised by FLOOR, so that the bound covers underflow too.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Mask = NDArray[np.bool_]

EPSILON = 2.0**-52
FLOOR = 2.0**-200


@dataclass(frozen=True, eq=False)
class Dyadic:
    """The exact numbers ``integers * 2**exponent``, with NumPy's indexing and broadcasting."""

    integers: Any  # Python integers, in an object array or alone
    exponent: int

    @classmethod
    def of(cls, values: Any) -> "Dyadic":
        """The very numbers that these floats are."""
        fraction, power = np.frexp(np.asarray(values, dtype=np.float64))
        lowest = int(np.min(power, initial=0))
        integers = np.asarray(fraction * 2.0**53).astype(np.int64).astype(object)
        return cls(integers << np.asarray(power - lowest).astype(object), lowest - 53)

    def _aligned(self, other: "Dyadic") -> tuple[Any, Any, int]:
        exponent = min(self.exponent, other.exponent)
        left, right = (each.integers << (each.exponent - exponent) for each in (self, other))
        return left, right, exponent

    def __getitem__(self, index: Any) -> "Dyadic":
        return Dyadic(self.integers[index], self.exponent)

    def __add__(self, other: "Dyadic") -> "Dyadic":
        left, right, exponent = self._aligned(other)
        return Dyadic(left + right, exponent)

    def __sub__(self, other: "Dyadic") -> "Dyadic":
        left, right, exponent = self._aligned(other)
        return Dyadic(left - right, exponent)

    def __mul__(self, other: "Dyadic") -> "Dyadic":
        return Dyadic(self.integers * other.integers, self.exponent + other.exponent)

    def __matmul__(self, other: "Dyadic") -> "Dyadic":
        return Dyadic(self.integers @ other.integers, self.exponent + other.exponent)

    def __gt__(self, other: "Dyadic") -> Any:
        left, right, _ = self._aligned(other)
        return left > right

    def __float__(self) -> float:
        return float(self.fraction())

    def fraction(self) -> Fraction:
        """One number as a Fraction."""
        return self.integers * Fraction(2) ** self.exponent

    def maximum(self, other: "Dyadic") -> "Dyadic":
        left, right, exponent = self._aligned(other)
        return Dyadic(np.maximum(left, right, dtype=object), exponent)

    def sum(self) -> "Dyadic":
        """The sum along the first axis."""
        return Dyadic(self.integers.sum(axis=0), self.exponent)

    def sum_by(self, groups: Ints, count: int) -> "Dyadic":
        """The sums along the first axis within each of `count` groups."""
        sums = np.zeros((count, *self.integers.shape[1:]), dtype=object)
        np.add.at(sums, groups, self.integers)
        return Dyadic(sums, self.exponent)

    def argmax(self) -> int:
        """The first position of the largest number."""
        return int(np.argmax(self.integers))


def row_sizes(matrix: Floats) -> Floats:
    """The largest absolute value in each row. NumPy reduces short rows slowly, hence the transpose."""
    return np.abs(matrix.T, order="C").max(axis=0)


def certain_argmax(logits: Floats, error: Floats) -> Ints:
    """Each row's argmax, or -1 where an error of this size in each logit could change it."""
    best = np.argmax(logits, axis=1)
    threshold = logits[np.arange(len(logits)), best] - 2 * error
    return np.where(np.greater_equal(logits.T, threshold, order="C").sum(axis=0) == 1, best, -1)
