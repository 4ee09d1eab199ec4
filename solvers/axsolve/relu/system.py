"""The margin system with one ReLU layer."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

import numpy as np

from axsolve.exact import Floats, Mask
from axsolve.relu import deletion
from axsolve.relu.bounds import dual_bound, interval_bounds
from axsolve.relu.circuit import Circuit, descend, gradient, single_moves
from axsolve.relu.search import Effort, branch_and_bound, first_region
from axsolve.system import Answer, Intervals, Reason, System

_CALL_WORK = 10_000  # what calling a kernel costs


class Outcome(NamedTuple):
    """An answer, and for each rival the lowest point that was seen on the way."""

    answer: Answer
    points: list[Floats]
    rival: int  # the one whose point refutes, if any


def _effort(deadline: float) -> Effort:
    return Effort(deletion.CHECK_WORK if deadline == inf else inf, deadline)


class ReluSystem(System):
    """``offsets[r] + sum(gains[r] * relu(z)) > 0`` for every rival r; see `circuit`.

    The offsets have the `required` margin taken off. ``holds(values)`` decides one point without rounding,
    if it can.
    """

    def __init__(
        self,
        circuit: Circuit,
        gains: Floats,
        offsets: Floats,
        intervals: Intervals,
        required: float,
        holds: Callable[[Floats], bool | None],
    ) -> None:
        self.circuit, self.gains, self.offsets = circuit, gains, offsets.tolist()
        self.intervals, self.required, self.holds = intervals, required, holds
        self.n_variables = len(intervals.value)
        self._ends = np.minimum(*intervals[1:]), np.maximum(*intervals[1:])
        self.low, self.high = (end - intervals.value for end in self._ends)
        #: The work of one pass over the variables.
        self.pass_work = (self.n_variables + 2 * len(circuit.link_sites)) * (gains.shape[2] + 16) + _CALL_WORK

    def values(self, point: Floats) -> Floats:
        """The variables' values at a point. An end stays exactly an end."""
        between = np.clip(self.intervals.value + point, *self._ends)
        return np.select(
            [point == 0, point <= self.low, point >= self.high], [self.intervals.value, *self._ends], between
        )

    def _refutes(self, point: Floats, margin: float) -> bool:
        """Whether a point breaks an inequality, given one rival's margin there in floats."""
        error = self.circuit.error
        return margin < -error or (margin <= error and self.holds(self.values(point)) is False)

    def decide(self, fixed: Mask, effort: Effort) -> Outcome:
        """Linear bounds and a descent for every rival, then branching for as long as the effort lasts."""
        circuit, low, high = self.circuit, np.where(fixed, 0.0, self.low), np.where(fixed, 0.0, self.high)
        ends = low, high, *interval_bounds(circuit, low, high)
        regions = [first_region(circuit, gains, ends) for gains in self.gains]
        bounds, points, margins = [], [], {}
        for rival, (gains, offset) in enumerate(zip(self.gains, self.offsets, strict=True)):
            bound, _, point = dual_bound(circuit, gains, offset, regions[rival])
            if not bound > 0:
                margins[rival] = offset + descend(circuit, gains, low, high, point)
            bounds.append(bound)
            points.append(point)
        effort.spent += (3 + 2 * len(bounds) + 6 * len(margins)) * self.pass_work

        def outcome(sufficient: bool | None, rival: int = -1) -> Outcome:
            witness = self.values(points[rival]) if sufficient is False else None
            return Outcome(Answer(sufficient, min(bounds) + self.required, witness), points, rival)

        if margins and not np.any(low < high) and min(margins.values()) >= -circuit.error:
            holds = self.holds(self.intervals.value)  # a near tie at the only point there is
            bounds = [0.0] if holds else bounds
            return outcome(holds, min(margins))
        sufficient: bool | None = True
        for rival in sorted(margins, key=margins.__getitem__):
            if self._refutes(points[rival], margins[rival]):
                return outcome(False, rival)
            found = branch_and_bound(
                circuit,
                self.gains[rival],
                self.offsets[rival],
                regions[rival],
                self._refutes,
                self.pass_work,
                effort,
            )
            if isinstance(found, np.ndarray):
                points[rival] = found
                return outcome(False, rival)
            if found is None:
                sufficient = None
            else:
                bounds[rival] = found
        return outcome(sufficient)

    def check(self, fixed: Mask, deadline: float = inf) -> Answer:
        return self.decide(fixed, _effort(deadline)).answer

    def needed(self, fixed: Mask) -> Mask:
        return deletion.needed(self, fixed)

    def minimal(self, fixed: Mask, deadline: float = inf) -> bool | None:
        return deletion.minimal(self, fixed, _effort(deadline))

    def single_moves(self, rival: int, point: Floats, chosen: Mask) -> tuple[float, Floats]:
        """A rival's margin at a point, and what each chosen variable alone can take from it."""
        total, loss = single_moves(self.circuit, self.gains[rival], self.low, self.high, point, chosen)
        return self.offsets[rival] + total, loss

    def slopes(self, rival: int) -> Floats:
        return gradient(self.circuit, self.gains[rival] * (self.circuit.z > 0))

    def explain(self, deadline: float = inf) -> Reason | None:
        return deletion.explain(self, deadline)
