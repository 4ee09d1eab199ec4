"""The cheapest change that makes one chosen rival the winner.

It must overtake every class at once, and a move that helps against one may hurt against another. If each
inequality may move the variables its own way, what is left is a covering problem, whose optimum is a proved
lower bound and often a real solution. Otherwise a floating-point MILP proposes one, which is checked exactly.
"""

from functools import reduce
from operator import add

import numpy as np
import scipy  # loads `optimize`, which is slow, on first use
from scipy import sparse

from axsolve.linear.covering.cheapest import cheapest
from axsolve.linear.inequalities import Inequalities, covering
from axsolve.numerics.clock import NO_SEARCH, now
from axsolve.numerics.exact import EPSILON, FLOOR, Dyadic, Floats
from axsolve.problem import IMPOSSIBLE, UNDECIDED, Found
from axsolve.search.groups import Change, GroupedProblem

_GRID = 2.0**-20  # multipliers lie on it, so that their sums are exact
_SHORTFALL_PRICE = 1e8
_CORE = 100  # open moves on each side of the threshold
_GROUPED_MOVES = 3000
_MILP_SPARE = 1e-5  # above the solver's tolerance


class _Leads:
    """The rival's lead over each other class: ``at_input + slopes @ (x - value)``."""

    def __init__(self, grouped: GroupedProblem[Inequalities], rival: int) -> None:
        self.grouped, self.base = grouped, (base := grouped.base)
        # Each lead from the margins; the rival's row is over the prediction.
        self.mix = np.eye(len(base.slack))
        self.mix[:, rival] = -1
        self.slopes, self.at_input = self.mix @ base.coefficients, self.mix @ (base.slack + base.required)
        self.moves = np.array(base.intervals[1:]) - base.intervals.value
        self.moves[:, grouped.groups < 0] = 0
        sizes = np.abs(base.coefficients) @ base.intervals.spans() + np.abs(base.slack) + 2 * base.required
        rounding = EPSILON * (base.n_variables + 2 * len(sizes) + 8) * (sizes.max() + FLOOR)
        self.error = 4 * (base.error + rounding)  # of any mix of leads whose multipliers sum to 1 at most

    def exact(self, multipliers: Floats) -> tuple[Dyadic, Dyadic]:
        """A mix of the leads without rounding: its slopes, and what it must gain."""
        base, required = self.base, Dyadic.of(self.base.required)
        terms = [(Dyadic.of(share), base.exact(r)) for r, share in enumerate(multipliers @ self.mix) if share]
        at_input = reduce(add, (share * (row.slack + required) for share, row in terms))
        slopes = reduce(add, (share * row.coefficients for share, row in terms))
        return slopes, Dyadic.of(multipliers.sum()) * required - at_input

    def wins(self, point: Floats) -> bool:
        value = self.base.intervals.value
        room = self.at_input + self.slopes @ (point - value) - self.base.required
        if abs(room.min()) > self.error:
            return bool(room.min() > 0)
        exact = map(self.exact, np.eye(len(room)))
        return all((slopes * (Dyadic.of(point) - Dyadic.of(value))).sum() > need for slopes, need in exact)

    def relaxed(self, multipliers: Floats, costs: Floats, deadline: float) -> Found:
        """The cheapest groups that could lift each of these mixes on its own, and a lower bound."""

        def exact(row: int) -> tuple[Dyadic, Dyadic]:
            slopes, need = self.exact(multipliers[row])
            value, one_end, other_end = map(Dyadic.of, self.base.intervals)
            gains = (slopes * (one_end - value)).maximum(slopes * (other_end - value))
            return self.grouped.exactly_summed(gains)[:-2], need

        gains = [
            self.grouped.summed((mix @ self.slopes * self.moves).max(axis=0))[:-2] for mix in multipliers
        ]
        needs = multipliers @ (self.base.required - self.at_input)
        return cheapest(covering(np.abs(gains), needs, self.error, exact), costs=costs, deadline=deadline)


class _Corners:
    """The problem in floats, with a 0 or 1 for each move of a variable to an end. It only gives hints."""

    def __init__(self, leads: _Leads, costs: Floats) -> None:
        self.grouped, self.costs = leads.grouped, costs
        self.end, self.moved = np.nonzero(leads.moves)
        effects = leads.slopes[:, self.moved] * leads.moves[self.end, self.moved]
        scale = np.abs(effects).max(initial=0) + FLOOR
        self.effects, self.needs = effects / scale, (leads.base.required - leads.at_input) / scale
        groups = self.grouped.groups[self.moved]
        self.shares = (costs / np.bincount(groups, minlength=len(costs)).clip(1))[groups] / costs.max()

    def multipliers(self, deadline: float) -> Floats | None:
        """The dual of the linear relaxation, in which a lead may fall short at a high price."""
        solved = scipy.optimize.linprog(
            np.append(self.shares, _SHORTFALL_PRICE),
            A_ub=-np.column_stack([self.effects, np.ones(len(self.needs))]),
            b_ub=-self.needs,
            bounds=[(0, 1)] * len(self.moved) + [(0, None)],
            options={"time_limit": max(deadline - now(), 0), "presolve": False},
        )
        return np.abs(solved.ineqlin.marginals) if solved.success and solved.ineqlin.marginals.any() else None

    def point(self, multipliers: Floats, deadline: float) -> Floats | None:
        """A MILP's answer. Only moves near the relaxation's threshold are open, or the best within groups."""
        reduced, intervals = self.shares - multipliers @ self.effects, self.grouped.base.intervals
        taken, shared = np.sum(reduced < 0), self.grouped.longest_sum() > 1
        first, last = (0, _GROUPED_MOVES) if shared else (max(taken - _CORE, 0), taken + _CORE)
        best = np.argsort(reduced, kind="stable")[:last]
        variables, slots = np.unique(self.moved[best], return_inverse=True)
        groups, owners = np.unique(self.grouped.groups[variables], return_inverse=True)
        # A variable makes one move at most, and only if its group is paid for.
        made = sparse.csr_array((np.ones(len(best)), (slots, np.arange(len(best)))))
        paid = sparse.csr_array((np.ones(len(owners)), (np.arange(len(owners)), owners)))
        effects = np.pad(self.effects[:, best], [(0, 0), (0, len(groups))])
        solved = scipy.optimize.milp(
            np.append(np.zeros(len(best)), self.costs[groups]),
            constraints=[
                scipy.optimize.LinearConstraint(effects, lb=self.needs + _MILP_SPARE),
                scipy.optimize.LinearConstraint(sparse.hstack([made, -paid]), ub=0),
            ],
            integrality=1,
            bounds=scipy.optimize.Bounds(np.arange(effects.shape[1]) < first, 1),
            options={"time_limit": max(deadline - now(), 0)},
        )
        if solved.x is None:
            return None
        point, chosen = intervals.value.copy(), best[solved.x[: len(best)] > 0.5]
        point[self.moved[chosen]] = np.array(intervals[1:])[self.end[chosen], self.moved[chosen]]
        return point


def targeted_change(
    grouped: GroupedProblem[Inequalities], rival: int, costs: Floats, deadline: float
) -> Change:
    """A cheap change after which the rival leads every class by more than the required margin."""
    leads, single = _Leads(grouped, rival), np.eye(len(grouped.slack))
    multipliers = np.vstack([single, np.delete(single + single[rival], rival, axis=0) / 2])
    corners = dual = None
    for effort in (NO_SEARCH, (now() + deadline) / 2):  # the second round has the relaxation's mix
        if not (relaxed := leads.relaxed(multipliers, costs, effort)):
            return IMPOSSIBLE, None
        free, bound = relaxed.fixed, relaxed.lower_bound
        for slopes in multipliers @ leads.slopes if costs[free].sum() <= bound or corners else ():
            if leads.wins(point := grouped.base.intervals.lowest(-slopes, grouped.spread(~free))):
                return grouped.change_to(point, costs, bound, deadline)
        if corners is None and leads.moves.any():
            corners = _Corners(leads, costs)
            if (dual := corners.multipliers(deadline)) is not None:
                multipliers = np.vstack([multipliers, np.floor(dual / dual.sum() / _GRID) * _GRID])
    proposal = None if corners is None or dual is None else corners.point(dual, deadline)
    if proposal is None or not leads.wins(proposal):
        return UNDECIDED._replace(lower_bound=bound), None
    return grouped.change_to(proposal, costs, bound, deadline)
