"""The columns of a table, and the values that a cell may take.

A cell's value is one float: the number itself, the index of its category, MISSING or UNLISTED. A *point* has
a value for each cell of some nodes, node by node.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor, inf, log10
from typing import Any

import numpy as np

from axsolve.numerics.exact import Floats, Ints, Mask
from axsolve.problem import LimitError

MISSING, UNLISTED = inf, -1.0
_DIGITS = 5  # of its column's range, to which a number is eased
_MOST_EASED = 8


@dataclass(frozen=True, eq=False)
class Columns:
    """Column c has the features from ``starts[c]`` up to ``starts[c + 1]``; the other fields go by column.

    A number's first feature holds it, or `fill` if it is missing. Every other feature is a *flag*, and at
    most one flag of a column is 1: one for each category, and the last for MISSING.
    """

    starts: Ints
    numeric: Mask
    missing: Mask  # whether it may be missing
    others: Mask  # whether it may be UNLISTED, which sets no flag
    low: Floats
    high: Floats
    fill: Floats
    whole: Mask

    def __len__(self) -> int:
        return len(self.numeric)

    @cached_property
    def owners(self) -> Ints:
        """Each feature's column."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @cached_property
    def flags(self) -> Mask:
        return ~self.numeric[self.owners] | (np.arange(len(self.owners)) != self.starts[self.owners])

    @cached_property
    def box(self) -> tuple[Floats, Floats]:
        """Each feature's least and greatest value."""
        return np.where(self.flags, 0, self.low[self.owners]), np.where(self.flags, 1, self.high[self.owners])

    @cached_property
    def corners(self) -> tuple[Ints, Floats]:
        """The values at which a linear function can be least, and the column of each, in rising columns."""
        counts = np.diff(self.starts) - self.missing
        listed = [
            [*([self.low[c], self.high[c]] if self.numeric[c] else range(counts[c]))]
            + [UNLISTED] * int(self.others[c])
            + [MISSING] * int(self.missing[c])
            for c in range(len(self))
        ]
        return np.repeat(np.arange(len(self)), list(map(len, listed))), np.concatenate(listed).astype(float)

    @cached_property
    def corner_starts(self) -> Ints:
        return np.searchsorted(self.corners[0], np.arange(len(self) + 1))

    def entries(self, columns: Any, values: Floats) -> tuple[Floats, Ints]:
        """For values of these columns: the number in the first feature, and the flag that is set, or -1."""
        gone, numeric = values == MISSING, self.numeric[columns]
        listed = np.where(numeric | gone, UNLISTED, values).astype(np.int64)
        flag = np.where(listed < 0, -1, self.starts[columns] + listed)
        number = np.where(gone, self.fill[columns], values)
        return np.where(numeric, number, 0), np.where(gone, self.starts[columns + 1] - 1, flag)

    def features(self, point: Floats) -> Floats:
        """Nodes x features."""
        numbers, flags = self.entries(np.arange(len(self)), point.reshape(-1, len(self)))
        rows = np.zeros((len(numbers), len(self.owners) + 1))
        rows[:, self.starts[:-1]] = numbers
        np.put_along_axis(rows, flags, 1.0, axis=1)
        return rows[:, :-1]

    def summed(self, rows: Any) -> Any:
        """Along the last axis, the sum over each column's features."""
        return np.add.reduceat(rows, self.starts[:-1], axis=-1)

    def nearest(self, rows: Floats) -> Floats:
        """The point of nodes x features. Of a column's flags, the greatest counts if it is above one half."""
        flagged, features = rows * self.flags, np.arange(rows.shape[1])
        best = np.maximum.reduceat(flagged, self.starts[:-1], axis=1)
        chosen = (flagged == best[:, self.owners]) & (flagged > 0.5)
        flag = np.maximum.reduceat(np.where(chosen, features, -1), self.starts[:-1], axis=1)
        category = np.where(flag < 0, UNLISTED, flag - self.starts[:-1])
        values = np.where(self.numeric, rows[:, self.starts[:-1]], category)
        return np.where(self.missing & (flag == self.starts[1:] - 1), MISSING, values).ravel()

    def point(self, rows: Floats) -> Floats:
        """The same for features that are those of a table's rows. Others are refused."""
        point = self.nearest(rows)
        if not np.array_equal(self.features(point), rows):
            raise LimitError("the features around it are not those of any rows of a table")
        return point

    def eased(self, own: Floats, point: Floats, holds: Callable[[Floats], bool]) -> Floats:
        """A point with its first moved numbers rounded, and as near to their `own` as still `holds`."""
        point, columns = point.copy(), np.arange(len(own)) % len(self)
        for cell in np.flatnonzero((point != own) & self.numeric[columns] & (point != MISSING))[:_MOST_EASED]:
            c, good = columns[cell], point[cell]
            start = np.clip(self.fill[c] if own[cell] == MISSING else own[cell], self.low[c], self.high[c])
            if start == good:
                continue
            digits = 0 if self.whole[c] else min(_DIGITS - floor(log10(self.high[c] - self.low[c])), 300)
            step = np.sign(good - start) * 10.0**-digits
            near, far = ceil(start / step), floor(good / step)
            while near <= far:
                middle = (near + far) // 2
                point[cell] = round(float(middle * step), digits) + 0.0
                if self.low[c] <= point[cell] <= self.high[c] and holds(point):
                    good, far = point[cell], middle - 1
                else:
                    near = middle + 1
            point[cell] = good
        return point
