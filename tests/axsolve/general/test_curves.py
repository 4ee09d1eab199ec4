"""Every curve's range and line on a thousand random intervals."""

import numba
import numpy as np
import pytest

from axsolve.general.curves import relaxed, value_range
from axsolve.network.activations import CURVES


@numba.njit(_nrt=False)
def both(curve, a, sign, low, high, near):
    return value_range(curve, a, low, high), relaxed(curve, a, sign, low, high, near)


@pytest.mark.parametrize("name", CURVES)
def test_ranges_and_lines_hold(name):
    random = np.random.default_rng(0)
    for _ in range(1000):
        low, high = np.sort(random.normal() * 2 + random.normal(size=2) * 10 ** random.uniform(-3, 1.5))
        a, sign, x = random.normal(), random.choice([-1.0, 1.0]), np.linspace(low, high, 401)
        values, number = CURVES[name].value(x, a), list(CURVES).index(name)
        (least, most), (slope, intercept, _) = both(number, a, sign, low, high, random.choice(x))
        assert least - 1e-12 <= values.min() and values.max() <= most + 1e-12
        assert np.all(slope * x + intercept <= sign * values + 1e-12)
        assert most - least <= np.ptp(values) + 2 * (x[1] - x[0]) * max(2, abs(a))
