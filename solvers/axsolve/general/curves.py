"""Ranges and linear relaxations of the activation curves. Callers allow for rounding."""

import math
from typing import Any

import numpy as np
from numba.extending import overload, register_jitable
from scipy.special import erf

from axsolve.network.activations import CURVES, HELPERS
from axsolve.numerics.compiled import inner, small

_HALVINGS = 4
_STRAIGHT = np.array([curve.slope is None for curve in CURVES.values()])
_MOST_BENDS = max(len(curve.bends) for curve in CURVES.values())
_BENDS = np.array(
    [[*curve.bends, *[np.inf] * (_MOST_BENDS + 1 - len(curve.bends))] for curve in CURVES.values()]
)

overload(erf)(lambda x: lambda x: math.erf(x))
for _helper in HELPERS:
    register_jitable(_helper)


def _by_number(functions: list[Any], number: int = 0) -> Any:
    """One compiled function of (which, x, a) that chooses among these."""
    own = small(functions[0] or (lambda x, a: 0.0))
    if len(functions) == 1:
        return small(lambda which, x, a: own(x, a))
    rest = _by_number(functions[1:], number + 1)
    return small(lambda which, x, a: own(x, a) if which == number else rest(which, x, a))


_value = _by_number([curve.value for curve in CURVES.values()])
_slope = _by_number([curve.slope for curve in CURVES.values()])


@inner
def value_of(curve: int, x: float, a: float) -> float:
    return _value(curve, x, a)


@inner
def _slope_of(curve: int, x: float, a: float) -> float:
    return _slope(curve, x, a)


@small
def value_range(curve: int, a: float, low: float, high: float) -> tuple[float, float]:
    """The least and the greatest value between two ends."""
    one, other = value_of(curve, low, a), value_of(curve, high, a)
    least, most = min(one, other), max(one, other)
    for b in range(_MOST_BENDS):
        if low < _BENDS[curve, b] < high:
            value = value_of(curve, _BENDS[curve, b], a)
            least, most = min(least, value), max(most, value)
    return least, most


@small
def _dip(curve: int, a: float, sign: float, slope: float, low: float, high: float) -> float:
    """A lower bound on any minimum of ``sign * f(x) - slope * x`` inside one piece; else infinity."""
    falling = sign * _slope_of(curve, np.nextafter(low, high), a) - slope
    if falling >= 0 or sign * _slope_of(curve, np.nextafter(high, low), a) <= slope:
        return np.inf
    for _ in range(_HALVINGS):  # it falls and then rises, so it is convex, and lies above its tangents
        middle = 0.5 * (low + high)
        tilt = sign * _slope_of(curve, middle, a) - slope
        if tilt < 0:
            low, falling = middle, tilt
        else:
            high = middle
    return sign * value_of(curve, low, a) - slope * low + falling * (high - low)


@inner
def relaxed(
    curve: int, a: float, sign: float, low: float, high: float, near: float
) -> tuple[float, float, float]:
    """A line below ``sign * f`` between two ends, as slope and intercept, and how far below it gets.

    Where there is a choice of line, it is the one that is exact at `near`.
    """
    left, right = sign * value_of(curve, low, a), sign * value_of(curve, high, a)
    steepest = max(2.0, abs(a))
    slope = min(max((right - left) / (high - low), -steepest), steepest) if high > low else 0.0
    if _STRAIGHT[curve]:
        for b in range(_MOST_BENDS):
            bend = _BENDS[curve, b]
            kink = sign * value_of(curve, bend, a) if low < bend < high else np.inf
            if kink < left + slope * (min(bend, high) - low):
                slope = (right - kink) / (high - bend) if near > bend else (kink - left) / (bend - low)
                slope = min(max(slope, -steepest), steepest)
    least = min(left - slope * low, right - slope * high)
    most, start = max(left - slope * low, right - slope * high), low
    for b in range(_MOST_BENDS + 1):
        stop = min(_BENDS[curve, b], high)
        if start < stop:
            if not _STRAIGHT[curve]:
                middle = 0.5 * (start + stop)
                least = min(least, _dip(curve, a, sign, slope, start, stop))
                most = max(most, sign * value_of(curve, middle, a) - slope * middle)
            if stop < high:
                there = sign * value_of(curve, stop, a) - slope * stop
                least, most = min(least, there), max(most, there)
            start = stop
    return slope, least, most - least
