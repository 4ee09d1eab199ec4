"""Branch and bound for one rival: a proof that its margin stays positive, or a point where it does not.

Each round bounds a region, then uses the bound to narrow the region to where a counterexample could still be.
That tightens the relaxation, so most questions are settled with no branching at all.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import inf
from typing import Any, NamedTuple

import numpy as np

from axsolve.numerics.clock import now
from axsolve.numerics.compiled import kernel
from axsolve.numerics.exact import Floats
from axsolve.relu.bounds import dual_bound, tighten
from axsolve.relu.circuit import Circuit, Region, descend, output, preactivations
from axsolve.relu.simplex import ascend

_ROUND_PASSES = 12  # what a round costs besides its pivots, which are one pass each
_ROUND_WORK = 2e8  # caps the pivots of a round, and so the time between two looks at the clock
_CUSHION = 0.02  # of the gap: the margin of the points that narrowing drops, so that a proof can name one
_STALLED = 0.96  # branch once a round leaves more than this share of the gap


@dataclass
class Effort:
    """What a search may spend. It only ever cuts a search short, and never changes its course.

    Work is counted in multiplications, so that results without a deadline do not depend on the clock.
    """

    work: float
    deadline: float = inf
    known: dict[Any, Any] = field(default_factory=dict)  # results that later searches may `reuse`
    spent: float = 0.0
    saved: float = 0.0

    def left(self) -> bool:
        return self.spent < self.work and now() < self.deadline

    def reuse(self, work: float) -> None:
        """Count a known result against this search, which `check` may have to repeat, but not the whole."""
        self.spent, self.saved = self.spent + work, self.saved + work

    @contextmanager
    def part(self, most: float) -> Iterator["Effort"]:
        """At most this much of the work. The whole pays for it: in full, if it runs out."""
        part = Effort(min(most, self.work - self.spent), self.deadline, self.known)
        yield part
        self.spent += part.spent - part.saved if part.left() else part.spent


class Rival(NamedTuple):
    """One inequality: ``offset + sum(gains * relu(z)) > 0``."""

    gains: Floats  # sites x units
    offset: float


@kernel
def _loosest_unit(circuit: Circuit, gains: Floats, region: Region, z: Floats) -> tuple[int, int]:
    """The concave unit that its chord serves worst, at these pre-activations above all; or (-1, -1)."""
    best, most = (-1, -1), 0.0
    for site in range(len(z)):
        for k in range(z.shape[1]):
            lower, upper = region.lower[site, k], region.upper[site, k]
            if gains[site, k] < 0 and min(-lower, upper) > 2 * circuit.z_error[site]:
                slope = upper / (upper - lower)
                gap_here, widest_gap = slope * (z[site, k] - lower) - max(z[site, k], 0.0), -slope * lower
                score = -gains[site, k] * (max(gap_here, 0.0) + 0.3 * widest_gap)
                if score > most:
                    best, most = (site, k), score
    return best


def _halves(circuit: Circuit, rival: Rival, region: Region, point: Floats) -> list[Region]:
    """Two regions that cover this one, the point's own last; none if there is nothing to branch on."""
    z = preactivations(circuit, point)
    site, k = _loosest_unit(circuit, rival.gains, region, z)
    below, above = region, region.copy()
    if circuit.binary and (site < 0 or rival.offset + output(rival.gains, z) <= 0):
        over, under = point - region.low, region.high - point
        if (inside := np.minimum(over, under)).any():
            i = inside.argmax()
            below.high[i], above.low[i] = below.low[i], above.high[i]
            return [above, below] if over[i] < under[i] else [below, above]
    if site < 0:
        return []
    below.upper[site, k] = above.lower[site, k] = 0.0
    return [below, above] if z[site, k] > 0 else [above, below]


def branch_and_bound(
    circuit: Circuit, rival: Rival, root: Region, refutes: Callable[[Floats, float], bool], effort: Effort
) -> float | Floats | None:
    """A positive lower bound on the margin, a point that `refutes` given its margin, or None if undecided."""
    max_pivots = int(min(max(_ROUND_WORK / circuit.pass_work, 8), 400))
    least, complete, stack = inf, True, [(root.copy(), -inf)]
    while stack:
        if not effort.left():
            return None
        region, before = stack.pop()
        point, pivots = ascend(circuit, *rival, region, max_pivots)
        effort.spent += (pivots + _ROUND_PASSES) * circuit.pass_work
        bound, slopes, corner = dual_bound(circuit, *rival, region)
        if bound > 0:
            least = min(least, bound)
            continue
        stalled = not bound > (before if pivots == max_pivots else _STALLED * before)
        if stalled or before == -inf:
            lowered = point.copy()
            if refutes(lowered, rival.offset + descend(circuit, rival.gains, root.low, root.high, lowered)):
                return lowered
        cushion = circuit.error - _CUSHION * bound
        least = min(least, cushion)
        parts = _halves(circuit, rival, region, point) if stalled else [region]
        complete &= bool(parts)
        stack += [(part, bound) for part in parts if tighten(circuit, part, slopes, corner, cushion - bound)]
    return least if complete else None
