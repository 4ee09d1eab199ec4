"""The cheapest sufficient set of a linear problem, with a proved lower bound.

Fixing a variable saves its loss from every rival, and each rival has a *need*: its total loss less its
slack. So this is a covering problem with one row per rival, which branch and bound solves.

The search runs in floats on needs lowered by the error bound, so it excludes no sufficient set. If it meets
a set that only rounding makes look sufficient, it starts again and consults the exact numbers as well.
"""

from functools import cached_property
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from axsolve.linear.covering.branching import Cover, branches, examine
from axsolve.linear.inequalities import Inequalities
from axsolve.numerics.clock import now
from axsolve.numerics.exact import EPSILON, Floats, Ints, Mask
from axsolve.problem import IMPOSSIBLE, Found
from axsolve.search.deletion import shrink
from axsolve.search.losses import rooms

_CLOSE = 1e-9  # costs that are not whole numbers count as equal within this ratio


class Step(NamedTuple):
    """One region of a proof. After a branch come the steps with its variable, then those without."""

    multipliers: list[Floats]  # each in turn narrows the region
    branch: int  # -1: nothing is left of the region


def cover_of(loss: Floats, slack: Floats, error: float, costs: Floats) -> Cover:
    """The covering problem of a problem whose slacks, less any losses, err by at most `error`."""
    need = -rooms(loss, slack, np.zeros(len(costs), bool))
    doubt = 3 * error + EPSILON * len(costs) * float(np.abs(need + slack).max() + np.abs(need).max())
    if costs.sum() < 2**53 and ((whole := costs.astype(np.int64)) == costs).all():
        return Cover(loss, need - doubt, 2 * doubt, costs, 1.0, float(max(np.gcd.reduce(whole), 1)))
    return Cover(loss, need - doubt, 2 * doubt, costs, 1 - _CLOSE, 0.0)


class _Search:
    """Depth-first branch and bound, starting from the set of all allowed variables."""

    def __init__(self, problem: Inequalities, costs: Floats, keep: Mask, allowed: Mask) -> None:
        self.problem, self.cover = problem, cover_of(problem.loss, problem.slack, problem.error, costs)
        self.root = np.flatnonzero(keep), np.flatnonzero(allowed & ~keep)
        self.members, self.cost = np.flatnonzero(allowed), float(costs[allowed].sum())

    def mask(self, members: Ints) -> Mask:
        fixed = np.zeros(self.problem.n_variables, bool)
        fixed[members] = True
        return fixed

    @property
    def budget(self) -> float:
        """The most that a better set may cost."""
        return self.cost * self.cover.ratio - self.cover.step if self.cost else -inf

    @cached_property
    def exact_ranks(self) -> Floats:
        """Per rival, each variable's rank by exact loss."""
        losses = (self.problem.exact(r).loss.integers for r in range(len(self.cover.need)))
        return np.array([np.unique(loss, return_inverse=True)[1] for loss in losses], dtype=float)

    def run(self, deadline: float, exact: bool, proof_cells: float) -> tuple[float, list[Step]]:
        """A lower bound and, if `exact`, its proof.

        Otherwise dominance goes by the floats, which is sound until a set is refused on exact grounds.
        """
        cover, regions = self.cover, [self.root]
        first: tuple[float, list[Step]] | None = None
        proof: list[Step] = []
        rounds: list[Floats] = []
        while regions:
            if first and now() >= deadline:
                return first
            if not rounds:
                cells = sum(map(len, regions[-1])) * len(cover.need)
            multipliers, bound, cost, found, region, branch, whole = examine(cover, *regions.pop(), self.cost)
            first = first or (bound, [Step([multipliers], -1)])
            rounds.append(multipliers)
            if cost < self.cost:
                self.members, self.cost = found, cost
            if bound > self.budget:
                branch = -1
            elif whole is not None:  # the relaxation has a whole solution, too close to call in floats
                cost, fixed = float(cover.costs[whole].sum()), self.mask(whole)
                if cost <= self.budget and self.problem.check(fixed).sufficient:
                    self.members, self.cost = whole, cost
                    regions.append(region)
                    continue
                if exact and (rival := self._unmet_rival(*region)) is not None:
                    rounds.append(np.eye(len(cover.need))[rival])
                    branch = -1
                elif not exact and cost <= self.budget and self._nearly_suffices(fixed):
                    return self.run(deadline, True, proof_cells)
            if branch >= 0:
                regions += branches(self.exact_ranks if exact else cover.loss, cover.costs, *region, branch)
            if exact:
                proof.append(Step(rounds, branch))
                if (proof_cells := proof_cells - cells * (len(rounds) + 1)) < 0:
                    return first
            rounds = []
        return self.cost, proof

    def _nearly_suffices(self, fixed: Mask) -> bool:
        return bool(rooms(self.cover.loss, self.problem.slack, fixed).min() > -2 * self.cover.spare)

    def _unmet_rival(self, taken: Ints, open_: Ints) -> int | None:
        """A rival whose exact need no set of a region meets within the budget."""
        costs, fixed = self.cover.costs, self.mask(taken)
        left = (self.budget - costs[taken].sum()) * (1 + _CLOSE / 1000)
        count = np.count_nonzero(np.cumsum(np.sort(costs[open_])) <= left)
        for rival, ranks in enumerate(self.exact_ranks):
            best = fixed | self.mask(open_[np.argsort(-ranks[open_])[:count]])
            if self.problem.exact_room(rival, best).integers <= 0:
                return rival
        return None


def cheapest(
    problem: Inequalities,
    *,
    costs: Floats | None = None,
    keep: Mask | None = None,
    avoid: Mask | None = None,
    deadline: float = inf,
    prove: bool = False,
    proof_cells: float = inf,
) -> Found:
    """The cheapest sufficient set that holds all of `keep` and none of `avoid`. It needs every other member.

    Costs are finite and not negative, and 1 by default. Unless they are whole numbers, cheapest means to
    within a ratio of 1e-9. Past the deadline the result is the best set so far, with the first bound.
    So it is once a proof passes `proof_cells`: variables times rivals, once per step and per multiplier row.
    """
    count = problem.n_variables
    costs = np.ones(count) if costs is None else np.array(costs, dtype=float)
    keep = np.zeros(count, bool) if keep is None else keep
    allowed = np.ones(count, bool) if avoid is None else ~avoid
    if (keep & ~allowed).any() or not problem.check(allowed).sufficient:
        return IMPOSSIBLE
    search = _Search(problem, costs, keep, allowed)
    bound, proof = search.run(deadline, prove, proof_cells)
    fixed = search.mask(search.members)
    if bound < search.cost or not search.cover.step or not costs.all():
        members = np.flatnonzero(fixed & ~keep)
        fixed = shrink(problem, fixed, members[np.argsort(-costs[members], kind="stable")]).fixed
    cost, step = float(costs[fixed].sum()), search.cover.step
    bound = cost if bound >= search.cost else max(step * ceil(bound / step) if step else bound, 0.0)
    return Found(fixed, True, min(bound, cost), bound >= cost, proof=proof if prove else ())
