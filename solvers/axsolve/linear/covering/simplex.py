"""The linear relaxation of a covering problem with few rows, by the long-step dual simplex method.

    minimise costs . x   subject to   rows @ x >= need,   0 <= x <= 1

Nothing relies on its accuracy: any multipliers give a valid bound, and every set is checked.
"""

import numpy as np

from axsolve.numerics.compiled import kernel, leaf
from axsolve.numerics.exact import Floats, Ints
from axsolve.numerics.quickselect import count_passed

_TOLERANCE = 1e-11
_FAR = 1e9  # how far to follow a ray of multipliers when no x is feasible


@leaf
def _leaving(inverse: Floats, basis: Ints, residual: Floats, x: Floats, n: int) -> tuple[int, float]:
    """Set the basic values. The row that is furthest out of bounds, or -1, and its signed excess."""
    row, excess, steepest = -1, 0.0, 0.0
    for p in range(len(basis)):
        value, norm = 0.0, 0.0
        for r in range(len(basis)):
            value, norm = value + inverse[p, r] * residual[r], norm + inverse[p, r] ** 2
        x[basis[p]] = value
        beyond = value - 1 if value > 1 and basis[p] < n else min(value, 0.0)
        if abs(beyond) > _TOLERANCE and beyond**2 > steepest * norm:
            row, excess, steepest = p, beyond, beyond**2 / norm
    return row, excess


@leaf
def _pivot(inverse: Floats, table: Floats, row: int, entering: int, pivot: float) -> None:
    for r in range(len(inverse)):
        inverse[row, r] /= pivot
    for p in range(len(inverse)):
        factor = 0.0
        for r in range(len(inverse) * (p != row)):
            factor += inverse[p, r] * table[r, entering]
        for r in range(len(inverse)):
            inverse[p, r] -= factor * inverse[row, r]


@leaf
def _move(table: Floats, j: int, change: float, residual: Floats) -> None:
    for r in range(len(residual)):
        residual[r] -= change * table[r, j]


@kernel
def relax(rows: Floats, need: Floats, costs: Floats) -> tuple[Floats, Floats]:
    """An optimal x, and a multiplier for each row. If there is no x, the multipliers are huge."""
    m, n = rows.shape
    table, inverse = np.zeros((m, n + m)), np.zeros((m, m))  # the last m columns are surpluses
    scale, residual, basis = np.zeros(m), np.zeros(m), np.zeros(m, np.int64)
    for r in range(m):
        scale[r] = abs(need[r])
        for j in range(n):
            scale[r] = max(scale[r], rows[r, j])
        scale[r] = 1 / scale[r] if scale[r] > 1e-200 else 1.0
        for j in range(n):
            table[r, j] = rows[r, j] * scale[r]
        table[r, n + r], inverse[r, r], residual[r], basis[r] = -1.0, -1.0, need[r] * scale[r], n + r
    x, reduced, alpha = np.zeros(n + m), np.zeros(n + m), np.zeros(n + m)
    steps, drops, order = np.zeros(n + m), np.zeros(n + m), np.zeros(n + m, np.int64)
    side, largest = np.zeros(n + m), 1e-200  # side: 1 at the lower bound, -1 at the upper, 0 in the basis
    for j in range(n):
        reduced[j], side[j], largest = costs[j], 1.0, max(largest, costs[j])
    for _ in range(50 + 20 * m):
        row, excess = _leaving(inverse, basis, residual, x, n)
        if row < 0:
            break
        sign, count = 1.0 if excess > 0 else -1.0, 0
        for j in range(n + m):
            alpha[j] = 0.0
        for r in range(m):
            factor = sign * inverse[row, r]
            for j in range((n + m) * (factor != 0)):
                alpha[j] += factor * table[r, j]
        for j in range(n + m):
            if side[j] * alpha[j] > 1e-13:
                steps[j], drops[j] = abs(reduced[j] / alpha[j]), abs(alpha[j]) if j < n else np.inf
                order[count], count = j, count + 1
        stop = count_passed(order, count, steps, drops, abs(excess) - _TOLERANCE / 2, True)
        step = steps[order[stop]] if stop < count else _FAR * largest
        for j in range(n + m):
            reduced[j] -= step * alpha[j]
        if stop == count:
            side[basis[row]] = -sign
            break
        for at in range(stop):
            j = order[at]
            _move(table, j, side[j], residual)
            x[j], side[j] = (1 + side[j]) / 2, -side[j]
        entering, leaving = order[stop], basis[row]
        x[leaving], side[leaving] = (1 + sign) / 2, -sign
        _move(table, leaving, x[leaving], residual)
        _move(table, entering, -x[entering], residual)
        basis[row], side[entering] = entering, 0.0
        _pivot(inverse, table, row, entering, sign * alpha[entering])
    for r in range(m):
        scale[r] *= reduced[n + r] if side[n + r] and reduced[n + r] > 0 else 0.0
    return x[:n], scale
