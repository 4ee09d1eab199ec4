"""Good multipliers for `bounds.dual_bound`, by a long-step dual simplex. No proof relies on this file.

The relaxation replaces each unit by ``max(least * z, most * z)`` plus a constant, so its multiplier ranges
from `least` to `most`. The basis pairs the units held at z = 0 with as many variables that lie between their
ends. There are seldom more than a few dozen, so its inverse is formed anew at each pivot.
"""

import numpy as np

from axsolve.compiled import kernel, leaf
from axsolve.exact import Floats, Ints
from axsolve.relu.circuit import Circuit, Region, gradient, move, preactivations

_MAX_BASIS = 96
_PENALTY = 2.0  # in gains: the price of a pre-activation on the side of 0 that the region excludes
_CLOSE = 0.05  # a negative bound within this share of the optimum is good enough
_TINY = 1e-9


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
def _passed(candidates: Ints, count: int, times: Floats, drops: Floats, slope: float) -> int:
    """Put first the earliest candidates whose drops leave some slope, and count them. The next ends it."""
    start, stop = 0, count
    while start < stop:
        middle = (start + stop) // 2
        chosen, split, total = candidates[middle], start, 0.0
        candidates[middle] = candidates[stop - 1]
        for at in range(start, stop - 1):
            i = candidates[at]
            if times[i] < times[chosen] or (times[i] == times[chosen] and i < chosen):
                candidates[at], candidates[split] = candidates[split], i
                split, total = split + 1, total + drops[i]
        candidates[stop - 1] = candidates[split]
        candidates[split] = chosen
        if total >= slope:
            stop = split
        elif total + drops[chosen] >= slope:
            return split
        else:
            start, slope = split + 1, slope - total - drops[chosen]
    return start


@kernel
def ascend(
    circuit: Circuit, gains: Floats, offset: float, region: Region, max_pivots: int
) -> tuple[Floats, int]:
    """Improve the region's multipliers. Returns a point near the relaxation's optimum, and the pivots."""
    least, most, constant = _relax(gains, region)
    low, high, multipliers = region.low, region.high, region.multipliers
    slopes, n, width = gradient(circuit, multipliers), len(low), gains.shape[1]
    point = np.empty(n)
    for i in range(n):
        point[i] = low[i] if slopes[i] > 0 else high[i]
    z, direction = preactivations(circuit, point), np.zeros(gains.shape)
    units, variables, size = np.empty(_MAX_BASIS + 1, np.int64), np.empty(_MAX_BASIS + 1, np.int64), 0
    inverse, pull = np.empty((_MAX_BASIS, _MAX_BASIS)), np.empty(_MAX_BASIS)
    candidates, times, drops = np.empty(n, np.int64), np.empty(n), np.empty(n)
    flat_z, flat_direction, flat = z.reshape(-1), direction.reshape(-1), multipliers.reshape(-1)
    flat_least, flat_most, flat_gains = least.reshape(-1), most.reshape(-1), gains.reshape(-1)
    pivots = 0
    while pivots < max_pivots and size < _MAX_BASIS:
        pivots += 1
        # Bring the basic units to 0, and find the basic variable that is furthest out of its interval.
        for t in range(size):
            for f in range(size):
                inverse[t, f] = _entry(circuit, units[t] // width, units[t] % width, variables[f])
        if not _invert(inverse, size, units):
            break
        for f in range(size):
            pull[f] = 0.0
            for t in range(size):
                pull[f] -= inverse[f, t] * flat_z[units[t]]
        leaving, furthest = -1, _TINY
        for f in range(size):
            i = variables[f]
            move(circuit, i, pull[f], z)
            point[i] += pull[f]
            outside = max(point[i] - high[i], low[i] - point[i]) / (high[i] - low[i])
            if outside > furthest:
                leaving, furthest = f, outside
        for t in range(size):
            flat_z[units[t]] = 0.0
        # The dual value, its distance from the relaxation at this point, and the unit most to blame.
        value, distance, entering, blame = offset + constant, 0.0, -1, 0.0
        for j in range(len(flat)):
            value += flat[j] * flat_z[j]
            room = flat_most[j] - flat[j] if flat_z[j] > 0 else flat[j] - flat_least[j]
            distance += room * abs(flat_z[j])
            share = min(room, abs(flat_gains[j])) * abs(flat_z[j])
            if share > blame:
                entering, blame = j, share
        if value > 16 * circuit.error or (leaving < 0 and distance <= max(-_CLOSE * value, circuit.error)):
            break
        # A direction for the multipliers that keeps the other basic variables' slopes at 0.
        direction.fill(0.0)
        if leaving >= 0:
            i = variables[leaving]
            end, sign = (high[i], 1.0) if point[i] > high[i] else (low[i], -1.0)
            slope = abs(point[i] - end)
            move(circuit, i, end - point[i], z)
            point[i] = end
            for t in range(size):
                flat_direction[units[t]] = -sign * inverse[leaving, t]
            size -= 1
            variables[leaving] = variables[size]
        elif entering >= 0:
            slope, sign = abs(flat_z[entering]), 1.0 if flat_z[entering] > 0 else -1.0
            for f in range(size):
                entry = sign * _entry(circuit, entering // width, entering % width, variables[f])
                for t in range(size):
                    flat_direction[units[t]] -= entry * inverse[f, t]
            units[size], flat_direction[entering] = entering, sign
        else:
            break
        # Follow it until a multiplier reaches its end, or enough variables have changed ends.
        blocking, length = 0, np.inf
        for t in range(size + 1):
            j = units[t]
            if flat_direction[j] != 0:
                limit = (
                    (flat_most[j] if flat_direction[j] > 0 else flat_least[j]) - flat[j]
                ) / flat_direction[j]
                if limit < length:
                    blocking, length = t, limit
        rates, count = gradient(circuit, direction), 0
        for f in range(size):
            rates[variables[f]] = 0.0
        for i in range(n):
            drop = rates[i] * (point[i] - (low[i] if rates[i] > 0 else high[i]))
            time = -slopes[i] / rates[i]
            if drop > _TINY * slope and time < length:
                candidates[count], times[i], drops[i] = i, time, drop
                count += 1
        passed = _passed(candidates, count, times, drops, slope)
        for at in range(passed):
            i = candidates[at]
            end = low[i] if rates[i] > 0 else high[i]
            move(circuit, i, end - point[i], z)
            point[i] = end
        if passed < count:
            length = max(times[candidates[passed]], 0.0)
        for i in range(n):
            slopes[i] += length * rates[i]
        for t in range(size + 1):
            j = units[t]
            flat[j] = min(max(flat[j] + length * flat_direction[j], flat_least[j]), flat_most[j])
        if passed < count:
            variables[size] = candidates[passed]
            size += 1
        else:
            j = units[blocking]
            flat[j] = flat_most[j] if flat_direction[j] > 0 else flat_least[j]
            units[blocking] = units[size]
    for i in range(n):
        point[i] = high[i] if point[i] > high[i] else point[i] if point[i] > low[i] else low[i]
    return point, pivots
