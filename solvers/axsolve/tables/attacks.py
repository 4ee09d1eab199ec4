"""Looking for a counterexample by deleting and restoring variables. A point is a row of 0 and 1."""

from collections.abc import Callable

import numpy as np

from axsolve.numerics.exact import Floats, Ints, Mask

#: Upper bounds on the lead over the closest rival, at some points; infinite past the budget.
Leads = Callable[[Ints], Floats]


def flipped(point: Ints, variables: Ints, together: bool = False) -> Ints:
    """A point for each variable, with it flipped; or, `together`, with it and all before it."""
    points = np.tile(point, (len(variables), 1))
    points[:, variables] ^= (np.tri if together else np.eye)(len(variables), dtype=points.dtype)
    return points


def descended(leads: Leads, point: Ints, free: Mask, goal: float) -> tuple[Ints, float]:
    """Flip the variables that lower the lead, the best first, until it reaches the goal or none does."""
    variables, lead = np.flatnonzero(free), leads(point[None])[0]
    while lead > goal and len(variables):
        alone = leads(flipped(point, variables))
        useful = np.argsort(alone, kind="stable")[: np.count_nonzero(alone < lead - 1e-9 * abs(lead))]
        if not len(useful):
            break
        points = flipped(point, variables[useful], together=True)
        tried = leads(points)
        best = int(np.argmax(tried <= max(goal, tried.min())))
        if tried[best] >= lead:  # bounds vary with the batch, so a step may not keep its promise
            break
        point, lead = points[best], tried[best]
    return point, lead


def restored(leads: Leads, point: Ints, required: float) -> tuple[Ints, Floats]:
    """A counterexample with all put back that it can do without, and what each of its deletions is worth."""
    lead, worth = leads(point[None])[0], np.zeros(len(point))
    goal = min(
        max(lead, -required), required
    )  # a clear loss stays one, so that it survives a module's rounding
    while len(deleted := np.flatnonzero(point == 0)):
        alone = leads(flipped(point, deleted))
        spare = np.argsort(alone, kind="stable")[: np.count_nonzero(alone <= goal)]
        points = flipped(point, deleted[spare], together=True)
        tried = leads(points)
        if not len(good := np.flatnonzero(tried <= goal)):
            worth[deleted] = (alone - lead).clip(1e-30, 1e30)
            break
        point, lead = points[good[-1]], tried[good[-1]]
    return point, worth
