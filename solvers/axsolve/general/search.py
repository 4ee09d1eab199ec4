"""Branch and bound for one rival: a proof that the lead over it stays above the margin, or a point where not.

A branch decides a variable, or halves the range of a variable or of a row's number of links. The search is
depth first, and all its state is in arrays, so it can stop for a look at the clock and go on.
"""

from typing import Any

import numpy as np

from axsolve.general.blame import read_bound
from axsolve.general.descent import descend, follow_votes, lead_at
from axsolve.general.linear_bounds import BY_CASES, MIDDLE, TANGENT, linear_bound
from axsolve.general.state import NONE, State, Tape, record
from axsolve.general.update import update
from axsolve.numerics.compiled import borrowing, inner, pasted, small
from axsolve.numerics.exact import Floats

PROVED, REFUTED, STUCK, PAUSED = range(4)  # stuck: a near tie, which no branch can settle
BRANCH = record(f8="low high other_low other_high", i4="variable row", b1="last")
PROGRESS = record(
    f8="least lowest", i8="depth branches", b1="stuck"
)  # the least bound proved; the lowest lead met
_JUMPS = 3
_HUGE = 1e7  # where bounding takes this much work, as at a hub, only the likeliest rival is attacked
_FEW_LINKS = 2  # up to so many free links are decided one by one, not by their number
_DESCENT_WORK = 3e5


@pasted
def bound_lead(box: State, tape: Tape, rival: int, guide: Any, lines: int) -> float:
    """A lower bound on the lead in a box that is up to date."""
    if box.settings[0].broken:
        return -np.inf
    tape.stored[: box.steps[-1].width] = 0.0
    tape.stored[box.settings[0].prediction], tape.stored[rival] = 1.0, -1.0
    return linear_bound(box, tape, len(box.steps) - 1, np.int64(0), guide, lines, len(tape.frames))


@pasted
def attack(box: State, point: State, tape: Tape, rival: int, most_work: float) -> float:
    """From the point, jump to the worst case of the tangent network while that helps; then descend."""
    lead = lead_at(point, tape, rival)
    for _ in range(_JUMPS):
        if (
            lead <= box.settings[0].required
            or bound_lead(box, tape, rival, point.bounds[0], TANGENT) == -np.inf
        ):
            break
        for v in range(len(point.variables)):
            point.variables[v].mean = point.variables[v].low
        read_bound(box, tape, np.False_)
        follow_votes(box, point)
        tried = lead_at(point, tape, rival)
        if not tried < lead:
            for v in range(len(point.variables)):
                point.variables[v].low = point.variables[v].high = point.variables[v].mean
            break
        lead = tried
    return descend(box, point, tape, rival, most_work)


@small
def _set(box: State, branch: Any, low: float, high: float) -> None:
    if branch.row == NONE:
        box.variables[branch.variable].low, box.variables[branch.variable].high = low, high
    else:
        box.rows[branch.row].least, box.rows[branch.row].most = int(low), int(high)


@inner
def _branch(box: State, point: State, branch: Any) -> bool:
    """Halve what is most to blame, and enter the half with the point. False if nothing is left to halve."""
    settings, most = box.settings[0], -1.0
    branch.variable, branch.row, branch.last = NONE, NONE, False
    for v in range(len(box.variables)):
        variable = box.variables[v]
        blame = variable.blame if variable.blame > 0 else 0.0
        if variable.high - variable.low > 1e-6 * (variable.ceiling - variable.floor) and blame > most:
            branch.variable, most = v, blame
    if branch.variable == NONE:
        return False
    for index in range(settings.n_conventions * settings.n_nodes):
        row = box.rows[index]
        if row.amplest > row.fewest and row.n_free > _FEW_LINKS and row.blame > most:
            branch.row, most = index, row.blame
    if branch.row == NONE:
        variable = box.variables[branch.variable]
        branch.low, branch.high = variable.low, variable.high
        middle = 0.5 * (variable.low + variable.high)
        below, above = (variable.low, variable.high) if settings.binary else (middle, middle)
        here = point.variables[branch.variable].low
    else:
        row = box.rows[branch.row]
        branch.low, branch.high = row.least, row.most
        fewest, amplest = row.n_present + row.fewest, row.n_present + row.amplest
        below = min(np.floor(np.sqrt((fewest + 0.5) * (amplest + 0.5))), amplest - 1)
        above, here = below + 1, point.rows[branch.row].n_present
    halves = (branch.low, float(below)), (float(above), branch.high)
    first, second = (halves[0], halves[1]) if here <= below else (halves[1], halves[0])
    _set(box, branch, first[0], first[1])
    branch.other_low, branch.other_high = second
    return True


@borrowing
def search(
    box: State, point: State, tape: Tape, rival: int, trail: Any, progress: Any, most_work: float
) -> int:
    """Go on until it is decided, or the states have done this much work in all."""
    settings, done = box.settings[0], progress[0]
    while True:
        lines = BY_CASES if done.branches else MIDDLE
        bound = bound_lead(box, tape, rival, point.bounds[0], lines) if update(box, tape) else np.inf
        if not bound > settings.required:
            if bound > -np.inf:
                read_bound(box, tape, np.True_)
            follow_votes(box, point)
            lead = lead_at(point, tape, rival)
            if settings.required < lead < done.lowest:
                done.lowest = lead - 0.1 * (lead - settings.required)
                lead = descend(box, point, tape, rival, _DESCENT_WORK)
            if lead <= settings.required:
                return REFUTED
        if bound > settings.required:
            done.least = min(done.least, bound)
        elif done.depth < len(trail) and _branch(box, point, trail[done.depth]):
            done.depth, done.branches = done.depth + 1, done.branches + 1
            bound = np.nan
        else:
            done.stuck = True
        if not np.isnan(bound):
            while done.depth and trail[done.depth - 1].last:
                done.depth -= 1
                _set(box, trail[done.depth], trail[done.depth].low, trail[done.depth].high)
            if not done.depth:
                return STUCK if done.stuck else PROVED
            branch = trail[done.depth - 1]
            branch.last = True
            _set(box, branch, branch.other_low, branch.other_high)
        if settings.work + point.settings[0].work > most_work:
            return PAUSED


@borrowing
def screen(
    box: State, point: State, tape: Tape, bounds: Floats, leads: Floats, lows: Floats, most_work: float
) -> int:
    """Bound the lead over each class, and attack those left open. Returns one that wins, or NONE.

    `leads` and `lows` get the lowest lead that each attack reached, and its point.
    """
    settings = box.settings[0]
    for v in range(len(box.variables)):
        variable = box.variables[v]
        variable.low, variable.high, variable.votes = variable.floor, variable.ceiling, 0.0
        point.variables[v].low = point.variables[v].high = variable.value
    for index in range(len(box.rows)):
        box.rows[index].least, box.rows[index].most = 0, box.rows[index].stop - box.rows[index].start
    update(box, tape)
    before = settings.work
    for rival in range(len(bounds)):
        leads[rival] = np.inf
        bounds[rival] = (
            np.inf if rival == settings.prediction else bound_lead(box, tape, rival, point.bounds[0], MIDDLE)
        )
    for _ in range(len(bounds) if settings.work - before < _HUGE else 1):
        rival, lowest = NONE, np.inf
        for other in range(len(bounds)):
            if leads[other] == np.inf and bounds[other] <= min(settings.required, lowest):
                rival, lowest = other, bounds[other]
        if rival == NONE:
            break
        if bound_lead(box, tape, rival, point.bounds[0], MIDDLE) > -np.inf:
            read_bound(box, tape, np.False_)
        follow_votes(box, point)
        leads[rival] = min(attack(box, point, tape, rival, most_work), 1e300)
        for v in range(len(point.variables)):
            lows[rival, v] = point.variables[v].low
        if leads[rival] <= settings.required:
            return rival
    return NONE
