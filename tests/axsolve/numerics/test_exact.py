from fractions import Fraction

import numpy as np

from axsolve.numerics.exact import Dyadic


def test_dyadic_arithmetic_equals_fractions():
    random = np.random.default_rng(0)
    left, right = random.normal(size=(2, 50)) * 10.0 ** random.integers(-320, 50, (2, 50))
    result = (Dyadic.of(left) * Dyadic.of(right) - Dyadic.of(left)).maximum(Dyadic.of(0.0)).sum()
    expected = sum(max(Fraction(a) * Fraction(b) - Fraction(a), 0) for a, b in zip(left, right, strict=True))
    assert result.fraction() == expected
