"""Kernels over a loss matrix: ``loss[r, i]`` is the most that freeing variable i takes from rival r's margin.

A rival's *slack* is its margin at the input, less the required margin. Its *room* is the slack less the
losses of the free variables. A set is sufficient iff every room is positive.

`choose` is a heuristic that nothing relies on. `rooms` and `least_room` decide, under an error bound.
"""

import numpy as np

from axsolve.numerics.compiled import kernel, leaf, reordering
from axsolve.numerics.exact import Floats, Ints, Mask

BLOCK = 512
_BUCKETS = 384
BUCKET_SHIFT = 48  # drops all but a float64's exponent and 4 leading bits: 16 buckets an octave


@leaf
def sum_depth(count: int) -> int:
    """The most roundings that a term meets in `loss_of`."""
    return min(count, BLOCK) + count // BLOCK + 8


@reordering
def _masked_sum(values: Floats, mask: Mask, wanted: bool) -> float:
    total = 0.0
    for i in range(len(mask)):
        value = values[i]
        total += value if mask[i] == wanted else 0.0
    return total


@leaf
def loss_of(losses: Floats, mask: Mask, wanted: bool) -> float:
    """The sum of the losses whose mask is as wanted. Summing in blocks keeps the error bound small."""
    total = 0.0
    for start in range(0, len(mask), BLOCK):
        total += _masked_sum(losses[start:], mask[start : start + BLOCK], wanted)
    return total


@kernel
def rooms(loss: Floats, slack: Floats, fixed: Mask) -> Floats:
    """Each rival's room."""
    room = np.empty(len(slack))
    for r in range(len(room)):
        room[r] = slack[r] - loss_of(loss[r], fixed, np.bool_(False))
    return room


@leaf
def exceeds(values: Floats, bound: float) -> bool:
    """Whether every value is above the bound."""
    above = True
    for value in values:
        above &= value > bound
    return above


@leaf
def fits(loss: Floats, i: int, scale: float, room: Floats, spare: float) -> bool:
    """Whether every rival has more than `spare` left after losing ``scale * loss[:, i]``."""
    fit = True
    for r in range(len(room)):
        fit &= room[r] - scale * loss[r, i] > spare
    return fit


@leaf
def spend(loss: Floats, i: int, scale: float, room: Floats) -> None:
    """Take ``scale * loss[:, i]`` from the rooms."""
    for r in range(len(room)):
        room[r] -= scale * loss[r, i]


@kernel
def weighted(loss: Floats, multipliers: Floats) -> Floats:
    """``multipliers @ loss``, in an order that does not depend on the BLAS."""
    score = np.zeros(loss.shape[1])
    for r in range(len(multipliers)):
        row, multiplier = loss[r], multipliers[r]
        if multiplier > 0:
            for i in range(len(score)):
                score[i] += multiplier * row[i]
    return score


@leaf
def tightest(room: Floats) -> int:
    """The rival with the least room. Asking it first settles most questions about one variable."""
    tight = 0
    for r in range(len(room)):
        if room[r] < room[tight]:
            tight = r
    return tight


@kernel
def _objections(loss: Floats, room: Floats, spare: float) -> Ints:
    """Per variable, how many rivals it does not fit: `fits` for all at once, with vector instructions."""
    count = np.zeros(loss.shape[1], np.int64)
    for r in range(len(room)):
        row, own = loss[r], room[r]
        for i in range(len(count)):
            count[i] += own - row[i] <= spare
    return count


@kernel
def least_room(loss: Floats, room: Floats, fixed: Mask, error: float) -> float:
    """The least room, if all are certainly positive and freeing any fixed variable certainly exhausts one."""
    objections, needless = _objections(loss, room, -error), False
    for i in range(len(fixed)):
        needless |= fixed[i] & (objections[i] == 0)
    return room[tightest(room)] if exceeds(room, error) and not needless else np.nan


@leaf
def urgency(slack: float, bare: float, spare: float) -> float:
    """How much a rival's losses count in a ranking, given its room with nothing fixed.

    Its *need* is what fixed variables must save. It counts by ``need^3 / slack``, so only if it can win.
    """
    need = max(spare - bare, 0.0)
    return need * need * need / max(slack, spare)


@kernel
def _best_first(score: Floats) -> np.ndarray:
    """Positions by falling score, to within 6%: a counting sort on the scores' leading bits."""
    bits, top = score.view(np.int64), 0
    for i in range(len(bits)):
        top = max(top, bits[i])
    bucket = np.empty(len(bits), np.uint32)
    for i in range(len(bits)):
        bucket[i] = min((top >> BUCKET_SHIFT) - (bits[i] >> BUCKET_SHIFT), _BUCKETS - 1)
    start = np.zeros(_BUCKETS, np.uint32)
    for i in range(len(bits)):
        start[bucket[i]] += 1
    total = 0
    for b in range(_BUCKETS):
        total, start[b] = total + start[b], total
    order = np.empty(len(bits), np.uint32)
    for i in range(len(bits)):
        order[start[bucket[i]]] = i
        start[bucket[i]] += 1
    return order


@kernel
def choose(loss: Floats, slack: Floats, spare: float) -> Mask:
    """A small set that leaves each rival more than `spare`: fix the best first, then delete backwards.

    That is a compiled twin of `deletion.shrink`, which would call a kernel for each variable.
    """
    fixed = np.zeros(loss.shape[1], np.bool_)
    room = rooms(loss, slack, fixed)
    multipliers, need = np.empty(len(room)), 0.0
    for r in range(len(room)):
        multipliers[r] = urgency(slack[r], room[r], spare)
        need -= multipliers[r] * room[r]
    score, taken = weighted(loss, multipliers), 0
    order = _best_first(score)
    while taken < len(order) and need > score[order[taken]]:  # so far not even the needs' weighted sum is met
        fixed[order[taken]] = True
        need, taken = need - score[order[taken]], taken + 1
    room = rooms(loss, slack, fixed)
    while taken < len(order) and not exceeds(room, spare):
        fixed[order[taken]] = True
        spend(loss, np.int64(order[taken]), -1.0, room)
        taken += 1
    objections, hopeful = _objections(loss, room, spare), np.uint32(0)  # rooms only shrink from here
    for position in range(taken):
        order[hopeful] = i = order[position]
        hopeful = np.uint32(hopeful + (objections[i] == 0))
    for position in range(np.int64(hopeful) - 1, -1, -1):
        i = order[position]
        if fits(loss, i, 1.0, room, spare):
            fixed[i] = False
            spend(loss, i, 1.0, room)
    return fixed
