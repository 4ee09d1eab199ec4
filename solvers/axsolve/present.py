"""Block kernels for the present domain, in which each stored value may shrink to zero.

A pair's loss is its *size*, ``|node weight * value|``, times a unit loss that depends only on its *column*:
its feature, and the sign of that product. So a field's total loss needs only the sum of sizes in each column,
and losses are worked out just for the few pairs that are fixed. A field costs O(pairs + columns * rivals).
"""

from typing import NamedTuple

import numpy as np

from axsolve.compiled import kernel, leaf, reordering
from axsolve.exact import EPSILON, Floats, Ints
from axsolve.field import Features, Targets, Walker, appended, entry_positions, entry_starts, walk, workspace
from axsolve.inputs import MAX_CELLS
from axsolve.losses import exceeds, fits, least_room, rooms, spend, sum_depth, urgencies

_BUCKET_SHIFT = 48  # drops all but a float64's exponent and 4 leading bits: 16 buckets an octave
_BUCKETS = 48 * 16


class Columns(NamedTuple):
    """The class weights of every column: those of the features, then their negatives."""

    weights: Floats  # classes x columns
    rough: np.ndarray  # the same in float32, divided by `scale`, for ranking only
    scale: float

    @classmethod
    def of(cls, class_weights: Floats) -> "Columns":
        weights = np.hstack([class_weights, -class_weights])
        scale = float(weights.max()) or 1.0
        return cls(weights, (weights / scale).astype(np.float32), scale)


class Pairs(NamedTuple):
    """The stored entries of a field, in its order."""

    node: Ints
    column: Ints
    size: Floats
    mass: Floats  # the sum of sizes by column; it has no negative columns if no pair does


@leaf
def _fill(features: Features, nodes: Ints, weight: Floats, pairs: Pairs) -> bool:
    """Fill in the pairs. True if one has a negative column."""
    at, one, negative, width = np.uint64(0), np.uint64(1), False, np.uint32(len(pairs.mass) // 2)
    for slot in range(len(nodes)):
        node, scale = nodes[slot], weight[slot]
        entry, stop = np.uint64(features.indptr[node]), np.uint64(features.indptr[node + 1])
        while entry < stop:  # unsigned indices skip Numba's test for negative ones
            amount = scale * features.value[entry]
            column = np.uint32(features.indices[entry]) + width * np.uint32(amount < 0)
            pairs.node[at], pairs.column[at], pairs.size[at] = node, column, abs(amount)
            pairs.mass[column] += abs(amount)
            negative |= amount < 0
            at, entry = at + one, entry + one
    return negative


@kernel
def _lay_out(features: Features, nodes: Ints, weight: Floats, count: int) -> Pairs:
    width = features.class_weights.shape[1]
    node, column, size = np.empty(count, np.int32), np.empty(count, np.uint32), np.empty(count)
    mass = np.zeros(2 * width)
    negative = _fill(features, nodes, weight, Pairs(node, column, size, mass))
    return Pairs(node, column, size, mass[: width * (1 + negative)])


@reordering
def _total_loss(mass: Floats, own: Floats, rival: Floats) -> float:
    total = 0.0
    for column in range(len(mass)):
        total += mass[column] * (own[column] - rival[column] if own[column] > rival[column] else 0.0)
    return total


@kernel
def _bare_rooms(columns: Columns, pairs: Pairs, prediction: int, slack: Floats) -> Floats:
    """The rooms with nothing fixed."""
    room = np.empty(len(slack))
    for r in range(len(room)):
        rival = columns.weights[r + (r >= prediction)]
        room[r] = slack[r] - _total_loss(pairs.mass, columns.weights[prediction], rival)
    return room


@leaf
def _put_losses(columns: Columns, pairs: Pairs, i: int, prediction: int, loss: Floats, at: int) -> None:
    column = pairs.column[i]
    own = columns.weights[prediction, column]
    for r in range(len(loss)):
        contrast = own - columns.weights[r + (r >= prediction), column]
        loss[r, at] = pairs.size[i] * (contrast if contrast > 0 else 0.0)


@leaf
def _add_gains(gain: np.ndarray, multiplier: float, own: np.ndarray, rival: np.ndarray) -> None:
    for column in range(len(gain)):
        contrast = own[column] - rival[column]
        gain[column] += multiplier * (contrast if contrast > 0 else np.float32(0))


@leaf
def _chain(pairs: Pairs, gain: np.ndarray, top: float, first: Ints, following: Ints) -> None:
    """Link the pairs of each bucket of scores into a list. No score is above `top`."""
    highest = np.float64(top).view(np.int64) >> _BUCKET_SHIFT
    for i in range(len(following)):
        bits = np.float64(pairs.size[i] * gain[pairs.column[i]]).view(np.int64)
        bucket = min(np.uint64(max(highest - (bits >> _BUCKET_SHIFT), 0)), np.uint64(_BUCKETS - 1))
        following[i], first[bucket] = first[bucket], i


@kernel
def _choose(
    columns: Columns, pairs: Pairs, prediction: int, slack: Floats, bare: Floats, spare: float
) -> Ints:
    """`losses.choose` without the loss matrix: the positions of the pairs to fix."""
    multipliers, gain, top = urgencies(slack, bare, spare), np.zeros(len(pairs.mass), np.float32), 0.0
    for r in range(len(bare)):
        if multipliers[r] > 0:
            rival = columns.rough[r + (r >= prediction)]
            _add_gains(gain, np.float32(multipliers[r]), columns.rough[prediction], rival)
            top += multipliers[r] * (slack[r] - bare[r]) / columns.scale
    first, following = np.full(_BUCKETS, -1, np.int32), np.empty(len(pairs.size), np.int32)
    _chain(pairs, gain, top, first, following)

    taken, loss = np.empty(len(following), np.int64), np.empty((len(bare), len(following)))
    room, count, bucket, i = bare.copy(), 0, 0, np.int64(first[0])
    while count < len(taken) and not exceeds(room, spare):
        while i < 0:
            bucket += 1
            i = first[bucket]
        _put_losses(columns, pairs, i, prediction, loss, count)
        spend(loss, count, -1.0, room)
        taken[count], count, i = i, count + 1, following[i]
    start = count
    for at in range(count - 1, -1, -1):
        if fits(loss, at, 1.0, room, spare):
            spend(loss, at, 1.0, room)
        else:
            start -= 1
            taken[start] = taken[at]
    return taken[start:count]


@kernel
def _decide(
    columns: Columns, pairs: Pairs, fixed: Ints, prediction: int, bare: Floats, error: float
) -> float:
    loss = np.empty((len(bare), len(fixed)))
    for at in range(len(fixed)):
        _put_losses(columns, pairs, fixed[at], prediction, loss, at)
    room = rooms(loss, np.zeros(len(bare)), np.zeros(len(fixed), np.bool_))  # minus what fixing them saves
    for r in range(len(room)):
        room[r] = bare[r] - room[r]
    return least_room(loss, room, np.full(len(fixed), True), error)


@leaf
def _error(targets: Targets, t: int, n_nodes: int, pairs: Pairs) -> float:
    """A bound on the error of a room less one more loss."""
    depth = n_nodes + len(pairs.mass) + sum_depth(len(pairs.size))
    return targets.error[t] + EPSILON * depth * targets.magnitude[t]


@kernel
def explain_present(walker: Walker, features: Features, columns: Columns, targets: Targets) -> tuple:
    """Whether each target's proposal is proved an AXp, its size, and all the pairs, flat."""
    work, width = workspace(len(walker.indptr) - 1), features.class_weights.shape[1]
    proved, sizes = np.zeros(len(targets.nodes), np.bool_), np.zeros(len(targets.nodes), np.int64)
    listed, used = np.empty(0, np.int32), 0
    for t in range(len(sizes)):
        slack, prediction = targets.slack[t].copy(), targets.predictions[t]
        if not exceeds(slack, -targets.error[t]):
            proved[t], sizes[t] = True, -1
            continue
        nodes, weight = walk(walker, targets.nodes[t], work)
        count = entry_starts(features, nodes)[-1]
        if count * len(slack) > MAX_CELLS:
            continue
        pairs = _lay_out(features, nodes, weight, count)
        bare, error = _bare_rooms(columns, pairs, prediction, slack), _error(targets, t, len(nodes), pairs)
        fixed = _choose(columns, pairs, prediction, slack, bare, 2 * error)
        proved[t], sizes[t] = _decide(columns, pairs, fixed, prediction, bare, error) > 0, len(fixed)
        flat = np.empty(2 * len(fixed), np.int32)
        for k, i in enumerate(fixed):
            flat[2 * k], flat[2 * k + 1] = pairs.node[i], pairs.column[i] - width * (pairs.column[i] >= width)
        listed, used = appended(listed, used, flat), used + len(flat)
    return proved, sizes, listed[:used]


@kernel
def confirm_present(
    walker: Walker, features: Features, columns: Columns, targets: Targets, ends: Ints, listed: Ints
) -> Floats:
    """Per target, the least room if its listed pairs are certainly an AXp, else NaN."""
    least, work = np.full(len(targets.nodes), np.nan), workspace(len(walker.indptr) - 1)
    for t in range(len(least)):
        nodes, weight = walk(walker, targets.nodes[t], work)
        starts, prediction = entry_starts(features, nodes), targets.predictions[t]
        if starts[-1] * len(targets.slack[t]) > MAX_CELLS:
            continue
        fixed = entry_positions(features, nodes, work[0], starts, listed[ends[t] : ends[t + 1]])
        if len(fixed) == ends[t + 1] - ends[t]:
            pairs = _lay_out(features, nodes, weight, starts[-1])
            bare = _bare_rooms(columns, pairs, prediction, targets.slack[t].copy())
            least[t] = _decide(columns, pairs, fixed, prediction, bare, _error(targets, t, len(nodes), pairs))
    return least
