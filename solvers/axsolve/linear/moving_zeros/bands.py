"""Kernels for domains in which zeros move, without listing the zeros.

The loss of the zero at (node, feature) is the node's ``|weight|`` times a unit loss that depends only on the
feature and the weight's sign. So the nodes of one sign form a *band*, sorted by falling ``|weight|``, and the
zeros worth fixing for a feature are a prefix of the band: one *cut* per *column*, a (band, feature).

`choose_cuts` is a heuristic that nothing relies on. `zero_rooms` and `cuts_needed` decide.
"""

from typing import NamedTuple

import numpy as np

from axsolve.linear.entries import Entries, Features, find
from axsolve.numerics.compiled import kernel, leaf
from axsolve.numerics.exact import Floats, Ints, Mask
from axsolve.search.losses import exceeds, fits, rooms, spend, weighted

_ROUNDS = 4
_PER_OCTAVE = 16
_LEVELS = 20 * _PER_OCTAVE


class Bands(NamedTuple):
    """A field's nodes in band order, which numbers them by *place*."""

    nodes: Ints
    size: Floats  # |weight|
    starts: Ints  # the first place of each band, and the end of the last
    unit: Floats  # rivals x columns
    entry_place: Ints  # for each stored entry, its node's place
    entry_column: Ints


@kernel
def _falling(keys: Floats) -> Ints:
    """A stable argsort by falling key: a merge sort, which compiles far faster than Numba's own."""
    order, merged, width = np.arange(len(keys)), np.empty(len(keys), np.int64), 1
    while width < len(keys):
        for start in range(0, len(keys), 2 * width):
            middle, end = min(start + width, len(keys)), min(start + 2 * width, len(keys))
            left, right = start, middle
            for at in range(start, end):
                if right == end or (left < middle and keys[order[left]] >= keys[order[right]]):
                    merged[at], left = order[left], left + 1
                else:
                    merged[at], right = order[right], right + 1
        order, merged, width = merged, order, 2 * width
    return order


@kernel
def lay_bands(features: Features, nodes: Ints, weight: Floats, entries: Entries, prediction: int) -> Bands:
    count, width = len(nodes), len(features.zero_one_end)
    order, positives = _falling(weight), 0
    for value in weight:
        positives += value >= 0
    starts = np.full(2 + (positives < count), count)
    starts[0], starts[1] = 0, positives
    banded, size = np.empty(count, np.int32), np.empty(count)
    place_of, column_of = np.empty(len(entries.features), np.int64), np.empty(len(entries.features), np.int64)
    for place in range(count):
        slot = order[place if place < positives else count - 1 - (place - positives)]
        banded[place], size[place] = nodes[slot], abs(weight[slot])
        for i in range(entries.starts[slot], entries.starts[slot + 1]):
            place_of[i], column_of[i] = place, entries.features[i] + width * (place >= positives)
    unit = np.empty((len(entries.loss), (len(starts) - 1) * width))
    for r in range(len(unit)):
        own, rival = features.class_weights[prediction], features.class_weights[r + (r >= prediction)]
        for band in range(len(starts) - 1):
            row, sign = unit[r, band * width :], 2.0 * band - 1.0
            for j in range(width):
                slope = sign * (own[j] - rival[j])
                row[j] = max(slope * features.zero_one_end[j], slope * features.zero_other_end[j])
    return Bands(banded, size, starts, unit, place_of, column_of)


@leaf
def _band_start(bands: Bands, column: int) -> int:
    second = len(bands.starts) == 3 and 2 * column >= bands.unit.shape[1]
    return bands.starts[1] if second else 0


@kernel
def within_cuts(bands: Bands, cuts: Ints) -> Mask:
    """Which stored entries lie in the prefix that their column's cut takes."""
    within = np.empty(len(bands.entry_place), np.bool_)
    for i, column in enumerate(bands.entry_column):
        within[i] = bands.entry_place[i] < _band_start(bands, column) + cuts[column]
    return within


@kernel
def zero_rooms(bands: Bands, cuts: Ints, slack: Floats) -> Floats:
    """The slacks less the losses of the zeros past the cuts."""
    width, free = len(cuts) // (len(bands.starts) - 1), np.empty(len(cuts))
    for band in range(len(bands.starts) - 1):
        size = bands.size[bands.starts[band] : bands.starts[band + 1]]
        tail = np.zeros(len(size) + 1)
        for rank in range(len(size) - 1, -1, -1):
            tail[rank] = tail[rank + 1] + size[rank]
        for column in range(band * width, (band + 1) * width):
            free[column] = tail[cuts[column]]
    for i, within in enumerate(within_cuts(bands, cuts)):
        if not within:  # counted in the tail, but no zero
            free[bands.entry_column[i]] -= bands.size[bands.entry_place[i]]
    room = slack.copy()
    for column in range(len(cuts)):
        spend(bands.unit, column, free[column], room)
    return room


@leaf
def cuts_needed(bands: Bands, cuts: Ints, room: Floats, error: float) -> bool:
    """Whether freeing any one zero within the cuts certainly exhausts some room. The last costs least."""
    for column, cut in enumerate(cuts):
        if cut and fits(bands.unit, column, bands.size[_band_start(bands, column) + cut - 1], room, -error):
            return False
    return True


@kernel
def _levels(score: Floats, top: float, count: int) -> Ints:
    """How far each score lies below the top, in steps of equal ratio, from 0 to `count` - 1."""
    levels = np.full(len(score), count - 1)
    for i, value in enumerate(score):
        level = np.log2(top / value) * _PER_OCTAVE
        if level < count:
            levels[i] = max(int(level), 0)
    return levels


@leaf
def _largest(values: Floats) -> float:
    top = 0.0
    for value in values:
        top = max(top, value)
    return top


@leaf
def _accumulate(table: Floats) -> None:
    for row in range(1, len(table)):
        for r in range(table.shape[1]):
            table[row, r] += table[row - 1, r]


@kernel
def _threshold(
    bands: Bands, loss: Floats, levels: tuple[Ints, Ints, Ints], bare: Floats, spare: float
) -> tuple[int, Floats]:
    """The least level such that fixing every pair up to it suffices, and the rooms that leaves.

    A zero's level is its node's plus its column's. `bare` holds the rooms with nothing fixed.
    """
    node_level, column_level, entry_level = levels
    n_bands = len(bands.starts) - 1
    by_column, by_entry = np.zeros((n_bands, _LEVELS, len(bare))), np.zeros((2 * _LEVELS, len(bare)))
    for column, level in enumerate(column_level):
        spend(bands.unit, column, -1.0, by_column[int(column * n_bands >= len(column_level)), level])
    for i, column in enumerate(bands.entry_column):
        place = bands.entry_place[i]
        spend(loss, i, -1.0, by_entry[entry_level[i]])
        spend(bands.unit, column, bands.size[place], by_entry[node_level[place] + column_level[column]])
    _accumulate(by_entry)
    for band in range(n_bands):
        _accumulate(by_column[band])
    low, high, best, room = -1, 2 * _LEVELS, bare.copy(), bare.copy()
    while high - low > 1:
        middle = (low + high) // 2
        for r in range(len(room)):
            room[r] = bare[r] + by_entry[middle, r]
        for place, level in enumerate(node_level):
            if level <= middle:
                saved = by_column[int(place >= bands.starts[1]), min(middle - level, _LEVELS - 1)]
                for r in range(len(room)):
                    room[r] += bands.size[place] * saved[r]
        if exceeds(room, spare):
            high, best, room = middle, room, best
        else:
            low = middle
    return high, best


@kernel
def choose_cuts(
    features: Features, bands: Bands, loss: Floats, slack: Floats, spare: float
) -> tuple[Ints, Mask]:
    """Cuts and fixed stored entries that leave each rival more than `spare`.

    Pairs are scored by a weighted sum of their losses, and all above a threshold are fixed. A few rounds
    move weight to the rivals that the threshold leaves least room. Deletion then runs from the cheapest up:
    a compiled twin of `deletion.shrink`, which would have to list every zero.
    """
    cuts, fixed = np.zeros(bands.unit.shape[1], np.int32), np.zeros(loss.shape[1], np.bool_)
    bare = rooms(loss, zero_rooms(bands, cuts, slack), fixed)
    largest, multipliers = _largest(bands.size), np.zeros(len(slack))
    node_level = _levels(bands.size, largest, _LEVELS)
    for r in range(len(slack)):
        multipliers[r] = (bare[r] <= spare) / max(slack[r], spare)
    for _ in range(_ROUNDS):
        column_score = weighted(bands.unit, multipliers)
        column_level = _levels(column_score, _largest(column_score), _LEVELS)
        entry_score = weighted(loss, multipliers)
        top = largest * _largest(column_score)
        entry_level = _levels(entry_score, top if top > 0 else _largest(entry_score), 2 * _LEVELS)
        threshold, room = _threshold(bands, loss, (node_level, column_level, entry_level), bare, spare)
        for r in range(len(slack)):
            multipliers[r] *= max(1 - room[r] / slack[r], 0.3) ** 2

    width = len(features.zero_one_end)
    for band in range(len(bands.starts) - 1):
        cut_at, place = np.empty(_LEVELS, np.int32), bands.starts[band]
        for level in range(_LEVELS - 1, -1, -1):
            while place < bands.starts[band + 1] and node_level[place] + level <= threshold:
                place += 1
            cut_at[level] = place - bands.starts[band]
        for column in range(band * width, (band + 1) * width):
            cuts[column] = cut_at[column_level[column]]
    for i, level in enumerate(entry_level):
        fixed[i] = level <= threshold
    room = rooms(loss, zero_rooms(bands, cuts, slack), fixed)

    for depth in (0, 2, 8, 24, 2 * _LEVELS):  # each sweep reaches further above the threshold
        for column in range(len(cuts)):
            start = _band_start(bands, column)
            while cuts[column]:
                place = start + cuts[column] - 1
                cheap = node_level[place] + column_level[column] >= threshold - depth
                if not (cheap and fits(bands.unit, column, bands.size[place], room, spare)):
                    break
                node, indptr = bands.nodes[place], features.indptr
                if find(features.indices, indptr[node], indptr[node + 1], column % width) < 0:
                    spend(bands.unit, column, bands.size[place], room)
                cuts[column] -= 1
        for i, level in enumerate(entry_level):
            if fixed[i] and level >= threshold - depth and fits(loss, i, 1.0, room, spare):
                fixed[i] = False
                spend(loss, i, 1.0, room)
    return cuts, fixed
