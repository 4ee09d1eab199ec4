"""Kernels that explain, or confirm the explanations of, a block of targets of a linear graph model.

Each target ends in `_decide`. Whatever it cannot prove in floats is left to the exact `LinearSystem`.
"""

from typing import NamedTuple

import numpy as np

from axsolve.compiled import kernel, leaf
from axsolve.cuts import Bands, choose_cuts, cuts_needed, lay_bands, within_cuts, zero_rooms
from axsolve.exact import EPSILON, Floats, Ints, Mask
from axsolve.field import Entries, Features, Walker, entry_starts, find, gather, walk, workspace
from axsolve.inputs import MAX_CELLS
from axsolve.losses import all_needed, choose, exceeds, rooms, sum_depth


class Targets(NamedTuple):
    """What is known of each target before its field is walked."""

    nodes: Ints
    predictions: Ints
    slack: Floats  # targets x rivals
    error: Floats  # of a slack, and of the losses as the walk's rounding leaves them
    magnitude: Floats  # bounds a slack plus all its losses


@leaf
def _error(targets: Targets, t: int, entries: Entries, bands: Bands | None) -> float:
    """A bound on the error of a room less one more loss."""
    depth = sum_depth(len(entries.features))
    if bands is not None:
        depth += 3 * len(bands.nodes) + bands.unit.shape[1]
    return targets.error[t] + EPSILON * depth * targets.magnitude[t]


@kernel
def _decide(
    entries: Entries, fixed: Mask, bands: Bands | None, cuts: Ints, slack: Floats, error: float
) -> float:
    """The least room if the set is certainly sufficient and minimal, else NaN."""
    room = rooms(entries.loss, slack if bands is None else zero_rooms(bands, cuts, slack), fixed)
    if not (exceeds(room, error) and all_needed(entries.loss, room, fixed, error)):
        return np.nan
    if bands is not None and not cuts_needed(bands, cuts, room, error):
        return np.nan
    least = np.inf
    for value in room:
        least = min(least, value)
    return least


@kernel
def _append(array: Ints, used: int, values: Ints) -> Ints:
    """The array with the values after its first `used`; a larger one if they do not fit."""
    if used + len(values) > len(array):
        array, old = np.empty(2 * (used + len(values)), np.int32), array
        for i in range(used):
            array[i] = old[i]
    for i, value in enumerate(values):
        array[used + i] = value
    return array


@kernel
def _pairs(nodes: Ints, entries: Entries, chosen: Mask) -> Ints:
    """The chosen entries as node, feature, node, feature..."""
    pairs, used, slot = np.empty(2 * len(chosen), np.int32), 0, 0
    for i in range(len(chosen)):
        if chosen[i]:
            while entries.starts[slot + 1] <= i:
                slot += 1
            pairs[used], pairs[used + 1], used = nodes[slot], entries.features[i], used + 2
    return pairs[:used]


@kernel
def explain_block(walker: Walker, features: Features, targets: Targets, zeros_move: bool | None) -> tuple:
    """Whether each target's proposal is proved, its size, and the arrays of a `Selections`.

    `zeros_move` is True or None: Numba compiles the two apart, each without the other's branches.
    """
    count, work = len(targets.nodes), workspace(len(walker.indptr) - 1)
    proved, sizes = np.zeros(count, np.bool_), np.zeros(count, np.int64)
    listed_ends, band_ends = np.zeros(count + 1, np.int64), np.zeros(count + 1, np.int64)
    node_ends = np.zeros(2 * count + 1, np.int64)
    listed, all_cuts, banded = np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.int32)
    for t in range(count):
        listed_ends[t + 1], band_ends[t + 1] = listed_ends[t], band_ends[t]
        slack, prediction = targets.slack[t].copy(), targets.predictions[t]
        if not exceeds(slack, -targets.error[t]):
            proved[t], sizes[t] = True, -1
            continue
        nodes, weight = walk(walker, targets.nodes[t], work)
        starts = entry_starts(features, nodes)
        if starts[-1] * len(slack) > MAX_CELLS:
            continue
        entries = gather(features, nodes, weight, starts, prediction)
        if zeros_move is None:
            error = _error(targets, t, entries, None)
            fixed = choose(entries.loss, slack, 2 * error)
            proved[t] = _decide(entries, fixed, None, all_cuts, slack, error) > 0
            pairs = _pairs(nodes, entries, fixed)
            sizes[t] = len(pairs) // 2
        else:
            bands = lay_bands(features, nodes, weight, entries, prediction)
            error = _error(targets, t, entries, bands)
            cuts, fixed = choose_cuts(features, bands, entries.loss, slack, 2 * error)
            proved[t] = _decide(entries, fixed, bands, cuts, slack, error) > 0
            toggled = within_cuts(bands, cuts)
            for i in range(len(fixed)):
                sizes[t] += int(fixed[i]) - int(toggled[i])
                toggled[i] ^= fixed[i]
            for cut in cuts:
                sizes[t] += cut
            pairs, first = _pairs(nodes, entries, toggled), band_ends[t]
            all_cuts = _append(all_cuts, first * len(features.zero_one_end), cuts)
            banded = _append(banded, node_ends[first], bands.nodes)
            for band in range(1, len(bands.starts)):
                node_ends[first + band] = node_ends[first] + bands.starts[band]
            band_ends[t + 1] += len(bands.starts) - 1
        listed = _append(listed, 2 * listed_ends[t], pairs)
        listed_ends[t + 1] += len(pairs) // 2
    return proved, sizes, listed_ends, listed, band_ends, all_cuts, node_ends, banded


@kernel
def _marked(pairs: Ints, nodes: Ints, slots: Ints, entries: Entries, marks: Mask) -> bool:
    """Flip the mark of each pair's entry. False if a pair is no stored entry of the field, or repeats."""
    seen = np.zeros(len(marks), np.bool_)
    for k in range(len(pairs)):
        slot = slots[pairs[k, 0]] if pairs[k, 0] < len(slots) else -1
        if not (0 <= slot < len(nodes) and nodes[slot] == pairs[k, 0]):
            return False
        i = find(entries.features, entries.starts[slot], entries.starts[slot + 1], pairs[k, 1])
        if i < 0 or seen[i]:
            return False
        seen[i], marks[i] = True, not marks[i]
    return True


@leaf
def _same_bands(bands: Bands, node_ends: Ints, banded: Ints) -> bool:
    same = len(node_ends) == len(bands.starts)
    for band in range(len(node_ends) * same):
        same &= node_ends[band] - node_ends[0] == bands.starts[band]
    for place in range(len(bands.nodes) * same):
        same &= banded[node_ends[0] + place] == bands.nodes[place]
    return same


@kernel
def confirm_block(
    walker: Walker, features: Features, targets: Targets, zeros_move: bool | None, selections: tuple
) -> Floats:
    """Per target, the least room if its selection is certainly an AXp, else NaN."""
    listed_ends, listed, band_ends, all_cuts, node_ends, banded = selections
    least, work = np.full(len(targets.nodes), np.nan), workspace(len(walker.indptr) - 1)
    for t in range(len(least)):
        slack, prediction = targets.slack[t].copy(), targets.predictions[t]
        nodes, weight = walk(walker, targets.nodes[t], work)
        starts = entry_starts(features, nodes)
        if starts[-1] * len(slack) > MAX_CELLS:
            continue
        entries = gather(features, nodes, weight, starts, prediction)
        pairs, first, last = listed[listed_ends[t] : listed_ends[t + 1]], band_ends[t], band_ends[t + 1]
        width = len(features.zero_one_end)
        cuts = all_cuts[first * width : last * width].copy()
        if zeros_move is None:
            fixed = np.zeros(starts[-1], np.bool_)
            if first == last and _marked(pairs, nodes, work[0], entries, fixed):
                least[t] = _decide(entries, fixed, None, cuts, slack, _error(targets, t, entries, None))
        else:
            bands = lay_bands(features, nodes, weight, entries, prediction)
            if _same_bands(bands, node_ends[first : last + 1], banded):
                fixed = within_cuts(bands, cuts)
                if _marked(pairs, nodes, work[0], entries, fixed):
                    least[t] = _decide(entries, fixed, bands, cuts, slack, _error(targets, t, entries, bands))
    return least
