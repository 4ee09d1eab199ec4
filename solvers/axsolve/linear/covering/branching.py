"""One step of branch and bound for the cheapest cover: ``loss @ x >= need``, with x in {0, 1}.

A *region* is the sets that hold every `taken` variable, any of the `open` ones and no other. Multipliers
m >= 0 give each variable the reduced cost ``cost - m . loss``. No cover costs less than ``m . need`` plus the
negative reduced costs, and one that goes against the sign of a reduced cost pays its size on top.
"""

from typing import NamedTuple

import numpy as np

from axsolve.linear.covering.exchange import exchange
from axsolve.linear.covering.simplex import relax
from axsolve.numerics.compiled import kernel, leaf
from axsolve.numerics.exact import EPSILON, Floats, Ints

OUT, OPEN, TAKEN = 0, 1, 2
_WHOLE = 1e-7  # a relaxed value this close to 0 or 1 is no fraction


class Cover(NamedTuple):
    """A covering problem in floats. A set that has `need` may suffice; with `spare` more, it does."""

    loss: Floats  # rivals x variables
    need: Floats
    spare: float
    costs: Floats
    ratio: float  # to beat a cost c is to cost at most ``c * ratio - step``
    step: float


@kernel
def _split(taken: Ints, open_: Ints, fate: Ints) -> tuple[Ints, Ints]:
    """The region in which each open variable has met its fate."""
    both, count = np.zeros(len(taken) + len(open_), np.int64), len(taken)
    for i in range(count):
        both[i] = taken[i]
    middle = count
    for wanted in (TAKEN, OPEN):
        middle = count
        for j in range(len(open_)):
            if fate[j] == wanted:
                both[count], count = open_[j], count + 1
    return both[:middle], both[middle:count]


@leaf
def _bound(rows: Floats, need: Floats, multipliers: Floats, reduced: Floats) -> tuple[float, float]:
    """Turn costs into reduced costs. Returns the bound, and the sum of its terms' sizes."""
    bound, magnitude = 0.0, 0.0
    for r in range(len(need)):
        bound += multipliers[r] * need[r]
        magnitude += multipliers[r] * abs(need[r])
        for j in range(len(reduced) * (multipliers[r] > 0)):
            reduced[j] -= multipliers[r] * rows[r, j]
            magnitude += multipliers[r] * rows[r, j]
    for j in range(len(reduced)):
        bound += min(reduced[j], 0.0)
    return bound, magnitude


@leaf
def _branch(rows: Floats, multipliers: Floats, x: Floats, fate: Ints) -> int:
    """The open variable to branch on, or -1: a fractional one that is unlike those that could replace it."""
    branch, top = -1, -1.0
    for j in range(len(x)):
        if fate[j] != OPEN:
            continue
        merit, fraction = 1e-30 * (x[j] > 0.5), min(x[j], 1 - x[j])
        for other in range(len(x) * (fraction > _WHOLE)):
            if fate[other] == OPEN:
                for r in range(len(multipliers)):
                    merit += fraction * multipliers[r] * abs(rows[r, j] - rows[r, other]) + 1e-20
        if merit > top:
            branch, top = j, merit
    return branch


@kernel
def examine(cover: Cover, taken: Ints, open_: Ints, best: float) -> tuple:
    """Bound a region, look for covers in it that beat the cost `best`, and narrow it.

    Returns the multipliers; a proved bound; the cost to beat and, if it fell, that cover; the narrowed
    region; the variable to branch on, or -1; and the relaxed solution's set if that is whole, or else None.
    """
    m, n = len(cover.need), len(open_)
    rows, need, ample, costs, spent = np.zeros((m, n)), np.zeros(m), np.zeros(m), np.zeros(n), 0.0
    for r in range(m):
        need[r] = cover.need[r]
        for i in taken:
            need[r] -= cover.loss[r, i]
        for j in range(n):
            rows[r, j] = cover.loss[r, open_[j]]
        ample[r] = need[r] + cover.spare
    for i in taken:
        spent += cover.costs[i]
    for j in range(n):
        costs[j] = cover.costs[open_[j]]
    x, multipliers = relax(rows, need, costs)
    reduced, fate, found = costs.copy(), np.zeros(n, np.int64), taken
    bound, magnitude = _bound(rows, need, multipliers, reduced)
    bound += spent - 2 * EPSILON * (len(cover.costs) + m + 4) * (magnitude + spent + best)
    while bound <= best * cover.ratio - cover.step:
        chosen, cost = exchange(rows, ample, costs, x, reduced, best * cover.ratio - cover.step - spent)
        if not spent + cost < best:
            break
        for j in range(n):
            fate[j] = TAKEN if chosen[j] else OUT
        best, found = spent + cost, _split(taken, open_, fate)[0]
    gap = best * cover.ratio - cover.step - bound
    for j in range(n):
        fate[j] = OUT if reduced[j] > gap else TAKEN if -reduced[j] > gap else OPEN
    region, branch, whole = _split(taken, open_, fate), _branch(rows, multipliers, x, fate), True
    for j in range(n):
        if fate[j] == OPEN:
            whole &= not _WHOLE < x[j] < 1 - _WHOLE
            fate[j] = TAKEN if x[j] > 0.5 else OUT
    solution = _split(taken, open_, fate)[0] if whole else None
    return multipliers, bound, best, found, region, open_[branch] if branch >= 0 else -1, solution


@kernel
def branches(ranks: Floats, costs: Floats, taken: Ints, open_: Ints, variable: int) -> tuple:
    """The region without a variable, and the region with it.

    One variable *dominates* another if it costs no more and saves as much from every rival, going by the
    `ranks`. Swapping it in never harms a cover. So whatever the variable dominates leaves with it, and
    whatever strictly dominates it is taken with it.
    """
    without, with_ = np.zeros(len(open_), np.int64), np.zeros(len(open_), np.int64)
    for j, other in enumerate(open_):
        worse, better = costs[other] >= costs[variable], costs[other] <= costs[variable]
        for r in range(len(ranks)):
            worse &= ranks[r, other] <= ranks[r, variable]
            better &= ranks[r, other] >= ranks[r, variable]
        without[j] = OUT if worse else OPEN
        with_[j] = TAKEN if other == variable or (better and not worse) else OPEN
    return _split(taken, open_, without), _split(taken, open_, with_)
