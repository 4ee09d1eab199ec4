"""Block kernels for the present domain, in which each stored value may shrink to zero.

A pair's loss is its *size*, ``node weight * value``, times a contrast of its feature's weights, if that is
positive. Losses are worked out just for the few pairs that are fixed; the rest count through `totals`.

This is a compiled twin of `Inequalities.explain`, kept for the speed that benchmarks/explain.py measures.
Start at `explain_present`: `_rank` and `_choose` only guess a set, and `_decide` is the bound that proves it.
"""

from typing import Any, NamedTuple

import numpy as np

from axsolve.linear.entries import Features, Targets, entry_positions, fill_starts, with_space
from axsolve.linear.totals import Totals, lanes_of_loss, no_totals, sum_field
from axsolve.network.fields import Walker, Workspace, reach, workspace
from axsolve.network.inputs import MAX_CELLS
from axsolve.numerics import lanes
from axsolve.numerics.compiled import inner, kernel, small
from axsolve.numerics.exact import EPSILON, FLOOR, Floats, Ints
from axsolve.search.losses import BLOCK, BUCKET_SHIFT, exceeds, sum_depth, tightest, urgency

_BUCKETS = 48 * 16
_LONG = 128  # pairs


class Weights(NamedTuple):
    """The class weights, laid out for these kernels."""

    by_feature: Floats  # padded to whole `lanes`
    #: For ranking only: classes x features in float32, divided by `scale`. If any size can be negative, the
    #: weights' negatives follow as further columns.
    rough: np.ndarray
    scale: float

    @classmethod
    def of(cls, weights: Floats, signed: bool) -> "Weights":
        scale = float(np.abs(weights).max()) or 1.0
        rough = (weights.T / scale).astype(np.float32)
        return cls(
            lanes.padded(weights), lanes.padded(np.hstack([rough, -rough]) if signed else rough), scale
        )


class Field(NamedTuple):
    """A target's pairs, numbered node by node."""

    nodes: Ints
    weight: Floats
    starts: Ints  # each node's first pair, and then their count


class Sheet(NamedTuple):
    """Memory for one target after another. Allocating for each would cost as much as the work."""

    slot: Ints  # per pair: its node's position in the field
    following: Ints  # the next pair in the same bucket of scores
    gain: np.ndarray  # per column of `rough`: the score of a pair of size 1
    first: Ints  # per bucket
    taken: Ints  # per pair taken: which it is, its feature and its size
    feature: Ints
    size: Floats
    bare: Floats  # per class, in whole `lanes`: the room with nothing fixed. Infinite unless it is a rival.
    room: Floats


@kernel
def _sheet(weights: Weights, pairs: int) -> Sheet:
    return Sheet(
        np.empty(pairs, np.uint32),
        np.empty(pairs, np.int32),
        np.empty(weights.rough.shape[1], np.float32),
        np.empty(_BUCKETS, np.int32),
        np.empty(pairs, np.uint32),
        np.empty(pairs, np.uint32),
        np.empty(pairs),
        np.empty(weights.by_feature.shape[1]),
        np.empty(weights.by_feature.shape[1]),
    )


@inner
def _walk(walker: Walker, features: Features, target: int, work: Workspace, starts: Ints) -> int:
    """Returns the number of nodes in the field."""
    count = reach(walker, target, work)
    fill_starts(features, work.nodes[:count], starts)
    return count


@small
def _find_bare(
    features: Features, weights: Weights, field: Field, targets: Targets, t: int, totals: Totals, sheet: Sheet
) -> float:
    """Returns a bound on the error of a room less one more loss."""
    prediction = targets.predictions[t]
    sum_field(features, weights.by_feature, field.nodes, field.weight, prediction, totals)
    for other in range(len(sheet.bare)):
        sheet.bare[other] = np.inf
    for r in range(targets.slack.shape[1]):
        rival = r + (r >= prediction)
        sheet.bare[rival] = targets.slack[t, r] - totals.field[rival]
    depth = len(field.nodes) + len(weights.by_feature) + sum_depth(field.starts[-1])
    return targets.error[t] + EPSILON * depth * targets.magnitude[t]


@small
def _take(features: Features, field: Field, sheet: Sheet, i: int, at: int) -> None:
    """Make pair i the `at`-th that is taken."""
    slot = sheet.slot[i]
    entry = np.uint32(features.indptr[np.uint32(field.nodes[slot])] + (i - field.starts[slot]))
    sheet.taken[at], sheet.feature[at] = i, features.indices[entry]
    sheet.size[at] = field.weight[slot] * features.value[entry]


@small
def _loss(weights: Weights, sheet: Sheet, own: int, at: int, first: int) -> Any:
    """The losses of a pair that is taken, against the classes from `first` on."""
    return lanes_of_loss(sheet.size[at], weights.by_feature[sheet.feature[at]], own, first)


@small
def _fits(weights: Weights, sheet: Sheet, own: int, at: int, spare: float) -> bool:
    """Whether every rival has more than `spare` left without this pair."""
    fit = True
    for first in range(0, len(sheet.room), lanes.COUNT):
        fit &= lanes.all_above(lanes.load(sheet.room, first) - _loss(weights, sheet, own, at, first), spare)
    return fit


@small
def _shift(weights: Weights, sheet: Sheet, own: int, at: int, sign: float, spare: float) -> bool:
    """Add a pair's losses to the rooms, or take them off. Returns whether all are then above `spare`."""
    enough = True
    for first in range(0, len(sheet.room), lanes.COUNT):
        room = lanes.load(sheet.room, first) + lanes.each(sign) * _loss(weights, sheet, own, at, first)
        lanes.store(sheet.room, first, room)
        enough &= lanes.all_above(room, spare)
    return enough


@inner
def _find_gains(weights: Weights, sheet: Sheet, prediction: int, slack: Floats, spare: float) -> float:
    """Weigh each column's contrasts by the rivals' `urgency`. Returns the sum of all pairs' scores."""
    gain, own, most, top = sheet.gain, weights.rough[prediction], FLOOR, 0.0
    for column in range(len(gain)):
        gain[column] = 0
    for r in range(len(slack)):
        most = max(most, urgency(slack[r], sheet.bare[r + (r >= prediction)], spare))
    for r in range(len(slack)):
        rival, bare = weights.rough[r + (r >= prediction)], sheet.bare[r + (r >= prediction)]
        multiplier = np.float32(urgency(slack[r], bare, spare) / most)
        top += multiplier * (slack[r] - bare) / weights.scale
        for column in range(len(gain) if multiplier > 0 else 0):
            contrast = own[column] - rival[column]
            gain[column] += multiplier * (contrast if contrast > 0 else np.float32(0))
    return top


@inner
def _rank(features: Features, field: Field, sheet: Sheet, top: float) -> None:
    """Link the pairs of each bucket of scores into a list, the best bucket first."""
    score, following = sheet.size, sheet.following  # no pair is taken yet
    at, one, width = np.uint64(0), np.uint64(1), np.uint32(features.class_weights.shape[1])
    for slot in range(len(field.nodes)):
        node, scale = np.uint32(field.nodes[slot]), field.weight[slot]
        entry, stop = np.uint64(features.indptr[node]), np.uint64(features.indptr[node + one])
        while entry < stop:  # unsigned indices skip Numba's test for negative ones
            column, size = np.uint32(features.indices[entry]), scale * features.value[entry]
            if size < 0:
                column = np.uint32(column + width)
            sheet.slot[at], score[at] = slot, size * sheet.gain[column]
            at, entry = at + one, entry + one
    count, highest = field.starts[-1], np.float64(top).view(np.int64) >> BUCKET_SHIFT
    for i in range(count):  # a loop of its own, so that it may use vector instructions
        below = np.int32(highest - (np.float64(abs(score[i])).view(np.int64) >> BUCKET_SHIFT))
        following[i] = min(np.uint32(abs(below)), np.uint32(_BUCKETS - 1))
    for bucket in range(_BUCKETS):
        sheet.first[bucket] = -1
    for i in range(count):
        own_bucket = np.uint32(following[i])
        following[i], sheet.first[own_bucket] = sheet.first[own_bucket], i


@inner
def _choose(features: Features, weights: Weights, field: Field, sheet: Sheet, own: int, spare: float) -> int:
    """`losses.choose` without the loss matrix. Returns how many pairs stay taken."""
    for other in range(len(sheet.room)):
        sheet.room[other] = sheet.bare[other]
    enough, taken, bucket, i = exceeds(sheet.room, spare), 0, 0, np.int64(sheet.first[0])
    while taken < field.starts[-1] and not enough:
        while i < 0:
            bucket += 1
            i = np.int64(sheet.first[bucket])
        _take(features, field, sheet, np.uint32(i), np.uint64(taken))
        enough = _shift(weights, sheet, own, np.uint64(taken), 1.0, spare)
        taken, i = taken + 1, np.int64(sheet.following[np.uint64(i)])
    for at in range(taken - 1, -1, -1):
        if _fits(weights, sheet, own, np.uint64(at), spare):
            _shift(weights, sheet, own, np.uint64(at), -1.0, spare)
            taken -= 1
            _take(features, field, sheet, sheet.taken[taken], np.uint64(at))  # the last fills the gap
    return taken


@inner
def _decide(weights: Weights, sheet: Sheet, own: int, taken: int, error: float) -> float:
    """The least room if the pairs taken are certainly an AXp, else NaN."""
    for first in range(0, len(sheet.room), lanes.COUNT):
        room = lanes.load(sheet.bare, first)
        for start in range(0, taken, BLOCK):
            saved = lanes.each(0.0)
            for at in range(np.uint64(start), np.uint64(min(start + BLOCK, taken))):
                saved = saved + _loss(weights, sheet, own, at, first)
            room = room + saved
        lanes.store(sheet.room, first, room)
    needless = False
    for at in range(np.uint64(taken)):
        needless |= _fits(weights, sheet, own, at, -error)
    return sheet.room[tightest(sheet.room)] if exceeds(sheet.room, error) and not needless else np.nan


@inner
def _list_taken(field: Field, sheet: Sheet, taken: int, listed: Ints) -> None:
    """Write the pairs flat. A long list goes node by node, which packs well."""
    if taken > _LONG:
        for i in range(field.starts[-1]):
            sheet.following[i] = -1
        for at in range(taken):
            sheet.following[sheet.taken[at]] = sheet.feature[at]
        place = np.uint64(0)
        for i in range(field.starts[-1]):
            sheet.taken[place], sheet.feature[place] = i, sheet.following[i]
            place += np.uint64(sheet.following[i] >= 0)
    for at in range(taken):
        listed[2 * at], listed[2 * at + 1] = field.nodes[sheet.slot[sheet.taken[at]]], sheet.feature[at]


@kernel
def explain_present(walker: Walker, features: Features, weights: Weights, targets: Targets) -> tuple:
    """Whether each target's proposal is proved an AXp, its size, and the list of a `FixedSets`, flat."""
    work, starts = workspace(len(walker.indptr) - 1), np.empty(len(walker.indptr), np.int64)
    sheet, totals = _sheet(weights, np.int64(0)), no_totals(weights.by_feature.shape[1])
    proved, sizes = np.zeros(len(targets.nodes), np.bool_), np.zeros(len(targets.nodes), np.int64)
    listed, ends = np.empty(0, np.int32), np.zeros(len(sizes) + 1, np.int64)
    for t in range(len(sizes)):
        ends[t + 1] = ends[t]
        slack, prediction = targets.slack[t], targets.predictions[t]
        if not exceeds(slack, -targets.error[t]):
            proved[t], sizes[t] = True, -1
            continue
        n_nodes = _walk(walker, features, targets.nodes[t], work, starts)
        field, count = Field(work.nodes[:n_nodes], work.weight, starts[: n_nodes + 1]), starts[n_nodes]
        if count * len(slack) > MAX_CELLS:
            continue
        if count > len(sheet.slot):
            sheet = _sheet(weights, count + count // 2)
        error = _find_bare(features, weights, field, targets, t, totals, sheet)
        _rank(features, field, sheet, _find_gains(weights, sheet, prediction, slack, 2 * error))
        taken = _choose(features, weights, field, sheet, prediction, 2 * error)
        proved[t] = _decide(weights, sheet, prediction, taken, error) > 0
        listed = with_space(listed, 2 * ends[t], 2 * taken)
        _list_taken(field, sheet, taken, listed[2 * ends[t] :])
        sizes[t], ends[t + 1] = taken, ends[t] + taken
    return proved, sizes, ends, listed[: 2 * ends[-1]].copy()


@kernel
def confirm_present(
    walker: Walker, features: Features, weights: Weights, targets: Targets, ends: Ints, listed: Ints
) -> Floats:
    """Per target, the least room if its listed pairs are certainly an AXp, else NaN."""
    work, starts = workspace(len(walker.indptr) - 1), np.empty(len(walker.indptr), np.int64)
    sheet, totals = _sheet(weights, np.int64(0)), no_totals(weights.by_feature.shape[1])
    least = np.full(len(targets.nodes), np.nan)
    for t in range(len(least)):
        n_nodes, pairs = (
            _walk(walker, features, targets.nodes[t], work, starts),
            listed[ends[t] : ends[t + 1]],
        )
        field, count = Field(work.nodes[:n_nodes], work.weight, starts[: n_nodes + 1]), starts[n_nodes]
        if count * targets.slack.shape[1] > MAX_CELLS:
            continue
        fixed = entry_positions(features, field.nodes, work.slot, field.starts, pairs)
        if len(fixed) < len(pairs):
            continue
        if count > len(sheet.slot):
            sheet = _sheet(weights, count + count // 2)
        error = _find_bare(features, weights, field, targets, t, totals, sheet)
        for at in range(len(fixed)):
            sheet.slot[fixed[at]] = work.slot[pairs[at, 0]]
            _take(features, field, sheet, np.uint32(fixed[at]), np.uint64(at))
        least[t] = _decide(weights, sheet, targets.predictions[t], len(fixed), error)
    return least
