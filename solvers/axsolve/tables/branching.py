"""Deciding a question with tables: bound the sum, sweep it, and if that is not enough, split a variable."""

from collections.abc import Callable
from math import inf

import numpy as np

from axsolve.numerics.exact import Floats, Ints
from axsolve.tables.diagrams import DELETED, FREE, GONE, KEPT, NO_VARIABLE, OVER_BUDGET, leaves_at
from axsolve.tables.head import Head, Line
from axsolve.tables.rounded import rounding
from axsolve.tables.sums import Terms, averaged, swept, unfolded
from axsolve.tables.tables import Tables

MAX_VERTICES = 12_000_000  # of the terms of one question
_FEW = 11  # free variables whose cases are as quickly tried as bounded
_WIDTHS = (256, 8192, 200_000)  # of the sweeps, in turn
_ROUNDS = 30
_CALL_WORK = 3e4  # what Python spends on one box


class Search:
    """One question. Variables are numbered as in the tables.

    Afterwards `bound` is a lower bound on the lead, `witness` may have a point that refutes the question,
    and `sizes` has each variable's share of the tables.
    """

    def __init__(
        self, tables: Tables, head: Head, required: float, budget: int, may_go_on: Callable[[float], bool]
    ) -> None:
        self.tables, self.head, self.required, self.budget = tables, head, required, budget
        self._diagram = tables.diagram._replace(
            roots=np.append(tables.diagram.roots, tables.counters[budget]).astype(np.int32)
        )
        self._may_go_on, self.spent, self.bound = may_go_on, 0.0, inf
        self.witness: Ints | None = None

    def run(self, places: Ints, most: float) -> None:
        """Search while `may_go_on` with the work spent. A box of over `most` vertices is split at once."""
        rivals = np.flatnonzero(np.arange(self.head.network.output.width) != self.head.prediction)
        pending, self.sizes = [(places, dict.fromkeys(rivals.tolist(), -inf))], (places == FREE) * 1.0
        most = int(min(most, MAX_VERTICES))
        while pending and self.witness is None and (not self.spent or self._may_go_on(self.spent)):
            (places, bounds), first = pending.pop(), not self.spent
            self.spent += _CALL_WORK
            left = self.budget - int(np.count_nonzero(places == DELETED))
            if not left or np.count_nonzero(places == FREE) <= _FEW:
                self._try_all(places, left)
                continue
            terms, sizes = unfolded(self._diagram, places, most), (places == FREE) * 1.0
            self.spent += 2 * len(terms.origins)
            if len(terms.owners):
                bounds = self._bounded(terms, places, bounds)
                inner = terms.variables != NO_VARIABLE
                sizes += np.bincount(terms.variables[inner], np.diff(terms.starts)[inner], len(places))
            self.sizes = sizes if first else self.sizes
            for place in (KEPT, DELETED) if bounds else ():
                half = places.copy()
                half[self._split(terms, places)] = place
                pending.append((half, bounds))
        self.bound = min([self.bound, *(min(bounds.values()) for _, bounds in pending)])

    def _split(self, terms: Terms, places: Ints) -> int:
        """The free variable on which most terms depend."""
        uses = np.bincount(terms.variables[terms.variables != NO_VARIABLE], minlength=len(places))
        return int(np.argmax(uses + (places == FREE)))

    def _least_lead(self, points: Ints) -> float:
        """A lower bound at these points. Keeps the worst if it is a witness."""
        leaves = leaves_at(self.tables.diagram, np.ascontiguousarray(points, np.int8))
        lower, upper = np.delete(self.head.leads(self.tables.values, leaves), self.head.prediction, axis=2)
        self.spent += len(points) * len(self._diagram.roots) * (4 + self.tables.values.values.shape[1] / 8)
        if (worst := upper.min(axis=1)).min() <= self.required:
            self.witness = points[worst.argmin()]
        return float(lower.min())

    def _try_all(self, places: Ints, left: int) -> None:
        free = np.flatnonzero((places == FREE) & (left > 0))
        cases = np.arange(1 << len(free))[:, None] >> np.arange(len(free)) & 1
        cases = cases[len(free) - cases.sum(axis=1) <= left]
        points = np.tile(np.minimum(places, KEPT), (len(cases), 1))
        points[:, free] = cases
        self.bound = min(self.bound, self._least_lead(points))

    def _bounded(self, terms: Terms, places: Ints, bounds: dict[int, float]) -> dict[int, float]:
        """Better bounds for the rivals that splitting must settle. The others go into `bound`."""
        ranges, still = self.head.ranges(self.tables.values, terms), {}
        for rival, known in bounds.items():
            bound, settled = known, False
            if self.witness is None:
                bound, settled = self._minimised(
                    terms, places, self.head.line(self.tables.values, ranges, rival)
                )
            if settled or bound > self.required:
                self.bound = min(self.bound, bound)
            else:
                still[rival] = max(bound, known)
        return still

    def _values(self, terms: Terms, line: Line) -> tuple[Floats, float, float]:
        """The values at the leaves, the sum that they must exceed, and a bound on the sum of their sizes."""
        at = np.flatnonzero(np.repeat(terms.variables == NO_VARIABLE, np.diff(terms.starts)))
        leaves, values, offset = (
            terms.origins[at],
            np.zeros(len(terms.origins)),
            line.constant - self.required,
        )
        values[at] = self.tables.values.values[leaves] @ line.factors + offset * line.averaged * (
            leaves != GONE
        )
        values[at[leaves == OVER_BUDGET]] = inf
        self.spent += len(at) * (2 + len(line.factors) / 2)
        size = self.tables.values.top * np.abs(line.factors).sum() + abs(offset) + abs(self.required)
        return values, 0.0 if line.averaged else -offset, size * len(self._diagram.roots)

    def _minimised(self, terms: Terms, places: Ints, line: Line) -> tuple[float, bool]:
        """A lower bound on the lead, and whether it is as good as splitting could make it."""
        if not np.abs(line.factors).sum() + abs(line.constant) < 1e150:  # the head has overflowed
            return -inf, False
        (rest, goal, size), prices = self._values(terms, line), np.zeros(len(terms.owners))
        order = np.argsort(terms.variables, kind="stable")[: np.count_nonzero(terms.variables != NO_VARIABLE)]
        rounds = _ROUNDS * self._may_go_on(self.spent)
        start, rounds = averaged(terms, order, prices, rest, rounds, goal, size / len(self._diagram.roots))
        self.spent += len(rest) * (1 + rounds)
        error = rounding(4 * len(prices) + len(line.factors)) * (size + np.abs(prices).sum())
        error += np.abs(np.bincount(terms.variables[order], prices[order])).sum()  # they cancel only roughly
        least, complete = start, False
        for widest in _WIDTHS[: 2 + line.exact]:
            if least > goal + 2 * error or not self._may_go_on(self.spent):
                break
            point = np.minimum(places, KEPT)
            met, dropped, steps = swept(terms, order, rest, start, goal + 2 * error, widest, point)
            least, complete, self.spent = max(least, min(met, dropped)), dropped >= met, self.spent + steps
            if met < inf:
                self._least_lead(point[None])
                if complete or self.witness is not None or not line.exact:
                    break
        excess = least - error - goal
        if line.averaged and excess > 0:
            excess /= len(self._diagram.roots)
        return float(self.required + excess), complete and line.exact
