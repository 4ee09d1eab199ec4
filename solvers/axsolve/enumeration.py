"""All abductive and contrastive explanations, and the variables that are in all or in some.

Every AXp meets every contrastive explanation, and each kind is the minimal hitting sets of the other
(Ignatiev, Narodytska, Asher and Marques-Silva, AIxIA 2020). So a SAT solver can propose a set that is not yet
accounted for, and one check tells which kind it leads to (MARCO; Liffiton, Previti, Malik and Marques-Silva).
"""

from collections import deque
from typing import NamedTuple

import numpy as np
from pysat.solvers import Minisat22

from axsolve.choices import UNDECIDED, Choices, Found
from axsolve.clock import now
from axsolve.exact import Floats, Mask
from axsolve.system import shrink

_CONFLICTS = 2000  # between two looks at the clock
_SCREENS = (0.0, 0.05)  # seconds per variable, before the complete search


class Unexplored:
    """The sets of fixed variables that hold no known sufficient set and meet every known change."""

    def __init__(self, n_variables: int) -> None:
        self._solver, self._mentioned = Minisat22(), np.zeros(n_variables, bool)

    def block(self, chosen: Mask, *, change: bool) -> None:
        self._mentioned |= chosen
        self._solver.add_clause(((np.flatnonzero(chosen) + 1) * (1 if change else -1)).tolist())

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
            return Found(False)
        literals, fixed = np.array(self._solver.get_model() or [], int), np.zeros_like(self._mentioned)
        fixed[literals[literals > 0] - 1] = True
        fixed[~self._mentioned] = mostly_fixed
        fixed[[literal - 1 for literal in assumed]] = True
        return Found(True, fixed)


class Enumerator:
    """One explanation after another: contrastive ones if `change`, else AXps."""

    def __init__(self, system: Choices, costs: Floats, first: Mask, *, change: bool) -> None:
        self.system, self.costs, self.change = system, costs, change
        self._unexplored = Unexplored(system.n_variables)
        self._unexplored.block(first, change=change)

    def next(self, deadline: float) -> Found:
        """One that is new, if one exists."""
        while (seed := self._unexplored.seed(deadline, mostly_fixed=not self.change)).chosen is not None:
            sufficient = self.system.check(seed.chosen, deadline).sufficient
            if sufficient is None:
                return UNDECIDED
            if sufficient:
                found = self.system.reason_within(seed.chosen, self.costs, deadline)
            else:
                found = self.system.change_within(~seed.chosen, self.costs, deadline)
            assert found.chosen is not None
            self._unexplored.block(found.chosen, change=not sufficient)
            if sufficient != self.change:
                return found
        return seed


class Roles(NamedTuple):
    """What is proved of each variable. One that is neither relevant nor irrelevant is undecided."""

    necessary: Mask  # in every AXp
    dispensable: Mask  # absent from some
    relevant: Mask  # in some
    irrelevant: Mask  # in none


def roles(system: Choices, reason: Mask, asked: Mask, deadline: float) -> Roles:
    """The roles of at least the `asked` variables, given one sufficient set.

    A variable is relevant iff some sufficient set needs it (Huang, Cooper, Morgado, Planes and Marques-Silva,
    TACAS 2023). That is NP-hard even for one linear inequality.
    """
    every, positions = np.ones_like(reason), np.arange(len(reason))
    necessary, dispensable = system.needed(every), ~reason
    for variable in np.flatnonzero(asked & reason & ~necessary).tolist():
        if now() < deadline:
            sufficient = system.check(positions != variable, deadline).sufficient
            necessary[variable], dispensable[variable] = sufficient is False, sufficient is True
    found = Roles(necessary, dispensable, necessary | system.needed(reason), ~every)
    for seconds in _SCREENS:
        for variable in np.flatnonzero(asked & ~found.irrelevant).tolist():
            if not found.relevant[variable] and (start := now()) < deadline:
                screened = system.screen(variable, min(start + seconds, deadline))
                if isinstance(screened, np.ndarray):
                    found.relevant[system.needed(screened) | (positions == variable)] = True
                found.irrelevant[variable] = screened is False
    hard = deque(np.flatnonzero(asked & ~found.irrelevant).tolist())
    unexplored = Unexplored(len(reason))
    while hard and now() < deadline:  # in turns, so that no variable takes all the time
        variable = hard.popleft()
        if not found.relevant[variable] and _step(system, unexplored, variable, found, deadline):
            hard.append(variable)
    return found._replace(dispensable=dispensable | found.irrelevant)


def _step(system: Choices, unexplored: Unexplored, variable: int, found: Roles, deadline: float) -> bool:
    """Try one more set that might need the variable. Returns whether to go on.

    A set that holds a known AXp needs only members of it, and those are already marked relevant.
    """
    seed = unexplored.seed(deadline, mostly_fixed=True, holding=variable)
    if seed.chosen is None:
        found.irrelevant[variable] = seed.exists is False
        return False
    sufficient = system.check(seed.chosen, deadline).sufficient
    if sufficient is None:
        return False
    if not sufficient:
        change = system.change_within(~seed.chosen, np.ones(system.n_variables), deadline)
        assert change.chosen is not None
        unexplored.block(change.chosen, change=True)
        found.relevant[change.chosen] |= bool(change.minimal)
        return True
    order = np.argsort(-system.harm, kind="stable")  # the small ones last, so that little room is left
    fixed, minimal = shrink(system, seed.chosen, order[order != variable], deadline)
    fixed = fixed & (np.arange(len(fixed)) != variable)
    sufficient = system.check(fixed, deadline).sufficient
    found.relevant[fixed] |= bool(minimal)
    found.relevant[variable] = sufficient is False
    if sufficient and minimal:
        unexplored.block(fixed, change=False)
    return bool(sufficient and minimal)
