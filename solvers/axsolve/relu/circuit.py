"""One target's network as arrays, and the kernels that evaluate it.

A *site* is a node whose hidden units reach the target. A *point* says how far each variable has moved from
its value. Moving variable i by 1 adds ``weight * table[rows[i]]`` to the pre-activations z of every site that
its node is linked to. Less the required margin, a rival's margin is
``offset + sum(gains * relu(z))``; the problem holds where all of these are positive.
"""

from typing import NamedTuple

import numpy as np

from axsolve.numerics.compiled import kernel, leaf, reordering
from axsolve.numerics.exact import Floats, Ints, Mask

VISIT_WORK = 16  # what reaching a row of the table costs, in multiplications
_CALL_WORK = 10_000  # and calling a kernel
_SWEEPS = 6  # of `descend`


class Circuit(NamedTuple):
    """The hidden layer. Variables are sorted by node, and a node's links by site."""

    starts: Ints  # where each node's variables begin, and where the last end
    slots: Ints  # each variable's node
    rows: Ints  # each variable's row of the table
    table: Floats  # rows x units
    link_starts: Ints  # where each node's links begin, and where the last end
    link_sites: Ints
    link_weights: Floats
    z: Floats  # sites x units, at the input
    #: Per site, a bound on the rounding error of any sum that gives a pre-activation, at any point.
    z_error: Floats
    #: The same for a margin.
    error: float
    binary: bool  # a variable may only be at an end of its interval
    pass_work: float  # see `work_of_a_pass`


def work_of_a_pass(variables: int, links: int, linked_variables: int, units: int) -> float:
    """In multiplications. Kernels visit each variable and link; one in six, each link of each variable."""
    return (variables + 2 * links + linked_variables / 6) * (units + VISIT_WORK) + _CALL_WORK


class Region(NamedTuple):
    """The points within two ends whose pre-activations lie within two bounds, and a search's state."""

    low: Floats  # per variable
    high: Floats
    lower: Floats  # sites x units
    upper: Floats
    multipliers: Floats  # sites x units
    shares: Floats  # (upper, lower) x sites x units; see `bounds.tighten`

    def copy(self) -> "Region":
        return Region(*(part.copy() for part in self))


@reordering
def dot_row(table: Floats, row: int, vector: Floats) -> float:
    total = 0.0
    for k in range(len(vector)):
        total += table[row, k] * vector[k]
    return total


@leaf
def add_row(target: Floats, at: int, scale: float, source: Floats, row: int) -> None:
    for k in range(target.shape[1]):
        target[at, k] += scale * source[row, k]


@leaf
def move(circuit: Circuit, variable: int, step: float, z: Floats) -> None:
    """Update the pre-activations for a step of one variable."""
    node = circuit.slots[variable]
    for link in range(circuit.link_starts[node], circuit.link_starts[node + 1]):
        scale = step * circuit.link_weights[link]
        add_row(z, circuit.link_sites[link], scale, circuit.table, circuit.rows[variable])


@kernel
def preactivations(circuit: Circuit, point: Floats) -> Floats:
    z, total = circuit.z.copy(), np.empty((1, circuit.z.shape[1]))
    for node in range(len(circuit.starts) - 1):
        total.fill(0.0)
        for i in range(circuit.starts[node], circuit.starts[node + 1]):
            if point[i] != 0:
                add_row(total, 0, point[i], circuit.table, circuit.rows[i])
        for link in range(circuit.link_starts[node], circuit.link_starts[node + 1]):
            add_row(z, circuit.link_sites[link], circuit.link_weights[link], total, 0)
    return z


@kernel
def gradient(circuit: Circuit, multipliers: Floats) -> Floats:
    """The slope of ``sum(multipliers * z)`` along each variable."""
    slopes, total = np.zeros(len(circuit.rows)), np.empty((1, circuit.z.shape[1]))
    vector = total[0]
    for node in range(len(circuit.starts) - 1):
        total.fill(0.0)
        for link in range(circuit.link_starts[node], circuit.link_starts[node + 1]):
            add_row(total, 0, circuit.link_weights[link], multipliers, circuit.link_sites[link])
        reached = False
        for k in range(len(vector)):
            reached |= vector[k] != 0
        if reached:
            for i in range(circuit.starts[node], circuit.starts[node + 1]):
                slopes[i] = dot_row(circuit.table, circuit.rows[i], vector)
    return slopes


@reordering
def output(gains: Floats, z: Floats) -> float:
    """``sum(gains * relu(z))``."""
    total = 0.0
    for site in range(len(z)):
        for k in range(z.shape[1]):
            total += gains[site, k] * (z[site, k] if z[site, k] > 0 else 0.0)
    return total


@reordering
def _change(circuit: Circuit, gains: Floats, z: Floats, variable: int, step: float) -> float:
    """What a step of one variable adds to the margin."""
    node, row, total = circuit.slots[variable], circuit.rows[variable], 0.0
    for link in range(circuit.link_starts[node], circuit.link_starts[node + 1]):
        site, scale = circuit.link_sites[link], step * circuit.link_weights[link]
        for k in range(z.shape[1]):
            before = z[site, k]
            after = before + scale * circuit.table[row, k]
            total += gains[site, k] * ((after if after > 0 else 0.0) - (before if before > 0 else 0.0))
    return total


@kernel
def descend(circuit: Circuit, gains: Floats, low: Floats, high: Floats, point: Floats) -> float:
    """Lower ``output`` by sending single variables to an end, and return it. Binary points become corners."""
    if circuit.binary:
        for i in range(len(point)):
            point[i] = low[i] if point[i] - low[i] < high[i] - point[i] else high[i]
    z, active = preactivations(circuit, point), np.empty(gains.shape)
    for _ in range(_SWEEPS):
        for site in range(len(z)):
            for k in range(z.shape[1]):
                active[site, k] = gains[site, k] if z[site, k] > 0 else 0.0
        slopes, moved = gradient(circuit, active), False
        for i in range(len(point)):
            end = low[i] if slopes[i] > 0 else high[i]
            if slopes[i] != 0 and end != point[i] and _change(circuit, gains, z, i, end - point[i]) < 0:
                move(circuit, i, end - point[i], z)
                point[i], moved = end, True
        if not moved:
            break
    return output(gains, preactivations(circuit, point))  # afresh, so that `error` bounds its rounding


@kernel
def single_moves(
    circuit: Circuit, gains: Floats, low: Floats, high: Floats, point: Floats, chosen: Mask
) -> tuple[float, Floats]:
    """``output`` at a point, and the most that each chosen variable takes from it by going to an end."""
    z, loss = preactivations(circuit, point), np.zeros(len(point))
    for i in range(len(point)):
        for end in (low[i], high[i]):
            if chosen[i] and end != point[i]:
                loss[i] = max(loss[i], -_change(circuit, gains, z, i, end - point[i]))
    return output(gains, z), loss
