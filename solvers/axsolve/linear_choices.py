"""Groups of a linear system's variables: losses add up, so the searches are exact covering problems."""

from collections.abc import Callable
from math import inf

import numpy as np

from axsolve.cheapest import cheapest
from axsolve.choices import Choices, Found, grow
from axsolve.exact import EPSILON, FLOOR, Dyadic, Floats, Ints, Mask
from axsolve.linear import LinearSystem
from axsolve.system import NO_SEARCH, Intervals, System

_CLOSE = 1e-8  # wider than the ratio within which `cheapest` takes costs for equal


def choices_over(base: System, groups: Ints, slack: Floats) -> Choices:
    """The system over groups of variables, with the exact searches if it is linear."""
    return LinearChoices(base, groups) if isinstance(base, LinearSystem) else Choices(base, groups, slack)


def covering(
    gains: Floats, needs: Floats, error: float, exact: Callable[[int], tuple[Dyadic, Dyadic]]
) -> LinearSystem:
    """The system in which a set suffices iff its gains exceed every need. ``exact(row)`` gives both."""

    def exact_row(row: int) -> tuple[Dyadic, Dyadic]:
        gain, need = exact(row)
        return gain, gain.sum() - need

    totals, count = gains.sum(axis=1), gains.shape[1]
    error = 2 * error + EPSILON * (count + 2) * float(np.max(totals + np.abs(needs)) + FLOOR)
    return LinearSystem(gains, totals - needs, Intervals.gates(count), 0.0, error, exact_row)


class LinearChoices(LinearSystem, Choices):
    """Each group is a gate whose coefficient is its loss. A witness says which gates fall."""

    base: LinearSystem

    def __init__(self, base: LinearSystem, groups: Ints) -> None:
        Choices.__init__(self, base, groups, base.slack)
        sums = np.array([self.summed(row) for row in base.loss])
        magnitude = float(np.max(sums.sum(axis=1) + np.abs(base.slack))) + base.required
        error = base.error + EPSILON * (self.longest_sum() + 4) * magnitude

        def exact(rival: int) -> tuple[Dyadic, Dyadic]:
            loss = self.exactly_summed(base.exact(rival).loss)
            return loss[:-2], base.exact(rival).slack - loss[-2] + Dyadic.of(base.required)

        margins = base.slack - sums[:, -2] + base.required
        LinearSystem.__init__(self, sums[:, :-2], margins, self.intervals, base.required, error, exact)

    def longest_sum(self) -> int:
        """The most terms that `summed` adds into a figure that is used."""
        return int(self.summed(np.ones(len(self.groups)))[:-1].max())

    def exactly_summed(self, values: Dyadic) -> Dyadic:
        slots = self.n_variables + 2
        return values.sum_by(self.groups % slots, slots)

    def cheapest_reason(self, costs: Floats, deadline: float = inf) -> Found:
        found = cheapest(self, costs=costs, deadline=deadline)
        if found is None:
            return Found(False)
        return Found(True, found.fixed, True, found.lower_bound, found.lower_bound >= found.cost)

    def cheapest_change(self, costs: Floats, deadline: float = inf) -> Found:
        covers = (cheapest(self._breaking(r), costs=costs, deadline=deadline) for r in range(len(self.slack)))
        if not (found := [cover for cover in covers if cover is not None]):
            return Found(False)
        best, bound = min(found, key=lambda cover: cover.cost), min(cover.lower_bound for cover in found)
        # Minimal against its own rival, it may still hold a set that breaks another.
        free, _ = grow(self, best.fixed, np.argsort(-costs, kind="stable"))
        cost = float(costs[free].sum())
        return Found(True, free, True, min(bound, cost), bound >= cost)

    def _breaking(self, rival: int) -> LinearSystem:
        """A set suffices here iff freeing it exhausts the rival's slack."""

        def exact(_: int) -> tuple[Dyadic, Dyadic]:
            _, loss, slack = self.exact(rival)
            return loss, slack - Dyadic(1, min(loss.exponent, slack.exponent, -1074) - 1)  # a tie is enough

        return covering(self.loss[[rival]], self.slack[[rival]], self.error, exact)

    def screen(self, variable: int) -> Mask | bool:
        """Leave each rival the least room that a sufficient set can; the variable's loss must fill it."""
        keep, possible = np.arange(self.n_variables) == variable, False
        for rival in np.argsort(-self.loss[:, variable], kind="stable").tolist():
            loss = self.loss[rival]
            need = loss.sum() - self.slack[rival]
            doubt = 4 * self.error + _CLOSE * (loss.sum() + abs(need))
            if need < -doubt or self._harmless(rival, variable):
                continue
            tightest = cheapest(self, costs=loss, keep=keep, deadline=NO_SEARCH)
            assert tightest is not None
            if not self.check(tightest.fixed & ~keep).sufficient:
                return tightest.fixed
            possible |= tightest.lower_bound - need <= loss[variable] + doubt
        return bool(possible)

    def _harmless(self, rival: int, variable: int) -> bool:
        return self.loss[rival, variable] <= self.error and not self.exact(rival).loss.integers[variable]
