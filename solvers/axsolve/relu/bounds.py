"""The only kernels that a proof rests on. Each result holds whatever the rounding.

For any multipliers m, ``gain * relu(z) = m * z + (gain * relu(z) - m * z)``. The first term is linear in the
variables, so it is least at a corner; the second is least at one of z's bounds or at 0. This is the
Lagrangian dual of the triangle relaxation (Wong and Kolter, ICML 2018).
"""

import numpy as np

from axsolve.compiled import kernel
from axsolve.exact import Floats
from axsolve.relu.circuit import Circuit, Region, add_row, gradient, preactivations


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


@kernel
def tighten(
    circuit: Circuit, region: Region, slopes: Floats, corner: Floats, gap: float, share: float
) -> bool:
    """Narrow the bounds to the points with ``slopes . (point - corner) <= gap``. False if none is left.

    Only those points can be counterexamples, and they lie near the corner. How far one pre-activation can
    go among them is a fractional knapsack, which any price per unit of gap bounds. The price tried spends
    a `share` of the present bound's distance from the corner on the gap.
    """
    z, lower, upper = preactivations(circuit, corner), region.lower, region.upper
    rise, fall = np.empty(z.shape), np.empty(z.shape)
    rise_price, fall_price = np.empty(z.shape), np.empty(z.shape)
    for site in range(len(z)):
        for k in range(z.shape[1]):
            rise[site, k] = share * abs(upper[site, k] - z[site, k])
            fall[site, k] = share * abs(z[site, k] - lower[site, k])
            rise_price[site, k], fall_price[site, k] = rise[site, k] / gap, fall[site, k] / gap
    for node in range(len(circuit.starts) - 1):
        for link in range(circuit.link_starts[node], circuit.link_starts[node + 1]):
            site, weight = circuit.link_sites[link], circuit.link_weights[link]
            for i in range(circuit.starts[node], circuit.starts[node + 1]):
                step = (region.high[i] if slopes[i] > 0 else region.low[i]) - corner[i]
                if step != 0:
                    row, scale, cost = circuit.rows[i], weight * step, slopes[i] * step
                    for k in range(z.shape[1]):
                        shift = scale * circuit.table[row, k]
                        up, down = shift - rise_price[site, k] * cost, -shift - fall_price[site, k] * cost
                        rise[site, k] += 0.0 if up < 0 else up  # in this order, a NaN is kept
                        fall[site, k] += 0.0 if down < 0 else down
    for site in range(len(z)):
        for k in range(z.shape[1]):
            highest = z[site, k] + rise[site, k] + circuit.z_error[site]
            if highest < upper[site, k]:
                upper[site, k] = highest
            lowest = z[site, k] - fall[site, k] - circuit.z_error[site]
            if lowest > lower[site, k]:
                lower[site, k] = lowest
            if lower[site, k] > upper[site, k]:
                return False
    return True
