"""Whether a set suffices with one ReLU layer, within some effort: bounds first, then a search."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

import numpy as np

from axsolve.network.inputs import Intervals
from axsolve.numerics.exact import Floats, Mask
from axsolve.relu.bounds import FIRST_SHARE, dual_bound, interval_bounds
from axsolve.relu.branching import Effort, Rival, branch_and_bound
from axsolve.relu.circuit import Circuit, Region, descend, single_moves
from axsolve.relu.simplex import first_multipliers
from axsolve.relu.sitewise import site_by_site, splits

Holds = Callable[[Floats], bool | None]  # decides one point without rounding, if it can


class Outcome(NamedTuple):
    """A verdict, and per rival a lower bound on its margin and a point where the margin is low."""

    sufficient: bool | None
    bounds: list[float]
    points: list[Floats]
    winner: int = -1  # if not sufficient, the rival whose point shows it


class Decider:
    """Every rival's inequality, over one `Circuit`. Their offsets have the `required` margin taken off."""

    def __init__(
        self, circuit: Circuit, rivals: list[Rival], intervals: Intervals, required: float, holds: Holds
    ) -> None:
        self.circuit, self.rivals, self.intervals = circuit, rivals, intervals
        self.required, self.holds, self.n_variables = required, holds, len(intervals.value)
        self._ends = np.minimum(*intervals[1:]), np.maximum(*intervals[1:])
        self._low, self._high = (end - intervals.value for end in self._ends)
        self._shares = np.full((2, *circuit.z.shape), FIRST_SHARE)

    def _values(self, point: Floats) -> Floats:
        """The variables' values at a point. Rounding moves none off its value or off an end."""
        values = np.clip(self.intervals.value + point, *self._ends)
        for move, end in zip((self._low, self._high), self._ends, strict=True):
            np.copyto(values, end, where=point == move)
        return values

    def _refutes(self, point: Floats, margin: float) -> bool:
        """Whether a point breaks an inequality, given one rival's margin there in floats."""
        error = self.circuit.error
        return margin < -error or (margin <= error and self.holds(self._values(point)) is False)

    def decide(self, fixed: Mask, effort: Effort) -> Outcome:
        """Linear bounds, a descent for each rival they leave open, then a search while the effort lasts."""
        circuit, low, high = self.circuit, self._low * ~fixed, self._high * ~fixed
        lower, upper = interval_bounds(circuit, low, high)
        regions, bounds, points = [], [], []
        for rival in self.rivals:
            multipliers = first_multipliers(rival.gains, lower, upper)
            regions.append(Region(low, high, lower, upper, multipliers, self._shares))
            bound, _, corner = dual_bound(circuit, *rival, regions[-1])
            bounds.append(bound if bound > -inf else -inf)  # an overflow gives NaN, which proves nothing
            points.append(corner)
        effort.spent += (3 + 2 * len(bounds)) * circuit.pass_work

        margins = {}
        for r in sorted((r for r, bound in enumerate(bounds) if bound <= 0), key=bounds.__getitem__):
            margins[r] = self.rivals[r].offset + descend(circuit, self.rivals[r].gains, low, high, points[r])
            effort.spent += 6 * circuit.pass_work
            if self._refutes(points[r], margins[r]):
                return Outcome(False, bounds, points, r)
        if margins and not np.any(low < high) and self.holds(self.intervals.value):
            return Outcome(True, [0.0] * len(bounds), points)  # a near tie, at the only point there is

        sufficient: bool | None = True
        for r in sorted(margins, key=margins.__getitem__):
            if splits(circuit):
                found = site_by_site(circuit, self.rivals[r], regions[r], points[r], self._refutes, effort)
            else:
                found = branch_and_bound(circuit, self.rivals[r], regions[r], self._refutes, effort)
            if isinstance(found, np.ndarray):
                points[r] = found
                return Outcome(False, bounds, points, r)
            if found is None:
                sufficient = None
            else:
                bounds[r] = found
        return Outcome(sufficient, bounds, points)

    def single_moves(self, rival: int, point: Floats, chosen: Mask) -> tuple[float, Floats]:
        """A rival's margin at a point, and what each chosen variable alone can take from it."""
        gains, offset = self.rivals[rival]
        total, loss = single_moves(self.circuit, gains, self._low, self._high, point, chosen)
        return offset + total, loss
