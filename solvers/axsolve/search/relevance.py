"""The variables that are in every AXp, in some, or in none."""

from collections import deque
from typing import NamedTuple

import numpy as np

from axsolve.numerics.clock import now
from axsolve.numerics.exact import Mask
from axsolve.search.deletion import shrink
from axsolve.search.enumeration import Unexplored
from axsolve.search.groups import GroupedProblem

_SCREENS = (0.0, 0.05)  # seconds per variable, before the complete search


class Roles(NamedTuple):
    """What is proved of each variable. One that is neither relevant nor irrelevant is undecided."""

    necessary: Mask  # in every AXp
    dispensable: Mask  # absent from some
    relevant: Mask  # in some
    irrelevant: Mask  # in none


def roles(problem: GroupedProblem, reason: Mask, asked: Mask, deadline: float) -> Roles:
    """The roles of at least the `asked` variables, given one sufficient set.

    A variable is relevant iff some sufficient set needs it (Huang, Cooper, Morgado, Planes and Marques-Silva,
    TACAS 2023). That is NP-hard even for one linear inequality.
    """
    every, positions = np.ones_like(reason), np.arange(len(reason))
    necessary, dispensable = problem.needed(every), ~reason
    for variable in np.flatnonzero(asked & reason & ~necessary).tolist():
        if now() < deadline:
            sufficient = problem.check(positions != variable, deadline).sufficient
            necessary[variable], dispensable[variable] = sufficient is False, sufficient is True
    found = Roles(necessary, dispensable, necessary | problem.needed(reason), ~every)
    for seconds in _SCREENS:
        for variable in np.flatnonzero(asked & ~found.irrelevant).tolist():
            if not found.relevant[variable] and (start := now()) < deadline:
                screened = problem.screen(variable, min(start + seconds, deadline))
                if isinstance(screened, np.ndarray):
                    found.relevant[problem.needed(screened) | (positions == variable)] = True
                found.irrelevant[variable] = screened is False
    hard = deque(np.flatnonzero(asked & ~found.irrelevant).tolist())
    unexplored = Unexplored(len(reason))
    while hard and now() < deadline:  # in turns, so that no variable takes all the time
        variable = hard.popleft()
        if not found.relevant[variable] and _step(problem, unexplored, variable, found, deadline):
            hard.append(variable)
    return found._replace(dispensable=dispensable | found.irrelevant)


def _step(
    problem: GroupedProblem, unexplored: Unexplored, variable: int, found: Roles, deadline: float
) -> bool:
    """Try one more set that might need the variable. Returns whether to go on.

    A set that holds a known AXp needs only members of it, and those are already marked relevant.
    """
    seed = unexplored.seed(deadline, mostly_fixed=True, holding=variable)
    if not seed:
        found.irrelevant[variable] = seed.exists is False
        return False
    sufficient = problem.check(seed.fixed, deadline).sufficient
    if sufficient is None:
        return False
    if not sufficient:
        change = problem.change_outside(seed.fixed, np.ones(problem.n_variables), deadline)
        unexplored.block(change.fixed, change=True)
        found.relevant[~change.fixed] |= bool(change.minimal)
        return True
    order = np.argsort(-problem.harm, kind="stable")  # the small ones last, so that little room is left
    fixed, minimal, *_ = shrink(problem, seed.fixed, order[order != variable], deadline)
    fixed = fixed & (np.arange(len(fixed)) != variable)
    sufficient = problem.check(fixed, deadline).sufficient
    found.relevant[fixed] |= bool(minimal)
    found.relevant[variable] = sufficient is False
    if sufficient and minimal:
        unexplored.block(fixed, change=False)
    return bool(sufficient and minimal)
