"""One target's problem, for any network."""

from collections.abc import Callable
from functools import cached_property
from math import inf

import numpy as np

from axsolve.general.decider import Deciding
from axsolve.general.explaining import CHECK_WORK, GRACE, Explainer, Witnesses
from axsolve.numerics.clock import NO_SEARCH, now
from axsolve.numerics.exact import Floats, Ints, Mask
from axsolve.problem import Answer, Found, Problem, rivals_of
from axsolve.search.groups import FREE, Change, GroupedProblem


def _work(deadline: float) -> float:
    return CHECK_WORK if deadline == inf else inf


class GeneralProblem(Problem):
    """With no deadline, a question that takes more than CHECK_WORK is left undecided. So is a near tie."""

    def __init__(self, decider: Deciding, logits: Floats) -> None:
        self.decider, self.logits, self.prediction = decider, logits, decider.prediction
        self.intervals, self.n_variables = decider.intervals, len(decider.intervals.value)
        self._witnesses = Witnesses(self.n_variables)

    def _check(self, fixed: Mask, work: float, deadline: float) -> Answer:
        sufficient, bound, scores, point = self.decider.decide(fixed, work, deadline)
        if sufficient is False:
            self._witnesses.add(scores > 0)
        return Answer(sufficient, float(bound), point if sufficient is False else None)

    def check(self, fixed: Mask, deadline: float = inf) -> Answer:
        return self._check(fixed, _work(deadline), deadline)

    def needed(self, fixed: Mask) -> Mask:
        """Those that the counterexamples so far prove needed."""
        return self._witnesses.needed(fixed)

    def minimal(self, fixed: Mask, deadline: float = inf) -> bool | None:
        """Easy questions first. All of them together get the work of one."""
        stop = self.decider.spent + _work(deadline)
        for work in (0, CHECK_WORK / 256, CHECK_WORK / 16, inf):
            for member in np.flatnonzero(fixed & ~self.needed(fixed))[::-1].tolist():
                left, rest = stop - self.decider.spent, fixed & (np.arange(len(fixed)) != member)
                if left > 0 and now() < deadline and self._check(rest, min(work, left), deadline).sufficient:
                    return False
        return np.array_equal(self.needed(fixed), fixed) or None

    @cached_property
    def _slopes(self) -> Floats:
        value = self.intervals.value
        ends, leads = self.decider.single_moves(value, np.ones(len(value), bool), CHECK_WORK / 16)
        leads = leads.T[rivals_of(self.prediction, leads.shape[1])]
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.nan_to_num((leads[:, :-1] - leads[:, -1:]) / (ends - value), posinf=0, neginf=0)

    def slopes(self, rival: int) -> Floats:
        """Of the chord to each variable's further end: for an edge, what its deletion alone takes away."""
        return self._slopes[rival]

    def explain(self, deadline: float = inf) -> Found:
        return Explainer(self.decider, np.ones(self.n_variables), np.asarray, np.asarray, deadline).explain()

    def guess(self) -> Mask:
        """What `explain` would keep if all that it cannot refute were proved. It measures the bounds."""
        return Explainer(self.decider, np.ones(self.n_variables), np.asarray, np.asarray, inf).guess()

    def exact_groups(self, groups: Ints) -> "GeneralGroups":
        leads = self.logits[self.prediction] - np.delete(self.logits, self.prediction)
        return GeneralGroups(self, groups, leads - self.decider.required)


class GeneralGroups(GroupedProblem[GeneralProblem]):
    _overdue = inf  # by the last deadline that was given, which also ends the questions that need no search

    def gives_up(self, deadline: float) -> bool:
        self._overdue = self._overdue if deadline == NO_SEARCH else deadline + GRACE
        return now() > self._overdue

    def check(self, fixed: Mask, deadline: float = inf) -> Answer:
        return Answer(None, -inf) if self.gives_up(deadline) else super().check(fixed, deadline)

    def cheapest_reason(self, costs: Floats, deadline: float = inf) -> Found:
        return Explainer(
            self.base.decider, costs, self.spread, lambda scores: self.summed(scores)[:-2], deadline
        ).explain()

    def cheapest_change(self, costs: Floats, deadline: float = inf) -> Found:
        """Where variables are deleted one by one at one cost, the fewest: try each budget in turn."""
        found, decider = super().cheapest_change(costs, deadline), self.base.decider
        alike = self.longest_sum() <= 1 and not np.any(self.groups == FREE) and len(set(costs.tolist())) == 1
        if not (found and alike and decider.deletes):
            return found
        size, nothing = np.count_nonzero(~found.fixed), self.spread(np.zeros(self.n_variables, bool))
        for budget in range(size):
            late = now() > deadline + GRACE
            outcome = None if late else decider.decide(nothing, _work(deadline), deadline, budget)
            if outcome is None or outcome.sufficient is None:
                return found._replace(lower_bound=budget * costs[0], finished=False)
            if outcome.sufficient is False:
                return Found(self.summed(outcome.scores)[:-2] == 0, True, budget * costs[0])
        return Found(found.fixed, True, size * costs[0])

    def change_towards(
        self, rival: int, costs: Floats, deadline: float, wins: Callable[[Floats], bool]
    ) -> Change:
        def wins_within_budget(point: Floats) -> bool:
            return int(np.count_nonzero(point == 0)) <= self.base.decider.budget and wins(point)

        return super().change_towards(rival, costs, deadline, wins_within_budget)
