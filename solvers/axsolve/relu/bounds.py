"""The bounds that a `Decider`'s proof rests on. Each result holds whatever the rounding.

For any multipliers m, ``gain * relu(z) = m * z + (gain * relu(z) - m * z)``. The first term is linear in the
variables, so it is least at a corner; the second is least at one of z's bounds or at 0. This is the
Lagrangian dual of the triangle relaxation (Wong and Kolter, ICML 2018).
"""

import numpy as np

from axsolve.numerics.compiled import kernel, reordering
from axsolve.numerics.exact import Floats
from axsolve.relu.circuit import Circuit, Region, add_row, gradient, preactivations

FIRST_SHARE = 0.35  # see `tighten`


@kernel
def interval_bounds(circuit: Circuit, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The range of each pre-activation."""
    lower, upper = circuit.z.copy(), circuit.z.copy()
    ends = np.empty((2, lower.shape[1]))
    for node in range(len(circuit.starts) - 1):
        ends.fill(0.0)
        for i in range(circuit.starts[node], circuit.starts[node + 1]):
            row, down, up = circuit.rows[i], low[i], high[i]
            for k in range(ends.shape[1]):
                one, other = down * circuit.table[row, k], up * circuit.table[row, k]
                ends[0, k] += one if one < other else other
                ends[1, k] += other if one < other else one
        for link in range(circuit.link_starts[node], circuit.link_starts[node + 1]):
            site, weight = circuit.link_sites[link], circuit.link_weights[link]
            add_row(lower, site, weight, ends, 1 if weight < 0 else 0)
            add_row(upper, site, weight, ends, 0 if weight < 0 else 1)
    for site in range(len(lower)):
        for k in range(lower.shape[1]):
            lower[site, k] -= circuit.z_error[site]
            upper[site, k] += circuit.z_error[site]
    return lower, upper


@kernel
def dual_bound(
    circuit: Circuit, gains: Floats, offset: float, region: Region
) -> tuple[float, Floats, Floats]:
    """A lower bound on the margin in a region, with the slopes and the lowest corner of its linear part.

    At any point of the region the margin is at least ``bound + slopes . (point - corner)``.
    """
    bound, error = offset, circuit.error
    for site in range(len(gains)):
        for k in range(gains.shape[1]):
            gain, multiplier = gains[site, k], region.multipliers[site, k]
            lower, upper = region.lower[site, k], region.upper[site, k]
            least = min(
                gain * max(lower, 0.0) - multiplier * lower, gain * max(upper, 0.0) - multiplier * upper
            )
            if lower < 0 < upper:
                least = min(least, 0.0)
            bound += least + multiplier * circuit.z[site, k]
            error += abs(multiplier) * circuit.z_error[site]
    slopes, corner = gradient(circuit, region.multipliers), np.empty(len(circuit.rows))
    for i in range(len(corner)):
        corner[i] = region.low[i] if slopes[i] > 0 else region.high[i]
        bound += slopes[i] * corner[i]
    return bound - error, slopes, corner


@reordering
def _knapsack(
    circuit: Circuit,
    steps: Floats,
    slopes: Floats,
    side: float,
    prices: Floats,
    gained: Floats,
    spent: Floats,
) -> None:
    """Per unit, the profit and the cost of the steps that raise ``side * z`` by more than their price."""
    for node in range(len(circuit.starts) - 1):
        for link in range(circuit.link_starts[node], circuit.link_starts[node + 1]):
            site, weight = circuit.link_sites[link], side * circuit.link_weights[link]
            for i in range(circuit.starts[node], circuit.starts[node + 1]):
                if steps[i] != 0:
                    row, scale, cost = circuit.rows[i], weight * steps[i], slopes[i] * steps[i]
                    for k in range(prices.shape[1]):
                        profit = scale * circuit.table[row, k] - prices[site, k] * cost
                        gained[site, k] += 0.0 if profit <= 0 else profit  # in this order, a NaN is kept
                        spent[site, k] += 0.0 if profit <= 0 else cost


@kernel
def tighten(circuit: Circuit, region: Region, slopes: Floats, corner: Floats, gap: float) -> bool:
    """Narrow the bounds to the points with ``slopes . (point - corner) <= gap``. False if none is left.

    Only those points can be counterexamples, and they lie near the corner. How far one pre-activation can
    go among them is a fractional knapsack, which any price per unit of gap bounds. A price is kept as a
    share of the bound's distance from the corner, and is raised if the steps worth taking overspend the gap.
    """
    z, steps = preactivations(circuit, corner), np.empty(len(corner))
    for i in range(len(steps)):
        steps[i] = (region.high[i] if slopes[i] > 0 else region.low[i]) - corner[i]
        if circuit.binary and slopes[i] * steps[i] > gap:  # a whole step is too far, and there is no other
            region.low[i], region.high[i], steps[i] = corner[i], corner[i], 0.0
    for side, bounds, shares in (1.0, region.upper, region.shares[0]), (-1.0, region.lower, region.shares[1]):
        prices, reach, spent = np.empty(z.shape), np.empty(z.shape), np.zeros(z.shape)
        for site in range(len(z)):
            for k in range(z.shape[1]):
                reach[site, k] = shares[site, k] * abs(bounds[site, k] - z[site, k])
                prices[site, k] = reach[site, k] / gap
        _knapsack(circuit, steps, slopes, side, prices, reach, spent)
        for site in range(len(z)):
            for k in range(z.shape[1]):
                bound = z[site, k] + side * (reach[site, k] + circuit.z_error[site])
                if side * bound < side * bounds[site, k]:
                    bounds[site, k] = bound
                if region.lower[site, k] > region.upper[site, k]:
                    return False
                change = (2 * spent[site, k] + gap) / (spent[site, k] + 2 * gap)
                shares[site, k] = min(max(shares[site, k] * change, 0.02), 0.9)
    return True
