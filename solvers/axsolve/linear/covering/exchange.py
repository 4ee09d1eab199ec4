"""Rounding a relaxed cover by local exchanges. A heuristic: it finds sets, and proves no bound."""

import numpy as np

from axsolve.numerics.compiled import kernel, leaf
from axsolve.numerics.exact import Floats, Ints, Mask

_NEAR = 24  # candidates on each side of a swap


@leaf
def _shortfall(rows: Floats, short: Floats, added: int, dropped: int) -> float:
    """What the rows would still lack in all; -1 adds or drops nothing."""
    total = 0.0
    for r in range(len(short)):
        change = (rows[r, added] if added >= 0 else 0.0) - (rows[r, dropped] if dropped >= 0 else 0.0)
        total += max(short[r] - change, 0.0)
    return total


@leaf
def _nearest(reduced: Floats, chosen: Mask, wanted: bool, found: Ints) -> int:
    """List the variables on one side whose reduced costs speak most for changing sides. Returns how many."""
    count, sign = 0, -1.0 if wanted else 1.0
    for j in range(len(chosen)):
        if chosen[j] == wanted and (count < len(found) or sign * reduced[j] < sign * reduced[found[-1]]):
            count = min(count + 1, len(found))
            at = count - 1
            while at and sign * reduced[j] < sign * reduced[found[at - 1]]:
                found[at], at = found[at - 1], at - 1
            found[at] = j
    return count


@leaf
def _toggle(rows: Floats, costs: Floats, j: int, chosen: Mask, short: Floats) -> float:
    """Move a variable to the other side. Returns the change in cost."""
    chosen[j] = not chosen[j]
    sign = 1.0 if chosen[j] else -1.0
    for r in range(len(short)):
        short[r] -= sign * rows[r, j]
    return sign * costs[j]


@kernel
def exchange(
    rows: Floats, need: Floats, costs: Floats, x: Floats, reduced: Floats, budget: float
) -> tuple[Mask, float]:
    """A cover within the budget and its cost, which is infinite if none is found.

    Starts from x rounded down, adds what helps most while the budget lasts, then swaps one for one.
    """
    chosen, short, spent = np.zeros(len(x), np.bool_), need.copy(), 0.0
    inside, outside = np.zeros(_NEAR, np.int64), np.zeros(_NEAR, np.int64)
    for j in range(len(x)):
        if x[j] > 1 - 1e-9:
            spent += _toggle(rows, costs, j, chosen, short)
    for _ in range(len(x) + _NEAR):
        lacking, added, dropped, best = _shortfall(rows, short, -1, -1), -1, -1, 0.0
        if lacking == 0:
            return chosen, spent if spent <= budget else np.inf
        for j in range(len(x)):
            if not chosen[j] and spent + costs[j] <= budget:
                gain = (lacking - _shortfall(rows, short, j, -1)) / (costs[j] + 1e-100)
                if gain > best:
                    added, best = j, gain
        if added < 0:
            best, n_outside = lacking * (1 - 1e-6), _nearest(reduced, chosen, False, outside)
            for a in range(_nearest(reduced, chosen, True, inside)):
                for b in range(n_outside):
                    i, j = inside[a], outside[b]
                    if spent + costs[j] - costs[i] <= budget:
                        left = _shortfall(rows, short, j, i)
                        if left < best:
                            added, dropped, best = j, i, left
            if added < 0:
                break
            spent += _toggle(rows, costs, dropped, chosen, short)
        spent += _toggle(rows, costs, added, chosen, short)
    return chosen, np.inf
