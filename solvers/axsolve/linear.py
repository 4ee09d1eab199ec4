"""The explicit linear margin system, decided exactly."""

from collections.abc import Callable
from functools import cache
from math import inf
from typing import NamedTuple

import numpy as np

from axsolve.exact import EPSILON, FLOOR, Dyadic, Floats, Ints, Mask
from axsolve.losses import choose, rooms, sum_depth
from axsolve.system import Answer, Intervals, Reason, System, shrink


class ExactRival(NamedTuple):
    """One inequality without rounding."""

    coefficients: Dyadic
    loss: Dyadic
    slack: Dyadic


def rivals_of(prediction: int, n_classes: int) -> Ints:
    """The class of each inequality."""
    return np.delete(np.arange(n_classes), prediction)


class LinearSystem(System):
    """``margins[r] + coefficients[r] . (x - value) > required`` for every rival r.

    The floats are rounded images of exact numbers, which ``exact(r)`` returns as (coefficients, margin)
    when the floats cannot decide. `error` bounds, for every rival, the error of its margin plus the sum
    of each coefficient's error times its variable's span.
    """

    def __init__(
        self,
        coefficients: Floats,
        margins: Floats,
        intervals: Intervals,
        required: float,
        error: float,
        exact: Callable[[int], tuple[Dyadic, Dyadic]],
    ) -> None:
        self.coefficients, self.intervals, self.required = coefficients, intervals, required
        self.n_variables = coefficients.shape[1]
        value, one_end, other_end = intervals
        self.loss = np.multiply(coefficients, value - one_end, order="C")
        np.maximum(self.loss, coefficients * (value - other_end), out=self.loss)
        self.slack = margins - required
        magnitude = np.max(self.loss.sum(axis=1) + np.abs(margins)) + required + FLOOR
        #: Bounds the error of any slack less any of its losses, as `rooms` sums them.
        self.error = error + EPSILON * sum_depth(self.n_variables) * float(magnitude)

        @cache
        def exact_rival(rival: int) -> ExactRival:
            row, margin = exact(rival)
            at, one, other = map(Dyadic.of, intervals)
            return ExactRival(
                row, (row * (at - one)).maximum(row * (at - other)), margin - Dyadic.of(required)
            )

        self.exact = exact_rival

    @classmethod
    def of_logits(
        cls, weights: Floats, bias: Floats, intervals: Intervals, prediction: int, required: float = 0.0
    ) -> "LinearSystem":
        """The system that keeps `prediction` ahead in ``logits = x @ weights + bias``."""
        rivals = rivals_of(prediction, len(bias))
        logits = intervals.value @ weights + bias
        reach = np.abs(intervals.value) + intervals.spans() + FLOOR
        magnitude = reach @ (np.abs(weights).max(axis=1) + FLOOR) + np.abs(bias).max()

        def exact(rival: int) -> tuple[Dyadic, Dyadic]:
            row = Dyadic.of(weights[:, prediction]) - Dyadic.of(weights[:, rivals[rival]])
            offset = Dyadic.of(bias[prediction]) - Dyadic.of(bias[rivals[rival]])
            return row, (row * Dyadic.of(intervals.value)).sum() + offset

        return cls(
            weights[:, prediction] - weights.T[rivals],
            logits[prediction] - logits[rivals],
            intervals,
            required,
            2 * EPSILON * (len(weights) + 3) * float(magnitude),
            exact,
        )

    def exact_room(self, rival: int, fixed: Mask) -> Dyadic:
        """What is left of a rival's slack in the worst case."""
        exact = self.exact(rival)
        return exact.slack - exact.loss[~fixed].sum()

    def check(self, fixed: Mask, deadline: float = inf) -> Answer:
        room = rooms(self.loss, self.slack, fixed)
        rival = int(np.argmin(room))
        if abs(room[rival]) > self.error:
            sufficient, worst = room[rival] > 0, room[rival] + self.required
            slopes = self.coefficients[rival]
        else:
            close = {r: self.exact_room(r, fixed) for r in np.flatnonzero(~(room > self.error)).tolist()}
            rival = min(close, key=lambda r: close[r].fraction())
            sufficient, worst = close[rival].integers > 0, close[rival] + Dyadic.of(self.required)
            slopes = self.exact(rival).coefficients.integers
        if sufficient:
            return Answer(True, float(worst))
        return Answer(False, float(worst), self.intervals.lowest(slopes, fixed))

    def needed(self, fixed: Mask) -> Mask:
        """Exactly the members without which a sufficient set would not be."""
        members = np.flatnonzero(fixed)
        left = rooms(self.loss, self.slack, fixed)[:, None] - self.loss[:, members]
        exhausted = np.any(left < -self.error, axis=0)
        close = ~(left > self.error) & ~exhausted
        for rival in np.flatnonzero(close.any(axis=1)).tolist():
            loss = self.exact(rival).loss[members[close[rival]]]
            exhausted[close[rival]] |= ~(self.exact_room(rival, fixed) > loss)
        needed = np.zeros_like(fixed)
        needed[members[exhausted]] = True
        return needed

    def slopes(self, rival: int) -> Floats:
        return self.coefficients[rival]

    def explain(self, deadline: float = inf) -> Reason | None:
        return self.settle(choose(self.loss, self.slack, 2 * self.error))

    def settle(self, proposal: Mask) -> Reason | None:
        """An AXp within a proposed set, or among all variables if the proposal does not suffice."""
        for fixed in (proposal, np.ones_like(proposal)):
            if self.check(fixed).sufficient:
                return shrink(self, fixed, np.argsort(self.loss.sum(axis=0), kind="stable"))
        return None
