"""Linear inequalities with every variable listed, decided exactly. `check` is the bound of a linear model.

A rival's *room* is its *slack* at the input, less the *loss* of each free variable; see `search.losses`.
"""

from collections.abc import Callable
from functools import cache
from math import inf
from typing import NamedTuple

import numpy as np

from axsolve.network.inputs import Intervals
from axsolve.numerics.exact import EPSILON, FLOOR, Dyadic, Floats, Mask
from axsolve.problem import Answer, Found, Problem
from axsolve.search.deletion import settle
from axsolve.search.losses import choose, rooms, sum_depth


class ExactRival(NamedTuple):
    """One inequality without rounding."""

    coefficients: Dyadic
    loss: Dyadic
    slack: Dyadic


class Inequalities(Problem):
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
            loss = (row * (at - one)).maximum(row * (at - other))
            return ExactRival(row, loss, margin - Dyadic.of(required))

        self.exact = exact_rival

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

    def explain(self, deadline: float = inf) -> Found:
        return settle(self, choose(self.loss, self.slack, 2 * self.error), self.loss.sum(axis=0))


def covering(
    gains: Floats, needs: Floats, error: float, exact: Callable[[int], tuple[Dyadic, Dyadic]]
) -> Inequalities:
    """The problem in which a set suffices iff its gains exceed every need. ``exact(row)`` gives both."""

    def exact_row(row: int) -> tuple[Dyadic, Dyadic]:
        gain, need = exact(row)
        return gain, gain.sum() - need

    totals, count = gains.sum(axis=1), gains.shape[1]
    error = 2 * error + EPSILON * (count + 2) * float(np.max(totals + np.abs(needs)) + FLOOR)
    return Inequalities(gains, totals - needs, Intervals.gates(count), 0.0, error, exact_row)
