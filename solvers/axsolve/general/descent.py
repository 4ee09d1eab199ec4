"""Looking for a counterexample: a point where a rival's margin is low. Only `lead_at` is trusted."""

import numpy as np

from axsolve.general.extremes import sort_least
from axsolve.general.program import DEGREE, MAX, SOURCE
from axsolve.general.rows import row_of
from axsolve.general.state import NONE, State, Tape
from axsolve.general.update import update
from axsolve.numerics.compiled import borrowing, inner, pasted, small
from axsolve.numerics.exact import Floats


@small
def place(point: State, v: int, value: float) -> None:
    point.variables[v].low = point.variables[v].high = value


@pasted
def lead_at(point: State, tape: Tape, rival: int) -> float:
    """An upper bound on the predicted class's lead over a rival."""
    if not update(point, tape) or point.settings[0].broken:
        return np.inf
    at = point.steps[-1].at
    return point.bounds[1, 0, at + point.settings[0].prediction] - point.bounds[0, 0, at + rival]


@small
def _left(point: State) -> int:
    """How many more variables the budget lets go."""
    left = point.settings[0].budget
    for v in range(len(point.variables)):
        left -= point.variables[v].high == 0
    return left


@inner
def follow_votes(box: State, point: State) -> None:
    """Move the point to the corner of the box that the votes choose, the strongest first under a budget."""
    for v in range(len(box.variables)):
        own = box.variables[v]
        wanted = (
            (own.high if own.mean >= 0.5 else own.low)
            if own.votes > 0
            else min(max(own.value, own.low), own.high)
        )
        place(point, v, wanted)
    excess = -_left(point)
    if excess > 0:
        keys, count = box.scratch[0], 0
        for v in range(len(box.variables)):
            own = box.variables[v]
            keys[v] = own.votes * (own.mean - 0.5) if point.variables[v].high == 0 < own.high else np.inf
            if keys[v] < np.inf:
                place(point, v, 1.0)
                count += 1
        sort_least(keys, box.ranks, len(box.variables), max(count - excess, 0))
        for rank in range(count - excess):
            place(point, box.ranks[rank], 0.0)


@inner
def mark_live(point: State) -> None:
    """Give `votes` of 1 to the variables that can change the target at this point, and 0 to the others."""
    cells, settings = point.cells, point.settings[0]
    for v in range(len(point.variables)):
        point.variables[v].votes = 0.0
    cells[-1, 0].blame = 1.0
    for position in range(len(point.steps) - 1, -1, -1):
        step = point.steps[position]
        for node in range(point.counts[position] * step.varies):
            if not cells[position, node].blame:
                continue
            cells[position, node].blame = 0.0
            for at in range(step.first + 2 * (step.kind >= MAX), step.last):
                cells[point.sources[at], node].blame = 1.0
            if step.kind == SOURCE or step.kind >= MAX:
                row = point.rows[
                    row_of(point, settings.n_conventions if step.kind == SOURCE else step.links, node)
                ]
                row.votes = 1.0
                for k in range(row.n_present if step.kind >= MAX else 0):
                    sender = point.links[point.order[row.start + k]].sender
                    for at in range(step.first, min(step.last, step.first + 2)):
                        cells[point.sources[at], sender].blame = 1.0
                    if step.kind == DEGREE:
                        point.rows[row_of(point, step.links, sender)].votes = 1.0
    for index in range(len(point.rows)):
        row = point.rows[index]
        for at in range(row.start, row.stop if row.votes else 0):
            if point.links[at].variable != NONE:
                point.variables[point.links[at].variable].votes = 1.0
        row.votes = 0.0
    settings.work += 4 * (len(point.rows) + len(point.variables))


@pasted
def descend(box: State, point: State, tape: Tape, rival: int, most_work: float) -> float:
    """Send single variables to an end while that lowers the lead, until it is gone. Returns the lead."""
    settings = point.settings[0]
    lead, stop, moved = lead_at(point, tape, rival), settings.work + most_work, True
    while moved and -settings.required < lead < np.inf:
        moved, left, before = False, _left(point), lead
        mark_live(point)
        for v in range(len(point.variables)):
            for end in (box.variables[v].floor, box.variables[v].ceiling):
                was = point.variables[v].low
                if end == was or not point.variables[v].votes or (end == 0 and left <= 0):
                    continue
                if settings.work > stop or lead <= -settings.required:
                    return lead_at(point, tape, rival)
                place(point, v, end)
                tried = lead_at(point, tape, rival)
                if tried < lead - 1e-9 * abs(lead):
                    lead, left = tried, left + int(was == 0) - int(end == 0)
                    break
                place(point, v, was)
        lead = lead_at(point, tape, rival)
        moved = before - lead > 0.1 * abs(lead)
    return lead


@borrowing
def restore(point: State, tape: Tape, rival: int, most_work: float) -> None:
    """Put back all that a counterexample can do without. Each move that stays gets its worth as `blame`."""
    settings, variables = point.settings[0], point.variables
    stop = settings.work + most_work
    lead = lead_at(point, tape, rival)
    goal = max(lead, -settings.required)  # a clear loss stays one, so that it survives a module's rounding
    mark_live(point)
    for v in range(len(variables)):
        variables[v].blame = 0.0
        if not variables[v].votes:
            place(point, v, variables[v].value)
    for v in range(len(variables) - 1, -1, -1):
        was = variables[v].low
        if was != variables[v].value and settings.work < stop:
            place(point, v, variables[v].value)
            tried = lead_at(point, tape, rival)
            if tried <= goal:
                lead = tried
            else:
                variables[v].blame = tried - lead
                place(point, v, was)


@borrowing
def single_moves(
    point: State, tape: Tape, start: Floats, ends: Floats, leads: Floats, most_work: float
) -> None:
    """Row v gets upper bounds on the leads when variable v alone goes to its end; the last row, at the start.

    Rows stay as they are where there is no move, the budget forbids it, or the work runs out.
    """
    settings = point.settings[0]
    stop, at = settings.work + most_work, point.steps[-1].at
    for v in range(len(start)):
        place(point, v, start[v])
    for v in range(-1, len(start)):
        if v >= 0 and (ends[v] == start[v] or settings.work > stop):
            continue
        if v >= 0:
            place(point, v, ends[v])
        if update(point, tape) and not settings.broken:
            for rival in range(leads.shape[1]):
                leads[v, rival] = (
                    point.bounds[1, 0, at + settings.prediction] - point.bounds[0, 0, at + rival]
                )
        if v >= 0:
            place(point, v, start[v])
