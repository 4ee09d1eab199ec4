"""Groups of a linear system's variables: losses add up, so the searches are exact covering problems."""

from collections.abc import Callable
from functools import cached_property
from math import inf

import numpy as np

from axsolve.cheapest import cheapest
from axsolve.choices import Choices, Found, grow
from axsolve.clock import NO_SEARCH
from axsolve.exact import EPSILON, FLOOR, Dyadic, Floats, Ints, Mask
from axsolve.linear import LinearSystem
from axsolve.system import Intervals, System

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

    def cheapest_reason(self, costs: Floats, deadline: float = inf, avoid: Mask | None = None) -> Found:
        found = cheapest(self, costs=costs, avoid=avoid, deadline=deadline)
        if found is None:
            return Found(False)
        return Found(True, found.fixed, True, found.lower_bound, found.lower_bound >= found.cost)

    def cheapest_change(self, costs: Floats, deadline: float = inf, avoid: Mask | None = None) -> Found:
        covers = (cheapest(each, costs=costs, avoid=avoid, deadline=deadline) for each in self._breakings)
        if not (found := [cover for cover in covers if cover is not None]):
            return Found(False)
        best, bound = min(found, key=lambda cover: cover.cost), min(cover.lower_bound for cover in found)
        # Minimal against its own rival, it may still hold a set that breaks another.
        free, _ = grow(self, best.fixed, np.argsort(-costs, kind="stable"))
        cost = float(costs[free].sum())
        return Found(True, free, True, min(bound, cost), bound >= cost)

    def reason_within(self, fixed: Mask, costs: Floats, deadline: float) -> Found:
        return Found(True, self.cheapest_reason(costs, NO_SEARCH, ~fixed).chosen, True)

    def change_within(self, free: Mask, costs: Floats, deadline: float) -> Found:
        return Found(True, self.cheapest_change(costs, NO_SEARCH, ~free).chosen, True)

    @cached_property
    def _breakings(self) -> list[LinearSystem]:
        return list(map(self._breaking, range(len(self.slack))))

    def _breaking(self, rival: int) -> LinearSystem:
        """A set suffices here iff freeing it exhausts the rival's slack."""

        def exact(row: int) -> tuple[Dyadic, Dyadic]:
            _, loss, slack = self.exact(rival)
            return loss, slack - Dyadic(1, min(loss.exponent, slack.exponent, -1074) - 1)  # a tie is enough

        return covering(self.loss[[rival]], self.slack[[rival]], self.error, exact)

    def screen(self, variable: int, deadline: float) -> Mask | bool:
        """Leave each rival the least room that a sufficient set can; the variable's loss must fill it."""
        keep, possible, losses = np.arange(self.n_variables) == variable, False, self.loss[:, variable]
        for rival in np.argsort(-losses, kind="stable").tolist():
            if losses[rival] < self._least_rooms[rival] or self._harmless(rival, variable):
                continue
            fixed, least_room = self._tightest(rival, keep, deadline)
            if not self.check(fixed & ~keep).sufficient:
                return fixed
            possible |= least_room <= losses[rival]
        return bool(possible)

    @cached_property
    def _least_rooms(self) -> list[float]:
        return [self._tightest(rival, None, NO_SEARCH)[1] for rival in range(len(self.slack))]

    def _tightest(self, rival: int, keep: Mask | None, deadline: float) -> tuple[Mask, float]:
        """A sufficient set that leaves a rival little room, and a bound below which none does."""
        loss = self.loss[rival]
        found, need = cheapest(self, costs=loss, keep=keep, deadline=deadline), loss.sum() - self.slack[rival]
        assert found is not None
        if need < -2 * self.error - _CLOSE * loss.sum():  # the rival cannot win at all
            return found.fixed, inf
        return found.fixed, found.lower_bound - need - 4 * self.error - _CLOSE * (loss.sum() + abs(need))

    def _harmless(self, rival: int, variable: int) -> bool:
        return self.loss[rival, variable] <= self.error and not self.exact(rival).loss.integers[variable]
