"""Smallest explanations, with proved lower bounds."""

from axsolve.cheapest import cheapest
from axsolve.linear import LinearSystem
from axsolve.selections import Selection, Selections
from axsolve.system import deadline_after

from axkit.arrays import Ints
from axkit.errors import InputError
from axkit.models.lowering import Lowering

METHOD = "minimum-1"
TIME_LIMIT = 1.0  # seconds of search per target, by default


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
    """A smallest AXp for each target of a block or, past the time limit, a small one and a lower bound."""
    seconds = TIME_LIMIT if time_limit is None else time_limit
    return Selections.pack([_listed(lowering, target, seconds) for target in targets], lowering.arity)


def _listed(lowering: Lowering, target: int, seconds: float) -> Selection:
    system, variables = linear_problem(lowering, target, "smallest explanations")
    found = cheapest(system, deadline=deadline_after(seconds))
    if found is None:
        return Selection.none(lowering.arity)
    return Selection(variables[found.fixed], int(found.cost), True, int(found.lower_bound))
