"""Smallest explanations, with proved lower bounds."""

import numpy as np

from axkit.arrays import Ints
from axkit.errors import InputError
from axkit.problems.domains import Boolean, Box
from axkit.problems.linear_lowering import LinearLowering
from axkit.problems.lowering import Lowering, within_limits
from axsolve.fixed_sets import FixedSet, FixedSets
from axsolve.linear.covering.cheapest import cheapest
from axsolve.linear.problem import LinearProblem
from axsolve.numerics.clock import deadline_after

METHOD = "minimum-1"
TIME_LIMIT = 1.0  # seconds of search per target, by default
_SEARCHED_PAIRS = 1_000  # where zeros move, a field with more pairs is neither listed nor searched


def linear_problem(lowering: Lowering, target: int, purpose: str) -> tuple[LinearProblem, Ints]:
    """A target's system and its variables, if the model is linear in them."""
    system, variables = lowering.problem(target)
    if not isinstance(system, LinearProblem):
        raise InputError(
            f"{purpose} need a linear model or a linear head, but this is a {lowering.model.kind} model; "
            "distil it into a linear one first"
        )
    return system, variables


def smallest(lowering: Lowering, targets: Ints, time_limit: float | None) -> FixedSets:
    """A smallest AXp for each target of a block or, where a gap is left, a small one and a lower bound."""
    seconds = TIME_LIMIT if time_limit is None else time_limit
    compact = isinstance(lowering.domain, Boolean | Box)
    if compact and isinstance(lowering, LinearLowering) and lowering.inputs.zeros_move:
        return FixedSets.pack([_by_cuts(lowering, target, seconds) for target in targets])
    return FixedSets.pack([_by_search(lowering, target, seconds) for target in targets], lowering.arity)


def _by_search(lowering: Lowering, target: int, seconds: float) -> FixedSet:
    system, variables = linear_problem(lowering, target, "smallest explanations")
    found = cheapest(system, deadline=deadline_after(seconds))
    if not found:
        return FixedSet.none(lowering.arity)
    return FixedSet(variables[found.fixed], int(found.fixed.sum()), True, int(found.lower_bound))


def _by_cuts(lowering: LinearLowering, target: int, seconds: float) -> FixedSet:
    solver, alone = lowering.solver, np.array([target])
    best = lowering.explain(alone, None)[0]
    if best.size <= best.lower_bound:
        return best
    proposal = solver.propose_small(target)
    bound = max(proposal.lower_bound, best.lower_bound)
    if np.isnan(solver.confirm(alone, FixedSets.pack([proposal]))[0]):
        with within_limits(lowering.graph, target):
            proposal = solver.settle(target, proposal)
    if proposal.size < best.size:
        best = FixedSets.pack([proposal._replace(minimal=True)]).renumbered(lowering.columns)[0]
    if bound < best.size and sum(len(band.nodes) * len(band.cuts) for band in best.bands) <= _SEARCHED_PAIRS:
        searched = _by_search(lowering, target, seconds)
        bound = max(bound, searched.lower_bound)
        best = searched if searched.size < best.size else best
    return best._replace(lower_bound=bound)
