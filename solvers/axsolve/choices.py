"""A margin system whose variables are groups of another's, and the searches that any form allows."""

from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from axsolve.clock import NO_SEARCH
from axsolve.exact import FLOOR, Floats, Ints, Mask
from axsolve.system import Answer, Intervals, Reason, System, shortest_prefix, shrink

FIXED, FREE = -1, -2  # in place of a group: the variable is always fixed, or always free


class Found(NamedTuple):
    """The outcome of a search for a set of groups."""

    exists: bool | None  # None: undecided
    chosen: Mask | None = None
    minimal: bool | None = False
    lower_bound: float = 0.0  # on the cost of any such set
    finished: bool = True  # whether more time would change nothing


UNDECIDED = Found(None, finished=False)


def singly(fixed: Mask, free: Mask) -> Ints:
    """The groups in which every other variable stands alone."""
    return np.select([fixed, free], [FIXED, FREE], np.cumsum(~(fixed | free)) - 1)


def grow(system: System, free: Mask, order: Ints, deadline: float = inf) -> tuple[Mask, bool | None]:
    """The mirror of `shrink`: fix each free variable of a refuted set in turn, unless that would suffice.

    Returns those left free, a *contrastive explanation*, and True if they are proved minimal.
    """
    pending, minimal, run = order[free[order]], True, 1
    while len(pending):
        trial = free.copy()
        trial[pending[:run]] = False
        sufficient = system.check(~trial, deadline).sufficient
        if sufficient is False:
            free, pending, run = trial, pending[run:], min(2 * run, len(pending))
        elif run > 1:
            run //= 2
        else:
            pending, minimal = pending[1:], minimal and sufficient is True
    return free, minimal or None


class Choices(System):
    """Variable i of the `base` system is fixed when ``groups[i]`` is. A witness is the base system's.

    `slack` is each rival's margin at the input less the required one. It only guides the search.
    """

    def __init__(self, base: System, groups: Ints, slack: Floats) -> None:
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

    def explain(self, deadline: float = inf) -> Reason | None:
        found = self.cheapest_reason(np.ones(self.n_variables), deadline)
        return None if found.chosen is None else Reason(found.chosen, found.minimal)

    def cheapest_reason(self, costs: Floats, deadline: float = inf) -> Found:
        """A minimal sufficient set of low cost. Costs are positive."""
        order = np.argsort(-self.harm / costs, kind="stable")
        count, decided = shortest_prefix(self, order, NO_SEARCH)
        if count is None and not decided:
            count, decided = shortest_prefix(self, order, deadline)
        if count is None:
            return Found(False) if decided else UNDECIDED
        return self.reason_within(np.argsort(order) < count, costs, deadline)

    def reason_within(self, fixed: Mask, costs: Floats, deadline: float) -> Found:
        """A minimal subset of a sufficient set. The easy questions come first."""
        order = np.argsort(self.harm / costs, kind="stable")
        fixed, minimal = shrink(self, fixed, order, NO_SEARCH)
        if not minimal:
            fixed, minimal = shrink(self, fixed, order, deadline)
        return _bounded(fixed, minimal, costs)

    def cheapest_change(self, costs: Floats, deadline: float = inf) -> Found:
        """A minimal set of low cost whose freeing alone breaks an inequality. Costs are positive."""
        every = np.ones(self.n_variables, bool)
        sufficient = self.check(~every, deadline).sufficient
        if sufficient is not False:
            return Found(False) if sufficient else UNDECIDED
        return self.change_within(every, costs, deadline)

    def change_within(self, free: Mask, costs: Floats, deadline: float) -> Found:
        """A minimal subset of a set whose freeing breaks an inequality. Each rival's ranking gets a try."""
        orders = np.argsort(self.losses / costs, axis=1, kind="stable")
        tries = [(*grow(self, free, order, NO_SEARCH), order) for order in orders]
        free, minimal, order = min(tries, key=lambda tried: costs[tried[0]].sum())
        if not minimal:
            free, minimal = grow(self, free, order, deadline)
        return _bounded(free, minimal, costs)

    def screen(self, variable: int, deadline: float) -> Mask | bool:
        """A quick look at whether a variable is in some AXp.

        Gives a sufficient set that needs it, False if it is proved to be in none, and else True.
        """
        others = np.argsort(-self.harm, kind="stable")
        fixed = shrink(self, np.ones(self.n_variables, bool), others[others != variable], deadline).fixed
        without = fixed & (np.arange(len(fixed)) != variable)
        return fixed if self.check(without, deadline).sufficient is False else True


def _bounded(chosen: Mask, minimal: bool | None, costs: Floats) -> Found:
    """If a minimal set is not empty, the empty set will not do."""
    bound = float(costs.min()) if minimal and chosen.any() else 0.0
    return Found(True, chosen, minimal, bound, bool(minimal))
