"""Groups of a linear problem's variables: losses add up, so the searches are exact covering problems."""

from collections.abc import Callable
from functools import cached_property
from math import inf

import numpy as np

from axsolve.linear.covering.cheapest import cheapest
from axsolve.linear.inequalities import Inequalities, covering
from axsolve.linear.targeted_change import targeted_change
from axsolve.numerics.clock import NO_SEARCH
from axsolve.numerics.exact import EPSILON, Dyadic, Floats, Ints, Mask
from axsolve.problem import IMPOSSIBLE, Found
from axsolve.search.deletion import grow
from axsolve.search.groups import Change, GroupedProblem

_CLOSE = 1e-8  # wider than the ratio within which `cheapest` takes costs for equal


class LinearGroups(Inequalities, GroupedProblem[Inequalities]):
    """Each group is a gate whose coefficient is its loss. A witness says which gates fall."""

    def __init__(self, base: Inequalities, groups: Ints) -> None:
        GroupedProblem.__init__(self, base, groups, base.slack)
        sums = np.array([self.summed(row) for row in base.loss])
        magnitude = float(np.max(sums.sum(axis=1) + np.abs(base.slack))) + base.required
        error = base.error + EPSILON * (self.longest_sum() + 4) * magnitude

        def exact(rival: int) -> tuple[Dyadic, Dyadic]:
            loss = self.exactly_summed(base.exact(rival).loss)
            return loss[:-2], base.exact(rival).slack - loss[-2] + Dyadic.of(base.required)

        margins = base.slack - sums[:, -2] + base.required
        Inequalities.__init__(self, sums[:, :-2], margins, self.intervals, base.required, error, exact)

    def cheapest_reason(self, costs: Floats, deadline: float = inf, avoid: Mask | None = None) -> Found:
        return cheapest(self, costs=costs, avoid=avoid, deadline=deadline)

    def cheapest_change(self, costs: Floats, deadline: float = inf, avoid: Mask | None = None) -> Found:
        covers = (cheapest(each, costs=costs, avoid=avoid, deadline=deadline) for each in self._breakings)
        if not (found := [cover for cover in covers if cover]):
            return IMPOSSIBLE
        best = min((cover.fixed for cover in found), key=lambda free: costs[free].sum())
        # Minimal against its own rival, it may still hold a set that breaks another.
        fixed = grow(self, ~best, np.argsort(-costs, kind="stable")).fixed
        cost, bound = float(costs[~fixed].sum()), min(cover.lower_bound for cover in found)
        return Found(fixed, True, min(bound, cost), bound >= cost)

    def reason_within(self, fixed: Mask, costs: Floats, deadline: float) -> Found:
        return Found(self.cheapest_reason(costs, NO_SEARCH, ~fixed).fixed, True)

    def change_outside(self, fixed: Mask, costs: Floats, deadline: float) -> Found:
        return Found(self.cheapest_change(costs, NO_SEARCH, fixed).fixed, True)

    def change_towards(
        self, rival: int, costs: Floats, deadline: float, wins: Callable[[Floats], bool]
    ) -> Change:
        return targeted_change(self, rival, costs, deadline)

    @cached_property
    def _breakings(self) -> list[Inequalities]:
        return list(map(self._breaking, range(len(self.slack))))

    def _breaking(self, rival: int) -> Inequalities:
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
        assert found
        if need < -2 * self.error - _CLOSE * loss.sum():  # the rival cannot win at all
            return found.fixed, inf
        return found.fixed, found.lower_bound - need - 4 * self.error - _CLOSE * (loss.sum() + abs(need))

    def _harmless(self, rival: int, variable: int) -> bool:
        return self.loss[rival, variable] <= self.error and not self.exact(rival).loss.integers[variable]
