"""The least value of one aggregation of plain numbers. Upper bounds are those of the negated numbers."""

import numpy as np

from axsolve.general.program import DEGREE, MEAN
from axsolve.numerics.compiled import inner, small
from axsolve.numerics.exact import Floats, Ints

_SHORT = 24


@inner
def sort_least(keys: Floats, ranks: Ints, count: int, wanted: int) -> None:
    """Put the `wanted` least of the first `count` keys in front, rising, and their old places in `ranks`."""
    for i in range(count):
        ranks[i] = i
    gap = 1
    while wanted > _SHORT and 9 * gap < count:  # Shell's sort; for a short front, insertion alone
        gap = 3 * gap + 1
    while gap and wanted:
        for i in range(gap, count):
            key, rank, at = keys[i], ranks[i], i
            if gap == 1 and i >= wanted:
                if key >= keys[wanted - 1]:
                    continue
                at = wanted - 1
                keys[i], ranks[i] = keys[at], ranks[at]
            while at >= gap and keys[at - gap] > key:
                keys[at], ranks[at] = keys[at - gap], ranks[at - gap]
                at -= gap
            keys[at], ranks[at] = key, rank
        gap //= 3


@small
def times(low: float, high: float, value: float) -> float:
    """The least product of a value and a factor between two ends."""
    return low * value if value > 0 else high * value


@small
def scaled(kind: int, low: float, high: float, total: float, own: float) -> float:
    """The least output, given bounds on degree^(-1/2), the sum of the messages, and apart the node's own."""
    if kind == DEGREE:
        return times(low, high, total) + times(low * low, high * high, own)
    return times(low * low, high * high, total) if kind == MEAN else total


@inner
def least_mean(values: Floats, low: Floats, high: Floats, ranks: Ints, count: int) -> tuple[float, int]:
    """The least weighted mean when each weight lies between two ends, and some weight is positive.

    The values are left sorted. Returns also how many of them then take their high weight.
    """
    total, weight = 0.0, 0.0
    for k in range(count):
        total, weight = total + low[k] * values[k], weight + low[k]
    sort_least(values, ranks, count, count)
    least, raised = total / weight if weight > 0 else np.inf, 0
    for k in range(count):
        more = high[ranks[k]] - low[ranks[k]]
        total, weight = total + more * values[k], weight + more
        if weight > 0 and total / weight < least:
            least, raised = total / weight, k + 1
    return least, raised
