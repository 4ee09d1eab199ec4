"""Block kernels for the present domain, in which each stored value may shrink to zero.

A pair's loss is its *size*, ``|node weight * value|``, times a unit loss that depends only on its *column*:
its feature, and the sign of that product. So a field's total loss needs only the sum of sizes in each column,
and losses are worked out just for the few pairs that are fixed. A field costs O(pairs + columns * rivals).

This is a compiled twin of `Inequalities.explain`, kept for the speed that benchmarks/explain.py measures.
Start at `explain_present`: `_rank` and `_choose` only guess a set, and `_decide` is the bound that proves it.
"""

from typing import NamedTuple

import numpy as np

from axsolve.linear.entries import Features, Targets, entry_positions, entry_starts, with_space
from axsolve.network.fields import Walker, walk, workspace
from axsolve.network.inputs import MAX_CELLS
from axsolve.numerics.compiled import kernel, leaf, reordering
from axsolve.numerics.exact import EPSILON, FLOOR, Floats, Ints, Mask
from axsolve.search.losses import (
    BUCKET_SHIFT,
    exceeds,
    fits,
    least_room,
    loss_of,
    spend,
    sum_depth,
    tightest,
    urgency,
)

_BUCKETS = 48 * 16
_LONG = 128  # pairs


class Columns(NamedTuple):
    """The class weights of every column: those of the features, then their negatives."""

    by_class: Floats
    by_column: Floats
    rough: np.ndarray  # `by_class` in float32, divided by `scale`, for ranking only
    scale: float

    @classmethod
    def of(cls, weights: Floats) -> "Columns":
        by_column = np.vstack([weights, -weights])
        by_class, scale = by_column.T.copy(), float(by_column.max()) or 1.0
        return cls(by_class, by_column, (by_class / scale).astype(np.float32), scale)


class Sheet(NamedTuple):
    """Memory for one target after another. Allocating for each would cost as much as the work."""

    node: Ints  # per pair of the field, in its order
    column: Ints
    size: Floats
    following: Ints  # the next pair in the same bucket of scores
    mass: Floats  # per column: the sum of sizes
    gain: np.ndarray  # per column: the score of a pair of size 1
    first: Ints  # per bucket
    taken: Ints  # per pair taken: which it is, whether it stays fixed, and its losses
    fixed: Mask
    loss: Floats
    bare: Floats  # per rival: the room with nothing fixed
    room: Floats


@kernel
def _sheet(columns: Columns, pairs: int) -> Sheet:
    width, rivals = columns.by_column.shape[0], columns.by_column.shape[1] - 1
    return Sheet(
        np.empty(pairs, np.int32),
        np.empty(pairs, np.uint32),
        np.empty(pairs),
        np.empty(pairs, np.int32),
        np.empty(width),
        np.empty(width, np.float32),
        np.empty(_BUCKETS, np.int32),
        np.empty(pairs, np.int32),
        np.empty(pairs, np.bool_),
        np.empty((rivals, pairs)),
        np.empty(rivals),
        np.empty(rivals),
    )


@reordering
def _total_loss(mass: Floats, own: Floats, rival: Floats) -> float:
    total = 0.0
    for column in range(len(mass)):
        contrast = own[column] - rival[column]
        total += mass[column] * (contrast if contrast > 0 else 0.0)
    return total


@leaf
def _lay_out(features: Features, nodes: Ints, weight: Floats, sheet: Sheet) -> int:
    """Put a field's pairs on the sheet. Returns the number of columns in use."""
    at, one, width = np.uint64(0), np.uint64(1), features.class_weights.shape[1]
    for positive in range(width):
        sheet.mass[positive] = 0.0
    used = width
    for slot in range(len(nodes)):
        node, scale = nodes[slot], weight[slot]
        entry, stop = np.uint64(features.indptr[node]), np.uint64(features.indptr[node + 1])
        while entry < stop:  # unsigned indices skip Numba's test for negative ones
            column, size = np.uint32(features.indices[entry]), scale * features.value[entry]
            if size < 0:
                for negative in range(used, 2 * width):
                    sheet.mass[negative] = 0.0
                column, size, used = np.uint32(column + width), -size, 2 * width
            sheet.node[at], sheet.column[at], sheet.size[at] = node, column, size
            sheet.mass[column] += size
            at, entry = at + one, entry + one
    return used


@leaf
def _find_bare(columns: Columns, sheet: Sheet, width: int, prediction: int, slack: Floats) -> None:
    for r in range(len(slack)):
        rival = columns.by_class[r + (r >= prediction)]
        sheet.bare[r] = slack[r] - _total_loss(sheet.mass[:width], columns.by_class[prediction], rival)


@leaf
def _take(columns: Columns, sheet: Sheet, prediction: int, i: int, at: int) -> float:
    """Fix pair i as the `at`-th, and give its losses back to the rooms. Returns the least room."""
    column, size, place, least = sheet.column[i], sheet.size[i], np.uint64(at), np.inf
    own = columns.by_column[column, np.uint64(prediction)]
    for r in range(len(sheet.room)):
        contrast = own - columns.by_column[column, np.uint64(r + (r >= prediction))]
        loss = size * (contrast if contrast > 0 else 0.0)
        room = sheet.room[r] + loss
        sheet.loss[r, place], sheet.room[r], least = loss, room, room if room < least else least
    sheet.taken[place], sheet.fixed[place] = i, True
    return least


@leaf
def _rank(
    columns: Columns, sheet: Sheet, count: int, width: int, prediction: int, slack: Floats, spare: float
) -> None:
    """Link the pairs of each bucket of scores into a list, the best bucket first."""
    gain, own, most, top = sheet.gain, columns.rough[prediction], FLOOR, 0.0
    for column in range(width):
        gain[column] = 0
    for r in range(len(slack)):
        most = max(most, urgency(slack[r], sheet.bare[r], spare))
    for r in range(len(slack)):
        rival = columns.rough[r + (r >= prediction)]
        multiplier = np.float32(urgency(slack[r], sheet.bare[r], spare) / most)
        top += multiplier * (slack[r] - sheet.bare[r]) / columns.scale  # the sum of all scores
        for column in range(width if multiplier > 0 else 0):
            contrast = own[column] - rival[column]
            gain[column] += multiplier * (contrast if contrast > 0 else np.float32(0))
    highest, following = np.float64(top).view(np.int64) >> BUCKET_SHIFT, sheet.following
    for i in range(count):  # a loop of its own, so that it may use vector instructions
        bits = np.float64(sheet.size[i] * gain[sheet.column[i]]).view(np.int64)
        following[i] = min(np.uint64(abs(highest - (bits >> BUCKET_SHIFT))), np.uint64(_BUCKETS - 1))
    for bucket in range(_BUCKETS):
        sheet.first[bucket] = -1
    for i in range(count):
        own_bucket = np.uint32(following[i])
        following[i], sheet.first[own_bucket] = sheet.first[own_bucket], i


@leaf
def _choose(columns: Columns, sheet: Sheet, count: int, prediction: int, spare: float) -> int:
    """`losses.choose` without the loss matrix. Returns how many pairs it took."""
    room, taken, bucket, i = sheet.room, 0, 0, np.int64(sheet.first[0])
    for r in range(len(room)):
        room[r] = sheet.bare[r]
    least = room[tightest(room)]
    while taken < count and not least > spare:
        while i < 0:
            bucket += 1
            i = np.int64(sheet.first[bucket])
        least = _take(columns, sheet, prediction, i, taken)
        taken, i = taken + 1, np.int64(sheet.following[np.uint64(i)])
    tight = tightest(room)
    for at in range(taken - 1, -1, -1):
        if room[tight] - sheet.loss[tight, at] > spare and fits(sheet.loss, at, 1.0, room, spare):
            sheet.fixed[at] = False
            spend(sheet.loss, at, 1.0, room)
            tight = tightest(room)
    return taken


@leaf
def _decide(sheet: Sheet, taken: int, error: float) -> float:
    """The least room if the fixed pairs are certainly an AXp, else NaN."""
    for r in range(len(sheet.room)):
        sheet.room[r] = sheet.bare[r] + loss_of(sheet.loss[r], sheet.fixed[:taken], np.bool_(True))
    return least_room(sheet.loss, sheet.room, sheet.fixed[:taken], error)


@leaf
def _list_fixed(sheet: Sheet, count: int, taken: int, n_features: int, listed: Ints) -> int:
    """Write the fixed pairs flat, and count them. A long list goes node by node, which packs well."""
    size, order = 0, sheet.taken
    for at in range(taken):
        order[size] = order[at]
        size += sheet.fixed[at]
    if size > _LONG:
        for i in range(count):
            sheet.fixed[i] = False
        for at in range(size):
            sheet.fixed[order[at]] = True
        at = 0
        for i in range(count):
            order[at] = i
            at += sheet.fixed[i]
    for at in range(size):
        column = sheet.column[order[at]]
        listed[2 * at] = sheet.node[order[at]]
        listed[2 * at + 1] = column - n_features * (column >= n_features)
    return size


@leaf
def _error(targets: Targets, t: int, n_nodes: int, width: int, count: int) -> float:
    """A bound on the error of a room less one more loss."""
    return targets.error[t] + EPSILON * (n_nodes + width + sum_depth(count)) * targets.magnitude[t]


@kernel
def explain_present(walker: Walker, features: Features, columns: Columns, targets: Targets) -> tuple:
    """Whether each target's proposal is proved an AXp, its size, and all the pairs, flat."""
    work, sheet = workspace(len(walker.indptr) - 1), _sheet(columns, np.int64(0))
    proved, sizes = np.zeros(len(targets.nodes), np.bool_), np.zeros(len(targets.nodes), np.int64)
    listed, used, n_features = np.empty(0, np.int32), 0, features.class_weights.shape[1]
    for t in range(len(sizes)):
        slack, prediction = targets.slack[t], targets.predictions[t]
        if not exceeds(slack, -targets.error[t]):
            proved[t], sizes[t] = True, -1
            continue
        nodes, weight = walk(walker, targets.nodes[t], work)
        count = entry_starts(features, nodes)[-1]
        if count * len(slack) > MAX_CELLS:
            continue
        if count > len(sheet.node):
            sheet = _sheet(columns, count + count // 2)
        width = _lay_out(features, nodes, weight, sheet)
        error = _error(targets, t, len(nodes), width, count)
        _find_bare(columns, sheet, width, prediction, slack)
        _rank(columns, sheet, count, width, prediction, slack, 2 * error)
        taken = _choose(columns, sheet, count, prediction, 2 * error)
        proved[t] = _decide(sheet, taken, error) > 0
        listed = with_space(listed, used, 2 * taken)
        sizes[t] = _list_fixed(sheet, count, taken, n_features, listed[used:])
        used += 2 * sizes[t]
    return proved, sizes, listed[:used].copy()


@kernel
def confirm_present(
    walker: Walker, features: Features, columns: Columns, targets: Targets, ends: Ints, listed: Ints
) -> Floats:
    """Per target, the least room if its listed pairs are certainly an AXp, else NaN."""
    work, sheet = workspace(len(walker.indptr) - 1), _sheet(columns, np.int64(0))
    least = np.full(len(targets.nodes), np.nan)
    for t in range(len(least)):
        nodes, weight = walk(walker, targets.nodes[t], work)
        starts, prediction = entry_starts(features, nodes), targets.predictions[t]
        if starts[-1] * len(sheet.bare) > MAX_CELLS:
            continue
        fixed = entry_positions(features, nodes, work[0], starts, listed[ends[t] : ends[t + 1]])
        if len(fixed) < ends[t + 1] - ends[t]:
            continue
        if starts[-1] > len(sheet.node):
            sheet = _sheet(columns, starts[-1] + starts[-1] // 2)
        width = _lay_out(features, nodes, weight, sheet)
        _find_bare(columns, sheet, width, prediction, targets.slack[t])
        for at in range(len(fixed)):
            _take(columns, sheet, prediction, fixed[at], at)
        least[t] = _decide(sheet, len(fixed), _error(targets, t, len(nodes), width, starts[-1]))
    return least
