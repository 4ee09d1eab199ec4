"""A problem whose variables are groups of another's, and the cheap sets and changes that any form allows."""

from collections.abc import Callable
from functools import cached_property
from math import inf
from typing import Generic, TypeVar

import numpy as np

from axsolve.network.inputs import Intervals
from axsolve.numerics.clock import NO_SEARCH, now
from axsolve.numerics.exact import FLOOR, Dyadic, Floats, Ints, Mask
from axsolve.problem import IMPOSSIBLE, UNDECIDED, Answer, Found, Problem
from axsolve.search.deletion import grow, shortest_prefix, shrink

FIXED, FREE = -1, -2  # in place of a group: the variable is always fixed, or always free

Base = TypeVar("Base", bound=Problem)
Change = tuple[Found, Floats | None]  # and every base variable's new value


def singly(fixed: Mask, free: Mask) -> Ints:
    """The groups in which every other variable stands alone."""
    return np.select([fixed, free], [FIXED, FREE], np.cumsum(~(fixed | free)) - 1)


class GroupedProblem(Problem, Generic[Base]):
    """Variable i of the `base` problem is fixed when ``groups[i]`` is. A witness is the base problem's.

    `slack` is each rival's margin at the input less the required one. It only guides the search.
    """

    def __init__(self, base: Base, groups: Ints, slack: Floats) -> None:
        self.base, self.groups, self.slack = base, groups, slack
        self.n_variables = int(groups.max(initial=-1).clip(-1)) + 1
        self.intervals = Intervals.gates(self.n_variables)

    def spread(self, fixed: Mask) -> Mask:
        """The base variables that are fixed when these groups are."""
        return np.append(fixed, [False, True])[self.groups]

    def summed(self, values: Floats) -> Floats:
        """The sum in each group, then that of the FREE variables, then that of the FIXED ones."""
        slots = self.n_variables + 2
        return np.asarray(np.bincount(self.groups % slots, values, slots), float)

    def longest_sum(self) -> int:
        """The most terms that `summed` adds into a figure that is used."""
        return int(self.summed(np.ones(len(self.groups)))[:-1].max())

    def exactly_summed(self, values: Dyadic) -> Dyadic:
        slots = self.n_variables + 2
        return values.sum_by(self.groups % slots, slots)

    def check(self, fixed: Mask, deadline: float = inf) -> Answer:
        return self.base.check(self.spread(fixed), deadline)

    def needed(self, fixed: Mask) -> Mask:
        return self.summed(self.base.needed(self.spread(fixed)).astype(float))[:-2] > 0

    def slopes(self, rival: int) -> Floats:
        slopes, intervals = self.base.slopes(rival), self.base.intervals
        lowest = intervals.lowest(slopes, np.zeros(len(slopes), bool))
        return self.summed(slopes * (intervals.value - lowest))[:-2]

    @cached_property
    def losses(self) -> Floats:
        """Rivals x groups: what freeing a group takes from a margin, to first order."""
        return np.array([self.slopes(rival) for rival in range(len(self.slack))])

    @cached_property
    def harm(self) -> Floats:
        """Each group's losses in one figure. A rival counts by how easily it wins."""
        slack = np.maximum(self.slack, FLOOR)
        ease = np.maximum(self.losses.sum(axis=1) - slack, 0) + FLOOR
        return ((ease / ease.max()) ** 3 + 1e-9) / slack @ self.losses

    def explain(self, deadline: float = inf) -> Found:
        return self.cheapest_reason(np.ones(self.n_variables), deadline)

    def cheapest_reason(self, costs: Floats, deadline: float = inf) -> Found:
        """A minimal sufficient set of low cost. Costs are positive."""
        order = np.argsort(-self.harm / costs, kind="stable")
        count, decided = shortest_prefix(self, order, NO_SEARCH)
        if count is None and not decided:
            count, decided = shortest_prefix(self, order, deadline)
        if count is None:
            return IMPOSSIBLE if decided else UNDECIDED
        return self.reason_within(np.argsort(order) < count, costs, deadline)

    def reason_within(self, fixed: Mask, costs: Floats, deadline: float) -> Found:
        """A minimal subset of a sufficient set. The easy questions come first."""
        order = np.argsort(self.harm / costs, kind="stable")
        found = shrink(self, fixed, order, NO_SEARCH)
        found = found if found.minimal else shrink(self, found.fixed, order, deadline)
        return _bounded(found, costs, found.fixed.any())

    def cheapest_change(self, costs: Floats, deadline: float = inf) -> Found:
        """A minimal set of low cost whose freeing alone breaks an inequality. Costs are positive."""
        nothing = np.zeros(self.n_variables, bool)
        sufficient = self.check(nothing, deadline).sufficient
        if sufficient is not False:
            return IMPOSSIBLE if sufficient else UNDECIDED
        return self.change_outside(nothing, costs, deadline)

    def change_outside(self, fixed: Mask, costs: Floats, deadline: float) -> Found:
        """A minimal change that leaves a refuted set fixed. Each rival's ranking gets a try."""
        orders = np.argsort(self.losses / costs, axis=1, kind="stable")
        tries = [(grow(self, fixed, order, NO_SEARCH), order) for order in orders]
        found, order = min(tries, key=lambda tried: costs[~tried[0].fixed].sum())
        found = found if found.minimal else grow(self, found.fixed, order, deadline)
        return _bounded(found, costs, not found.fixed.all())

    def change_towards(
        self, rival: int, costs: Floats, deadline: float, wins: Callable[[Floats], bool]
    ) -> Change:
        """A cheap change after which the rival leads all, by trial: ``wins(point)`` runs the model."""
        order, slopes = np.argsort(-self.losses[rival] / costs, kind="stable"), self.base.slopes(rival)

        def moving(free: Mask) -> Floats:
            return self.base.intervals.lowest(slopes, self.spread(~free))

        ranks = np.argsort(order)
        for count in np.unique(np.geomspace(1, max(len(order), 1), 40).round()):
            if now() < deadline and wins(moving(free := ranks < count)):
                for group in order[: int(count)][::-1]:
                    if now() < deadline and wins(moving(free & (ranks != ranks[group]))):
                        free[group] = False
                return self.change_to(moving(free), costs, 0.0, deadline)
        return IMPOSSIBLE if self.check(ranks < 0, deadline).sufficient else UNDECIDED, None

    def change_to(self, point: Floats, costs: Floats, bound: float, deadline: float) -> Change:
        """The change that reaches a point, given a lower bound on the cost of any that would serve."""
        changed = self.summed((point != self.base.intervals.value) * 1.0)[:-2] > 0
        cost = float(costs[changed].sum())
        return Found(
            ~changed, bound >= cost or None, min(bound, cost), bound >= cost or now() < deadline
        ), point

    def screen(self, variable: int, deadline: float) -> Mask | bool:
        """A quick look at whether a variable is in some AXp.

        Gives a sufficient set that needs it, False if it is proved to be in none, and else True.
        """
        others = np.argsort(-self.harm, kind="stable")
        fixed = shrink(self, np.ones(self.n_variables, bool), others[others != variable], deadline).fixed
        without = fixed & (np.arange(len(fixed)) != variable)
        return fixed if self.check(without, deadline).sufficient is False else True


def over_groups(base: Problem, groups: Ints, slack: Floats) -> GroupedProblem:
    """The problem over groups of variables, with the best searches that its form has."""
    return base.exact_groups(groups) or GroupedProblem(base, groups, slack)


def _bounded(found: Found, costs: Floats, has_members: bool | np.bool_) -> Found:
    """If a minimal set is not empty, the empty set will not do."""
    bound = float(costs.min()) if found.minimal and has_members else 0.0
    return found._replace(lower_bound=bound, finished=bool(found.minimal))
