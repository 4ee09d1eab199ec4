"""Block kernels for the boolean and box domains, whose explanations are cuts and a list.

Whatever `_decide` cannot prove in floats is left to the exact `LinearProblem`.
"""

import numpy as np

from axsolve.linear.entries import Entries, Features, Targets, appended, entry_positions, entry_starts, gather
from axsolve.linear.moving_zeros.bands import (
    Bands,
    choose_cuts,
    cuts_needed,
    lay_bands,
    within_cuts,
    zero_rooms,
)
from axsolve.network.fields import Walker, walk, workspace
from axsolve.network.inputs import MAX_CELLS
from axsolve.numerics.compiled import kernel, leaf
from axsolve.numerics.exact import EPSILON, Floats, Ints, Mask
from axsolve.search.losses import exceeds, least_room, rooms, sum_depth


@leaf
def room_error(targets: Targets, t: int, entries: Entries, bands: Bands) -> float:
    """A bound on the error of a room less one more loss."""
    depth = sum_depth(len(entries.features)) + 3 * len(bands.nodes) + bands.unit.shape[1]
    return targets.error[t] + EPSILON * depth * targets.magnitude[t]


@kernel
def _decide(entries: Entries, fixed: Mask, bands: Bands, cuts: Ints, slack: Floats, error: float) -> float:
    """The least room if the set is certainly sufficient and minimal, else NaN."""
    room = rooms(entries.loss, zero_rooms(bands, cuts, slack), fixed)
    return least_room(entries.loss, room, fixed, error) if cuts_needed(bands, cuts, room, error) else np.nan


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
def explain_block(walker: Walker, features: Features, targets: Targets) -> tuple:
    """Whether each target's proposal is proved an AXp, its size, and the arrays of a `FixedSets`."""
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
        bands = lay_bands(features, nodes, weight, entries, prediction)
        error = room_error(targets, t, entries, bands)
        cuts, fixed = choose_cuts(features, bands, entries.loss, slack, 2 * error)
        proved[t] = _decide(entries, fixed, bands, cuts, slack, error) > 0

        toggled = within_cuts(bands, cuts)  # the list corrects the cuts wherever they misstate an entry
        for i in range(len(fixed)):
            sizes[t] += int(fixed[i]) - int(toggled[i])
            toggled[i] ^= fixed[i]
        for cut in cuts:
            sizes[t] += cut
        pairs, first = _pairs(nodes, entries, toggled), band_ends[t]
        listed = appended(listed, 2 * listed_ends[t], pairs)
        all_cuts = appended(all_cuts, first * len(features.zero_one_end), cuts)
        banded = appended(banded, node_ends[first], bands.nodes)
        for band in range(1, len(bands.starts)):
            node_ends[first + band] = node_ends[first] + bands.starts[band]
        listed_ends[t + 1] += len(pairs) // 2
        band_ends[t + 1] += len(bands.starts) - 1
    return proved, sizes, listed_ends, listed, band_ends, all_cuts, node_ends, banded


@leaf
def _same_bands(bands: Bands, node_ends: Ints, banded: Ints) -> bool:
    same = len(node_ends) == len(bands.starts)
    for band in range(len(node_ends) * same):
        same &= node_ends[band] - node_ends[0] == bands.starts[band]
    for place in range(len(bands.nodes) * same):
        same &= banded[node_ends[0] + place] == bands.nodes[place]
    return same


@kernel
def confirm_block(walker: Walker, features: Features, targets: Targets, sets: tuple) -> Floats:
    """Per target, the least room if its set is certainly an AXp, else NaN."""
    listed_ends, listed, band_ends, all_cuts, node_ends, banded = sets
    least, work = np.full(len(targets.nodes), np.nan), workspace(len(walker.indptr) - 1)
    width = len(features.zero_one_end)
    for t in range(len(least)):
        slack, prediction = targets.slack[t].copy(), targets.predictions[t]
        nodes, weight = walk(walker, targets.nodes[t], work)
        starts = entry_starts(features, nodes)
        if starts[-1] * len(slack) > MAX_CELLS:
            continue
        entries = gather(features, nodes, weight, starts, prediction)
        bands = lay_bands(features, nodes, weight, entries, prediction)
        pairs, first, last = listed[listed_ends[t] : listed_ends[t + 1]], band_ends[t], band_ends[t + 1]
        toggled = entry_positions(features, nodes, work.slot, starts, pairs)
        if len(toggled) == len(pairs) and _same_bands(bands, node_ends[first : last + 1], banded):
            cuts = all_cuts[first * width : last * width].copy()
            fixed = within_cuts(bands, cuts)
            for i in toggled:
                fixed[i] = not fixed[i]
            least[t] = _decide(entries, fixed, bands, cuts, slack, room_error(targets, t, entries, bands))
    return least
