"""A field's total loss to each rival in the present domain, where each stored value may shrink to zero.

A node's own total depends only on the predicted class and on the sign of its weight. Fields overlap, above
all around hubs, so those totals are remembered.
"""

from typing import Any, NamedTuple

import numpy as np

from axsolve.linear.entries import Features
from axsolve.network.fields import prefetch_rows
from axsolve.numerics import lanes
from axsolve.numerics.compiled import inner, kernel, small
from axsolve.numerics.exact import Floats, Ints

_CELLS = 2**17  # 1 MB
_AHEAD = 4  # nodes whose features are on their way from memory


class Totals(NamedTuple):
    """A direct-mapped cache. Rows are as wide as the classes, padded to whole `lanes`."""

    keys: Ints  # which class, sign and node each row is for
    rows: Floats
    field: Floats


@kernel
def no_totals(width: int) -> Totals:
    count = 1
    while 2 * count * width <= _CELLS:
        count *= 2
    return Totals(np.full(count, -1), np.empty((count, width)), np.empty(width))


@small
def lanes_of_loss(size: float, weights: Floats, own: int, first: int) -> Any:
    """A pair's losses against the classes from `first` on, given its feature's weights."""
    contrasts = lanes.each(weights[np.uint32(own)]) - lanes.load(weights, first)
    return lanes.positive_part(lanes.each(size) * contrasts)


@small
def _sum_node(features: Features, by_feature: Floats, node: int, sign: float, own: int, row: Floats) -> None:
    start, stop = np.uint32(features.indptr[node]), np.uint32(features.indptr[np.uint32(node + 1)])
    for first in range(0, len(row), lanes.COUNT):
        total = lanes.each(0.0)
        for entry in range(start, stop):  # unsigned indices skip Numba's test for negative ones
            weights = by_feature[np.uint32(features.indices[entry])]
            total = total + lanes_of_loss(sign * features.value[entry], weights, own, first)
        lanes.store(row, first, total)


@inner
def sum_field(
    features: Features, by_feature: Floats, nodes: Ints, weight: Floats, prediction: int, totals: Totals
) -> None:
    """Write each class's total to ``totals.field``. A term is summed within its node, then over the nodes."""
    keys, rows, field = totals
    for first in range(0, len(field), lanes.COUNT):
        total = lanes.each(0.0)
        for slot in range(len(nodes)):
            node, negative = np.uint32(nodes[slot]), weight[slot] < 0
            key = (2 * prediction + negative) * len(features.indptr) + node
            at = np.uint64(key & (len(keys) - 1))
            if keys[at] != key:
                keys[at] = key
                prefetch_rows(features.indptr, features.indices, features.value, nodes[slot + _AHEAD :][:1])
                _sum_node(features, by_feature, node, -1.0 if negative else 1.0, prediction, rows[at])
            total = total + lanes.each(abs(weight[slot])) * lanes.load(rows[at], first)
        lanes.store(field, first, total)
