"""Smallest explanations, with proved lower bounds."""

import numpy as np

from axkit.arrays import Ints
from axkit.errors import InputError
from axkit.models.domains import Boolean, Box
from axkit.models.linear_lowering import LinearLowering
from axkit.models.lowering import Lowering, within_limits
from axsolve.cheapest import cheapest
from axsolve.clock import deadline_after
from axsolve.linear import LinearSystem
from axsolve.runs import propose_small
from axsolve.selections import Selection, Selections

METHOD = "minimum-1"
TIME_LIMIT = 1.0  # seconds of search per target, by default
_SEARCHED_PAIRS = 1_000  # where zeros move, a field with more pairs is neither listed nor searched


def linear_problem(lowering: Lowering, target: int, purpose: str) -> tuple[LinearSystem, Ints]:
    """A target's system and its variables, if the model is linear in them."""
    system, variables = lowering.problem(target)
    if not isinstance(system, LinearSystem):
        raise InputError(
            f"{purpose} need a linear model or a linear head, but this is a {lowering.model.kind} model; "
            "distil it into a linear one first"
        )
    return system, variables


def smallest(lowering: Lowering, targets: Ints, time_limit: float | None) -> Selections:
    """A smallest AXp for each target of a block or, where a gap is left, a small one and a lower bound."""
    seconds = TIME_LIMIT if time_limit is None else time_limit
    compact = isinstance(lowering.domain, Boolean | Box)
    if compact and isinstance(lowering, LinearLowering) and lowering.inputs.zeros_move:
        return Selections.pack([_by_cuts(lowering, target, seconds) for target in targets])
    return Selections.pack([_by_search(lowering, target, seconds) for target in targets], lowering.arity)


def _by_search(lowering: Lowering, target: int, seconds: float) -> Selection:
    system, variables = linear_problem(lowering, target, "smallest explanations")
    found = cheapest(system, deadline=deadline_after(seconds))
    if found is None:
        return Selection.none(lowering.arity)
    return Selection(variables[found.fixed], int(found.cost), True, int(found.lower_bound))


def _by_cuts(lowering: LinearLowering, target: int, seconds: float) -> Selection:
    systems, alone = lowering.systems, np.array([target])
    best = lowering.explain(alone, None)[0]
    if best.size <= best.lower_bound:
        return best
    proposal = propose_small(systems, target)
    bound = max(proposal.lower_bound, best.lower_bound)
    if np.isnan(systems.confirm(alone, Selections.pack([proposal]))[0]):
        with within_limits(lowering.graph, target):
            proposal = systems.settle(target, proposal)
    if proposal.size < best.size:
        best = Selections.pack([proposal._replace(minimal=True)]).renumbered(lowering.columns)[0]
    if bound < best.size and sum(len(band.nodes) * len(band.cuts) for band in best.bands) <= _SEARCHED_PAIRS:
        searched = _by_search(lowering, target, seconds)
        bound = max(bound, searched.lower_bound)
        best = searched if searched.size < best.size else best
    return best._replace(lower_bound=bound)
