"""Branch and bound for one rival: a proof that its margin stays positive, or a point where it does not."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf

import numpy as np

from axsolve.compiled import kernel, leaf
from axsolve.exact import Floats
from axsolve.relu.bounds import dual_bound, tighten
from axsolve.relu.circuit import Circuit, Region, descend, output, preactivations
from axsolve.relu.simplex import ascend, relax

ROUND_PASSES = 12  # what bounding, descending and tightening cost, counted in pivots
_ROUND_WORK = 2e8  # the pivots of one round, between two looks at the clock
_CUSHION = 0.02  # of the gap: points that tightening drops have at least this margin, so a proof can name one
_STALLED = 0.85  # branch once a round leaves more than this share of the gap


@dataclass
class Effort:
    """What a search may still spend. It only ever cuts a search short, and never changes its course."""

    work: float  # in multiplications
    deadline: float = inf
    spent: float = 0.0

    def left(self) -> bool:
        return self.spent < self.work and time.monotonic() < self.deadline

    @contextmanager
    def part(self, most: float) -> Iterator["Effort"]:
        """At most this much of the work. What it spends is taken from the whole."""
        part = Effort(min(most, self.work - self.spent), self.deadline)
        yield part
        self.spent += part.spent


def first_region(circuit: Circuit, gains: Floats, ends: tuple[Floats, ...]) -> Region:
    """The region within (low, high, lower, upper), with each unit taken as active if it mostly is."""
    low, high, lower, upper = ends
    region = Region(low, high, lower.copy(), upper.copy(), gains * (lower + upper > 0))
    relax(gains, region)
    return region


@kernel
def _loosest_unit(circuit: Circuit, gains: Floats, region: Region, z: Floats) -> tuple[int, int]:
    """The concave unit that its chord serves worst, at these pre-activations above all; or (-1, -1)."""
    best, most = (-1, -1), 0.0
    for site in range(len(z)):
        for k in range(z.shape[1]):
            lower, upper = region.lower[site, k], region.upper[site, k]
            if gains[site, k] < 0 and min(-lower, upper) > 2 * circuit.z_error[site]:
                slope = upper / (upper - lower)
                here = slope * (z[site, k] - lower) - max(z[site, k], 0.0)
                score = -gains[site, k] * (max(here, 0.0) - 0.3 * slope * lower)
                if score > most:
                    best, most = (site, k), score
    return best


def _halves(circuit: Circuit, gains: Floats, offset: float, region: Region, point: Floats) -> list[Region]:
    """Two regions that cover this one, the point's own last; none if there is nothing to branch on."""
    z = preactivations(circuit, point)
    site, k = _loosest_unit(circuit, gains, region, z)
    below, above = region, region.copy()
    if circuit.binary and (site < 0 or offset + output(gains, z) <= 0):
        inside = np.minimum(point - region.low, region.high - point)
        if inside.any():
            i = np.argmax(inside)
            nearer_low = inside[i] == point[i] - region.low[i]
            below = region._replace(high=region.high.copy())
            below.high[i], above.low[i] = region.low[i], region.high[i]
            return [above, below] if nearer_low else [below, above]
    if site < 0:
        return []
    below.upper[site, k] = above.lower[site, k] = 0.0
    return [below, above] if z[site, k] > 0 else [above, below]


def branch_and_bound(
    circuit: Circuit,
    gains: Floats,
    offset: float,
    root: Region,
    refutes: Callable[[Floats, float], bool],
    pass_work: float,
    effort: Effort,
) -> float | Floats | None:
    """A positive lower bound on the margin, a point that `refutes` given its margin, or None if undecided."""
    max_pivots = int(min(max(_ROUND_WORK / pass_work, 8), 400))
    least, complete, stack = inf, True, [(root, -inf)]
    while stack:
        if not effort.left():
            return None
        region, before = stack.pop()
        point, pivots = ascend(circuit, gains, offset, region, max_pivots)
        effort.spent += (pivots + ROUND_PASSES) * pass_work
        bound, slopes, corner = dual_bound(circuit, gains, offset, region)
        if bound > 0:
            least = min(least, bound)
            continue
        lowered = point.copy()
        if refutes(lowered, offset + descend(circuit, gains, root.low, root.high, lowered)):
            return lowered
        cushion = circuit.error - _CUSHION * bound
        least = min(least, cushion)
        if not all(tighten(circuit, region, slopes, corner, cushion - bound, share) for share in SHARES):
            continue
        if bound > (before if pivots == max_pivots else _STALLED * before):
            stack.append((region, bound))
        else:
            halves = _halves(circuit, gains, offset, region, point)
            stack += [(half, bound) for half in halves]
            complete &= bool(halves)
    return least if complete else None


SHARES = (0.5, 0.3)
