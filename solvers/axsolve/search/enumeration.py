"""All abductive or contrastive explanations, one after another.

Every AXp meets every contrastive explanation, and each kind is the minimal hitting sets of the other
(Ignatiev, Narodytska, Asher and Marques-Silva, AIxIA 2020). So a SAT solver can propose a set that is not yet
accounted for, and one check tells which kind it leads to (MARCO; Liffiton, Previti, Malik and Marques-Silva).
"""

import numpy as np
from pysat.solvers import Minisat22

from axsolve.numerics.clock import now
from axsolve.numerics.exact import Floats, Mask
from axsolve.problem import IMPOSSIBLE, UNDECIDED, Found
from axsolve.search.groups import GroupedProblem

_CONFLICTS = 2000  # between two looks at the clock


class Unexplored:
    """The sets of fixed variables that hold no known sufficient set and meet every known change."""

    def __init__(self, n_variables: int) -> None:
        self._solver, self._mentioned = Minisat22(), np.zeros(n_variables, bool)

    def block(self, fixed: Mask, *, change: bool) -> None:
        members = ~fixed if change else fixed
        self._mentioned |= members
        self._solver.add_clause(((np.flatnonzero(members) + 1) * (1 if change else -1)).tolist())

    def seed(self, deadline: float, *, mostly_fixed: bool, holding: int | None = None) -> Found:
        """One such set, in which the variable `holding` is fixed."""
        assumed = [] if holding is None else [holding + 1]
        phases = (np.flatnonzero(self._mentioned) + 1) * (1 if mostly_fixed else -1)
        self._solver.set_phases(phases.tolist())
        satisfiable = None
        while satisfiable is None:
            if now() >= deadline:
                return UNDECIDED
            self._solver.conf_budget(_CONFLICTS)
            satisfiable = self._solver.solve_limited(assumed)
        if not satisfiable:
            return IMPOSSIBLE
        literals, fixed = np.array(self._solver.get_model() or [], int), np.zeros_like(self._mentioned)
        fixed[literals[literals > 0] - 1] = True
        fixed[~self._mentioned] = mostly_fixed
        fixed[[literal - 1 for literal in assumed]] = True
        return Found(fixed, None)


class Enumerator:
    """One explanation after another: contrastive ones if `change`, else AXps."""

    def __init__(self, problem: GroupedProblem, costs: Floats, first: Mask, *, change: bool) -> None:
        self.problem, self.costs, self.change = problem, costs, change
        self._unexplored = Unexplored(problem.n_variables)
        self._unexplored.block(first, change=change)

    def next(self, deadline: float) -> Found:
        """One that is new, if one exists."""
        while seed := self._unexplored.seed(deadline, mostly_fixed=not self.change):
            sufficient = self.problem.check(seed.fixed, deadline).sufficient
            if sufficient is None:
                return UNDECIDED
            narrow = self.problem.reason_within if sufficient else self.problem.change_outside
            found = narrow(seed.fixed, self.costs, deadline)
            self._unexplored.block(found.fixed, change=not sufficient)
            if sufficient != self.change:
                return found
        return seed
