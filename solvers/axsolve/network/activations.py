"""The activation functions. A line here serves the forward pass, the bounds and the relaxations alike."""

from collections.abc import Callable
from math import pi, sqrt
from typing import Any, NamedTuple

import numpy as np
from scipy.special import erf

_ROOT = sqrt(0.5)
_CUBIC, _GAIN = 0.044715, sqrt(2 / pi)  # of GELU's approximation by tanh


class Curve(NamedTuple):
    """A continuous function of x and of a parameter a, in terms that NumPy and Numba both know.

    Between its `bends` it is monotone, and convex or concave. Its `slope` is None if it is straight there.
    """

    value: Callable[[Any, Any], Any]
    slope: Callable[[Any, Any], Any] | None
    bends: tuple[float, ...] = (0.0,)


def _logistic(x: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


def _tanh_gate(x: Any) -> Any:
    return _logistic(2 * _GAIN * (x + _CUBIC * x * x * x))


CURVES = {
    "relu": Curve(lambda x, a: np.maximum(x, 0.0), None),
    "leaky_relu": Curve(lambda x, a: np.maximum(x, 0.0) + a * np.minimum(x, 0.0), None),
    "elu": Curve(
        lambda x, a: np.maximum(x, 0.0) + a * np.expm1(np.minimum(x, 0.0)),
        lambda x, a: 1.0 if x > 0 else a * np.exp(x),
    ),
    "tanh": Curve(lambda x, a: np.tanh(x), lambda x, a: 1 - np.tanh(x) ** 2),
    "sigmoid": Curve(lambda x, a: _logistic(x), lambda x, a: _logistic(x) * _logistic(-x)),
    "silu": Curve(
        lambda x, a: x * _logistic(x),
        lambda x, a: _logistic(x) * (1 + x * _logistic(-x)),
        (-2.3993572805154675, -1.2784645427610738, 2.3993572805154675),
    ),
    "gelu": Curve(
        lambda x, a: 0.5 * x * (1 + erf(_ROOT * x)),
        lambda x, a: 0.5 * (1 + erf(_ROOT * x) + _GAIN * x * np.exp(-0.5 * x * x)),
        (-sqrt(2), -0.7517915246935645, sqrt(2)),
    ),
    "gelu_tanh": Curve(
        lambda x, a: x * _tanh_gate(x),
        lambda x, a: _tanh_gate(x) * (1 + 2 * _GAIN * x * (1 + 3 * _CUBIC * x * x) * _tanh_gate(-x)),
        (-1.4185040087908283, -0.7524614220710163, 1.4185040087908283),
    ),
}
#: What the curves call, for Numba to compile with them.
HELPERS = (_logistic, _tanh_gate)
