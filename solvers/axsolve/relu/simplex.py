"""Good multipliers for `bounds.dual_bound`, by a long-step dual simplex. No proof relies on this file.

The relaxation replaces each unit by ``max(least * z, most * z)`` plus a constant, so its multiplier ranges
from `least` to `most`. The basis pairs the units held at z = 0 with as many variables that lie between their
ends. There are seldom more than a few dozen, so its inverse is formed anew at each pivot.
"""

from typing import NamedTuple

import numpy as np

from axsolve.numerics.compiled import kernel, leaf
from axsolve.numerics.exact import Floats, Ints
from axsolve.numerics.quickselect import count_passed
from axsolve.relu.circuit import Circuit, Region, gradient, move, preactivations

_MAX_BASIS = 96
_PENALTY = 2.0  # in gains: the price of a pre-activation on the side of 0 that the region excludes
_CLOSE = 0.05  # a negative bound within this share of the optimum is good enough
_CLEAR = 16  # and so is a positive one of this many rounding bounds
_TINY = 1e-9


class _Units(NamedTuple):
    """Flat views of arrays that are sites x units."""

    gains: Floats
    least: Floats
    most: Floats
    multipliers: Floats
    direction: Floats  # in which the multipliers move next
    z: Floats


class _Basis(NamedTuple):
    """Room for a basis of any allowed size."""

    units: Ints  # held at z = 0
    variables: Ints  # between their ends
    inverse: Floats  # of the slopes of those units along those variables
    steps: Floats


@kernel
def first_multipliers(gains: Floats, lower: Floats, upper: Floats) -> Floats:
    """A first guess: the chord of each concave unit, and for any other the piece that it is mostly on."""
    multipliers = np.empty(gains.shape)
    for site in range(len(gains)):
        for k in range(gains.shape[1]):
            gain, low, high = gains[site, k], lower[site, k], upper[site, k]
            chord = gain < 0 and low < 0 < high
            multipliers[site, k] = gain * (high / (high - low) if chord else 1.0 if low + high > 0 else 0.0)
    return multipliers


@kernel
def _relax(gains: Floats, region: Region) -> tuple[Floats, Floats, float]:
    """Each multiplier's range, into which it is moved, and the sum of the constants."""
    least, most, constant = np.empty(gains.shape), np.empty(gains.shape), 0.0
    for site in range(len(gains)):
        for k in range(gains.shape[1]):
            gain, lower, upper = gains[site, k], region.lower[site, k], region.upper[site, k]
            if lower >= 0:
                one, other = min(gain, 0.0) - _PENALTY * abs(gain), gain
            elif upper <= 0:
                one, other = 0.0, max(gain, 0.0) + _PENALTY * abs(gain)
            elif gain >= 0:
                one, other = 0.0, gain
            else:  # concave: the chord lies below it
                one = other = gain * upper / (upper - lower)
                constant -= one * lower
            least[site, k], most[site, k] = one, other
            region.multipliers[site, k] = min(max(region.multipliers[site, k], one), other)
    return least, most, constant


@leaf
def _entry(circuit: Circuit, site: int, k: int, variable: int) -> float:
    """The slope of one pre-activation along one variable."""
    node = circuit.slots[variable]
    for link in range(circuit.link_starts[node], circuit.link_starts[node + 1]):
        if circuit.link_sites[link] == site:
            return circuit.link_weights[link] * circuit.table[circuit.rows[variable], k]
    return 0.0


@leaf
def _invert(matrix: Floats, size: int, order: Ints) -> bool:
    """Gauss-Jordan in place, on the leading block. The entries of `order` follow the swaps of its rows."""
    for column in range(size):
        best = column
        for row in range(column, size):
            if abs(matrix[row, column]) > abs(matrix[best, column]):
                best = row
        pivot = matrix[best, column]
        if pivot == 0:
            return False
        order[column], order[best] = order[best], order[column]
        matrix[best, column] = 1.0
        for j in range(size):
            scaled = matrix[best, j] / pivot
            matrix[best, j] = matrix[column, j]
            matrix[column, j] = scaled
        for row in range(size):
            factor = matrix[row, column]
            if row != column and factor != 0:
                matrix[row, column] = 0.0
                for j in range(size):
                    matrix[row, j] -= factor * matrix[column, j]
    return True


@leaf
def _settle(circuit: Circuit, region: Region, basis: _Basis, size: int, point: Floats, z: Floats) -> int:
    """Bring the basic units to 0. Returns the basic variable furthest out of its interval, or -1."""
    width, leaving, furthest = z.shape[1], -1, _TINY
    for f in range(size):
        basis.steps[f] = 0.0
        for t in range(size):
            basis.steps[f] -= basis.inverse[f, t] * z[basis.units[t] // width, basis.units[t] % width]
    for f in range(size):
        i = basis.variables[f]
        move(circuit, i, basis.steps[f], z)
        point[i] += basis.steps[f]
        outside = max(point[i] - region.high[i], region.low[i] - point[i]) / (region.high[i] - region.low[i])
        if outside > furthest:
            leaving, furthest = f, outside
    for t in range(size):
        z[basis.units[t] // width, basis.units[t] % width] = 0.0
    return leaving


@leaf
def _price(units: _Units, value: float) -> tuple[float, float, int]:
    """The dual value, its distance from the relaxation at this point, and the unit most to blame, or -1."""
    distance, entering, most_blame = 0.0, -1, 0.0
    for j in range(len(units.z)):
        z, multiplier = units.z[j], units.multipliers[j]
        room = units.most[j] - multiplier if z > 0 else multiplier - units.least[j]
        value, distance = value + multiplier * z, distance + room * abs(z)
        blame = min(room, abs(units.gains[j])) * abs(z)
        if blame > most_blame:
            entering, most_blame = j, blame
    return value, distance, entering


@leaf
def _first_to_end(units: _Units, basis: _Basis, count: int) -> tuple[int, float, float]:
    """The basic unit whose multiplier first reaches an end along the direction; how soon; and that end."""
    first, length, first_end = 0, np.inf, 0.0
    for t in range(count):
        j = basis.units[t]
        end = units.most[j] if units.direction[j] > 0 else units.least[j]
        time = (end - units.multipliers[j]) / units.direction[j]
        if units.direction[j] != 0 and time < length:
            first, length, first_end = t, time, end
    return first, length, first_end


@kernel
def _long_step(
    circuit: Circuit,
    region: Region,
    point: Floats,
    z: Floats,
    slopes: Floats,
    rates: Floats,
    slope: float,
    length: float,
) -> tuple[int, float]:
    """Follow the direction while the dual rises, for at most `length`, as variables change ends on the way.

    Returns the variable that stops it, or -1, and how far it went.
    """
    n, count, stopping = len(point), 0, -1
    candidates, times, drops = np.empty(n, np.int64), np.empty(n), np.empty(n)
    for i in range(n):
        drops[i] = rates[i] * (point[i] - (region.low[i] if rates[i] > 0 else region.high[i]))
        times[i] = -slopes[i] / rates[i]
        if drops[i] > _TINY * slope and times[i] < length:
            candidates[count], count = i, count + 1
    passed = count_passed(candidates, count, times, drops, slope, False)
    for at in range(passed):
        i = candidates[at]
        end = region.low[i] if rates[i] > 0 else region.high[i]
        move(circuit, i, end - point[i], z)
        point[i] = end
    if passed < count:
        stopping = candidates[passed]
        length = max(times[stopping], 0.0)
    for i in range(n):
        slopes[i] += length * rates[i]
    return stopping, length


@kernel
def ascend(
    circuit: Circuit, gains: Floats, offset: float, region: Region, max_pivots: int
) -> tuple[Floats, int]:
    """Improve the region's multipliers. Returns a point near the relaxation's optimum, and the pivots."""
    least, most, constant = _relax(gains, region)
    low, high, width = region.low, region.high, gains.shape[1]
    slopes, point = gradient(circuit, region.multipliers), np.empty(len(low))
    for i in range(len(point)):
        point[i] = low[i] if slopes[i] > 0 else high[i]
    z, direction = preactivations(circuit, point), np.zeros(gains.shape)
    units = _Units(
        gains.ravel(), least.ravel(), most.ravel(), region.multipliers.ravel(), direction.ravel(), z.ravel()
    )
    held, between = np.empty(_MAX_BASIS + 1, np.int64), np.empty(_MAX_BASIS + 1, np.int64)
    inverse = np.empty((_MAX_BASIS, _MAX_BASIS))
    basis, size, pivots = _Basis(held, between, inverse, np.empty(_MAX_BASIS)), np.int64(0), 0
    while pivots < max_pivots and size < _MAX_BASIS:
        pivots += 1
        for t in range(size):
            for f in range(size):
                inverse[t, f] = _entry(circuit, held[t] // width, held[t] % width, between[f])
        if not _invert(inverse, size, held):
            break
        leaving = _settle(circuit, region, basis, size, point, z)
        value, distance, entering = _price(units, offset + constant)
        solved = leaving < 0 and (entering < 0 or distance <= max(-_CLOSE * value, circuit.error))
        if solved or value > _CLEAR * circuit.error:
            break

        # Drop a variable or add a unit. That frees a direction which keeps the basic variables' slopes at 0.
        direction.fill(0.0)
        if leaving >= 0:
            i = between[leaving]
            end, sign = (high[i], 1.0) if point[i] > high[i] else (low[i], -1.0)
            slope = abs(point[i] - end)
            move(circuit, i, end - point[i], z)
            point[i] = end
            for t in range(size):
                units.direction[held[t]] = -sign * inverse[leaving, t]
            size -= 1
            between[leaving] = between[size]
        else:
            slope, sign = abs(units.z[entering]), 1.0 if units.z[entering] > 0 else -1.0
            for f in range(size):
                entry = sign * _entry(circuit, entering // width, entering % width, between[f])
                for t in range(size):
                    units.direction[held[t]] -= entry * inverse[f, t]
            held[size], units.direction[entering] = entering, sign

        # Follow it, until a variable joins the basis or a unit leaves it.
        first, length, end = _first_to_end(units, basis, size + 1)
        rates = gradient(circuit, direction)
        for f in range(size):
            rates[between[f]] = 0.0
        stopping, length = _long_step(circuit, region, point, z, slopes, rates, slope, length)
        for t in range(size + 1):
            j = held[t]
            moved = units.multipliers[j] + length * units.direction[j]
            units.multipliers[j] = min(max(moved, units.least[j]), units.most[j])
        if stopping >= 0:
            between[size], size = stopping, size + 1
        else:
            units.multipliers[held[first]], held[first] = end, held[size]
    for i in range(len(point)):
        point[i] = high[i] if point[i] > high[i] else point[i] if point[i] > low[i] else low[i]
    return point, pivots
