from itertools import pairwise

import numpy as np
import pytest

from axsolve.network.activations import CURVES

PARAMETER = 0.3


@pytest.mark.parametrize("name", CURVES)
def test_a_curve_is_monotone_and_bent_one_way_between_its_bends(name):
    curve = CURVES[name]
    for low, high in pairwise((-6, *curve.bends, 6)):
        steps = np.diff(curve.value(np.linspace(low, high, 2000), PARAMETER))
        for changes in (steps, np.diff(steps)):
            assert changes.min() > -1e-14 or changes.max() < 1e-14
        assert curve.slope or np.ptp(steps) < 1e-14


@pytest.mark.parametrize("name", [name for name, curve in CURVES.items() if curve.slope])
def test_the_slope_is_the_derivative(name):
    value, slope, _ = CURVES[name]
    for x in np.linspace(-5, 5, 40):
        rise = value(x + 1e-6, PARAMETER) - value(x - 1e-6, PARAMETER)
        assert slope(x, PARAMETER) == pytest.approx(rise / 2e-6, abs=1e-8)


@pytest.mark.parametrize("name", CURVES)
def test_a_curve_is_torchs(name):
    torch = pytest.importorskip("torch")
    x, extra = np.linspace(-8, 8, 101), [PARAMETER] * (name in ("leaky_relu", "elu"))
    function = getattr(torch.nn.functional, name.removesuffix("_tanh"))
    expected = function(torch.tensor(x), *extra, **{"approximate": "tanh"} if name == "gelu_tanh" else {})
    np.testing.assert_allclose(CURVES[name].value(x, PARAMETER), expected, atol=1e-14)
