"""Deletion: from a set that has a property, a subset from which no one member can be dropped."""

from collections.abc import Callable
from functools import partial
from math import inf

import numpy as np

from axsolve.numerics.clock import NO_SEARCH
from axsolve.numerics.exact import Floats, Ints, Mask
from axsolve.problem import IMPOSSIBLE, Found, Problem


def delete(
    members: Mask,
    order: Ints,
    holds: Callable[[Mask], bool | None],
    needed: Callable[[Mask], Mask],
    spent: Callable[[], bool] = lambda: False,
) -> tuple[Mask, bool | None]:
    """Drop each member in turn if the rest still `holds`. Returns those left, and True if none was undecided.

    Runs of members are tried at once, doubling after a success and halving after a failure. As dropping
    more never helps, the result is that of trying them one by one. Once the effort is `spent`, the
    members that are left stay untried.
    """
    pending, minimal, run = order[(members & ~needed(members))[order]], True, 1
    while len(pending):
        if spent():
            return members, None
        trial = members.copy()
        trial[pending[:run]] = False
        if verdict := holds(trial):
            members, pending, run = trial, pending[run:], min(2 * run, len(pending))
            pending = pending[~needed(members)[pending]]
        elif run > 1:
            run //= 2
        else:
            pending, minimal = pending[1:], minimal and verdict is False
    return members, minimal or None


def shrink(problem: Problem, fixed: Mask, order: Ints, deadline: float = inf) -> Found:
    """Free the members of a sufficient set in this order, unless the rest would not suffice."""

    def suffices(rest: Mask) -> bool | None:
        return problem.check(rest, deadline).sufficient

    return Found(*delete(fixed, order, suffices, problem.needed, partial(problem.gives_up, deadline)))


def grow(problem: Problem, fixed: Mask, order: Ints, deadline: float = inf) -> Found:
    """Add to a refuted set in this order, unless it would suffice. The rest: a *contrastive explanation*."""

    def refuted(free: Mask) -> bool | None:
        sufficient = problem.check(~free, deadline).sufficient
        return None if sufficient is None else not sufficient

    free, minimal = delete(~fixed, order, refuted, np.zeros_like, partial(problem.gives_up, deadline))
    return Found(~free, minimal)


def settle(problem: Problem, proposal: Mask, harm: Floats) -> Found:
    """An AXp within a proposed set, or among all variables if that falls short. Least harm goes first."""
    for fixed in (proposal, np.ones_like(proposal)):
        if problem.check(fixed).sufficient:
            return shrink(problem, fixed, np.argsort(harm, kind="stable"))
    return IMPOSSIBLE


def shortest_prefix(problem: Problem, order: Ints, deadline: float = inf) -> tuple[int | None, bool]:
    """The length of the shortest prefix proved sufficient, if any, and whether all shorter are refuted."""
    refuted, proved = -1, len(order) + 1
    for limit in (NO_SEARCH, deadline):
        unproved = refuted
        while proved - unproved > 1:
            count = (unproved + proved) // 2
            fixed = np.zeros(problem.n_variables, bool)
            fixed[order[:count]] = True
            sufficient = problem.check(fixed, limit).sufficient
            unproved, proved = (unproved, count) if sufficient else (count, proved)
            refuted = count if sufficient is False else refuted
    return proved if proved <= len(order) else None, proved - refuted == 1
