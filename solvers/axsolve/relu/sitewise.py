"""The search for one rival where the hidden layer does not propagate, so that no two sites share a variable.

The least margin is then the sum of each site's least part. Branching on all sites together would multiply
their trees; here they are minimised one at a time, the loosest first, until the sum decides.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from axsolve.numerics.compiled import kernel_array
from axsolve.numerics.exact import EPSILON, Floats
from axsolve.relu.bounds import dual_bound
from axsolve.relu.branching import Effort, Rival, branch_and_bound
from axsolve.relu.circuit import Circuit, Region, descend, output, preactivations, work_of_a_pass

_PRECISION = 1e-8  # the share of a site's first gap that may stay open


class _Least(NamedTuple):
    """A site's part of a margin: a lower bound, a point that comes close to it, and what they cost."""

    bound: float
    point: Floats
    work: float


def splits(circuit: Circuit) -> bool:
    """Whether there are several sites, each with a node to itself."""
    return len(circuit.link_sites) == len(circuit.z) == len(circuit.starts) - 1 > 1


def _alone(circuit: Circuit, gains: Floats, root: Region, node: int) -> tuple[Circuit, Region]:
    """The circuit and the region of one node and its site, given that site's gains."""
    own, site = slice(*circuit.starts[node : node + 2]), circuit.link_sites[node]
    sites, count = slice(site, site + 1), int(own.stop - own.start)
    part = circuit._replace(
        starts=kernel_array([0, count], np.uint32),
        slots=kernel_array(np.zeros(count), np.uint32),
        rows=circuit.rows[own],
        link_starts=kernel_array([0, 1], np.uint32),
        link_sites=kernel_array([0], np.uint32),
        link_weights=circuit.link_weights[node : node + 1],
        z=circuit.z[sites],
        z_error=circuit.z_error[sites],
        # The error of the gains themselves is charged once, to the whole sum.
        error=float(np.abs(gains).sum() * circuit.z_error[site] + EPSILON * circuit.error),
        pass_work=work_of_a_pass(count, 1, count, gains.size),
    )
    lower, upper, multipliers = (array[sites] for array in (root.lower, root.upper, root.multipliers))
    region = Region(root.low[own], root.high[own], lower, upper, multipliers, root.shares[:, sites])
    return part, region.copy()


def _minimise(circuit: Circuit, gains: Floats, region: Region, effort: Effort) -> _Least:
    """Ask for a point below the best one known, until it is proved that there is none."""
    before = effort.spent
    effort.spent += 20 * circuit.pass_work
    bound, _, point = dual_bound(circuit, gains, 0.0, region)
    value = descend(circuit, gains, region.low, region.high, point)
    allowance = _PRECISION * (value - bound) + 32 * circuit.error
    while bound < (floor := value - allowance):
        found = branch_and_bound(
            circuit, Rival(gains, -floor), region, lambda _, margin: margin < allowance / 2, effort
        )
        if found is None:
            break
        if isinstance(found, np.ndarray):
            point, value = found, output(gains, preactivations(circuit, found))
        else:
            bound = floor
    return _Least(bound, point, effort.spent - before)


def site_by_site(
    circuit: Circuit,
    rival: Rival,
    root: Region,
    point: Floats,
    refutes: Callable[[Floats, float], bool],
    effort: Effort,
) -> float | Floats | None:
    """Answers as `branch_and_bound` does, and lowers the point in place."""
    looseness = np.sum(np.abs(rival.gains) * np.minimum(-root.lower, root.upper).clip(0), axis=1)
    by_node = looseness[circuit.link_sites]
    nodes = np.argsort(-by_node, kind="stable")[: np.count_nonzero(by_node)].tolist()
    # A minimised site leaves the relaxation, and its bound joins the offset.
    gains, offset, rest = rival.gains.copy(), rival.offset, root._replace(multipliers=root.multipliers.copy())
    for done, node in enumerate(nodes, 1):
        own, site = slice(*circuit.starts[node : node + 2]), int(circuit.link_sites[node])
        site_gains = rival.gains[site : site + 1]
        key = node, site_gains.tobytes(), root.low[own].tobytes(), root.high[own].tobytes()
        if least := effort.known.get(key):
            effort.reuse(least.work)
        else:
            part, region = _alone(circuit, site_gains, root, node)
            least = _minimise(part, site_gains, region, effort)
        if not effort.left():
            return None
        effort.known[key], point[own], offset = least, least.point, offset + least.bound
        gains[site] = rest.multipliers[site] = 0.0
        if done == len(nodes) or (done >= 4 and done.bit_count() == 1):
            effort.spent += 3 * circuit.pass_work
            if (bound := dual_bound(circuit, gains, offset, rest)[0]) > 0:
                return bound
            if refutes(point, rival.offset + output(rival.gains, preactivations(circuit, point))):
                return point
    return None
