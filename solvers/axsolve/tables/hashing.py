"""Numbering distinct rows of integers, inside kernels. A hash table holds 1 + the number of a row, or 0."""

import numpy as np

from axsolve.numerics.compiled import kernel, small
from axsolve.numerics.exact import Ints


@small
def number_of(table: Ints, rows: Ints, new: int) -> int:
    """The first row that equals row `new`. If that is itself, it joins the table, which must have room."""
    mixed, width = np.uint64(0), rows.shape[1]
    for k in range(width):
        mixed = (mixed ^ np.uint64(rows[new, k])) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    at = np.int64(mixed >> np.uint64(8)) & (len(table) - 1)
    while table[at]:
        other, k = table[at] - 1, 0
        while k < width and rows[other, k] == rows[new, k]:
            k += 1
        if k == width:
            return other
        at = (at + 1) & (len(table) - 1)
    table[at] = new + 1
    return new


@kernel
def table_of(rows: Ints, count: int, room: int) -> Ints:
    """A table that holds the first `count` rows, and that is at most half full with `room` of them."""
    size = 16
    while size < 2 * room:
        size *= 2
    table = np.zeros(size, np.int32)
    for row in range(count):
        number_of(table, rows, row)
    return table
