"""Kernels that lay out the stored entries of one target's receptive field, and their losses."""

from typing import NamedTuple

import numpy as np

from axsolve.numerics.compiled import kernel, leaf, small
from axsolve.numerics.exact import Floats, Ints


class Features(NamedTuple):
    """An `Inputs`, and the weights that map it to classes."""

    indptr: Ints
    indices: Ints
    value: Floats
    one_end: Floats
    other_end: Floats
    zero_one_end: Floats
    zero_other_end: Floats
    class_weights: Floats  # classes x features


class Targets(NamedTuple):
    """What is known of each target before its field is walked."""

    nodes: Ints
    predictions: Ints
    slack: Floats  # targets x rivals
    error: Floats  # of a slack, and of the losses as the walk's rounding leaves them
    magnitude: Floats  # bounds a slack plus all its losses


class Entries(NamedTuple):
    """The stored entries of a field, in its order."""

    starts: Ints  # where each node's entries begin, and where the last end
    features: Ints
    loss: Floats  # rivals x entries


@small
def fill_starts(features: Features, nodes: Ints, starts: Ints) -> None:
    starts[0] = count = 0
    for i in range(len(nodes)):
        count += features.indptr[np.uint32(nodes[i] + 1)] - features.indptr[np.uint32(nodes[i])]
        starts[i + 1] = count


@kernel
def entry_starts(features: Features, nodes: Ints) -> Ints:
    starts = np.empty(len(nodes) + 1, np.int64)
    fill_starts(features, nodes, starts)
    return starts


@leaf
def _take(values: Floats, positions: Ints, taken: Floats) -> None:
    for i in range(len(taken)):
        taken[i] = values[positions[i]]


@leaf
def _to_losses(row: Floats, own: Floats, one: Floats, other: Floats) -> None:
    """Turn a rival's weights into losses, given the predicted class's and each entry's two weighted moves."""
    for i in range(len(row)):
        contrast = own[i] - row[i]
        first, second = one[i] * contrast, other[i] * contrast
        row[i] = abs(first if first > second else second)  # abs only turns -0.0 into 0.0


@kernel
def gather(features: Features, nodes: Ints, weight: Floats, starts: Ints, prediction: int) -> Entries:
    """The loss of every stored entry of a field against every rival."""
    count = starts[-1]
    column = np.empty(count, np.uint32)  # unsigned indices skip Numba's test for negative ones
    one, other, own = np.empty(count), np.empty(count), np.empty(count)
    _, indices, value, one_end, other_end, _, _, class_weights = features
    for i in range(len(nodes)):
        shift, scale = np.uint64(features.indptr[nodes[i]] - starts[i]), weight[i]
        at, stop = np.uint64(starts[i]), np.uint64(starts[i + 1])
        while at < stop:
            entry = at + shift
            column[at] = indices[entry]
            one[at] = scale * (value[entry] - one_end[entry])
            other[at] = scale * (value[entry] - other_end[entry])
            at += np.uint64(1)
    _take(class_weights[prediction], column, own)
    loss = np.empty((len(class_weights) - 1, count))
    for r in range(len(loss)):
        _take(class_weights[r + (r >= prediction)], column, loss[r])
        _to_losses(loss[r], own, one, other)
    return Entries(starts, column, loss)


@leaf
def find(values: Ints, start: int, stop: int, wanted: int) -> int:
    """The position of a value in the sorted run ``values[start:stop]``, or -1."""
    low, high = np.int64(start), np.int64(stop)
    while low < high:
        middle = (low + high) // 2
        if values[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return int(low) if low < stop and values[low] == wanted else -1


@kernel
def entry_positions(features: Features, nodes: Ints, slots: Ints, starts: Ints, pairs: Ints) -> Ints:
    """Where some pairs are among a field's entries. Stops short at one that is not there, or that repeats."""
    positions, seen = np.empty(len(pairs), np.int64), np.zeros(starts[-1], np.bool_)
    for k in range(len(pairs)):
        node = pairs[k, 0]
        slot = slots[node] if node < len(slots) else -1
        if not (0 <= slot < len(nodes) and nodes[slot] == node):
            return positions[:k]
        entry = find(features.indices, features.indptr[node], features.indptr[node + 1], pairs[k, 1])
        positions[k] = starts[slot] + entry - features.indptr[node]
        if entry < 0 or seen[positions[k]]:
            return positions[:k]
        seen[positions[k]] = True
    return positions


@kernel
def with_space(array: Ints, used: int, more: int) -> Ints:
    """The array, or a larger one with the same first `used` values if `more` would not fit."""
    if used + more <= len(array):
        return array
    larger = np.empty(2 * (used + more), np.int32)
    for i in range(used):
        larger[i] = array[i]
    return larger


@kernel
def appended(array: Ints, used: int, values: Ints) -> Ints:
    array = with_space(array, used, len(values))
    for i, value in enumerate(values):
        array[used + i] = value
    return array
