"""A sparse feature matrix whose entries range over intervals."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from axsolve.numerics.exact import Floats, Ints, Mask

MAX_CELLS = 200_000_000  # variables times rivals in one problem that is listed in full


class LimitError(ValueError):
    """The work would not fit in memory."""


class Intervals(NamedTuple):
    """Each variable's value at the input, and the two ends of its interval, in either order."""

    value: Floats
    one_end: Floats
    other_end: Floats

    @classmethod
    def gates(cls, count: int) -> "Intervals":
        """Variables that are 1 and may fall to 0."""
        return cls(np.ones(count), np.ones(count), np.zeros(count))

    def spans(self) -> Floats:
        """The furthest each variable can move."""
        return np.maximum(np.abs(self.value - self.one_end), np.abs(self.value - self.other_end))

    def lowest(self, slopes: Floats, fixed: Mask) -> Floats:
        """The point at which a linear function is least. Variables that are fixed or do not matter stay."""
        ends = self.one_end, self.other_end
        return np.where(
            fixed | (slopes == 0), self.value, np.where(slopes > 0, np.minimum(*ends), np.maximum(*ends))
        )


class Listed(NamedTuple):
    """The variables of some nodes, one by one, sorted by node and feature."""

    slots: Ints  # positions in the given nodes
    features: Ints
    intervals: Intervals


@dataclass(frozen=True)
class Inputs:
    """Each stored entry has its own interval; the zeros that are not stored share one per feature."""

    matrix: sparse.csr_array  # canonical
    stored: Intervals  # along matrix.data
    zeros: Intervals  # along the columns

    @cached_property
    def zeros_move(self) -> bool:
        return bool(self.zeros.spans().any())

    @cached_property
    def only_shrink(self) -> bool:
        """Whether this is the present domain: each value lies between itself and 0."""
        value, one_end, other_end = self.stored
        return not (self.zeros_move or other_end.any()) and np.array_equal(value, one_end)

    def listed(self, nodes: Ints, cost: int = 1) -> Listed:
        """Every variable of these nodes. Refused if their number times `cost` is past MAX_CELLS."""
        starts = self.matrix.indptr[nodes].astype(np.int64)
        lengths = self.matrix.indptr[nodes + 1] - starts
        width = self.matrix.shape[1]
        count = len(nodes) * width if self.zeros_move else int(lengths.sum())
        if count * max(cost, 8) > MAX_CELLS:
            raise LimitError(f"its {count:,} variables are too many to list")
        slots = np.repeat(np.arange(len(nodes)), lengths)
        entries = np.arange(len(slots)) + (starts - np.cumsum(lengths) + lengths)[slots]
        features = self.matrix.indices[entries]
        if not self.zeros_move:
            return Listed(slots, features, Intervals(*(part[entries] for part in self.stored)))
        grid = Intervals(*(np.tile(part, len(nodes)) for part in self.zeros))
        for part, stored in zip(grid, self.stored, strict=True):
            part[slots * width + features] = stored[entries]
        return Listed(np.repeat(np.arange(len(nodes)), width), np.tile(np.arange(width), len(nodes)), grid)

    def reach(self, gains: Floats) -> Floats:
        """Per node, a bound on the sum over features of span times gain."""
        matrix = self.matrix
        spans = np.abs(matrix.data) if self.only_shrink else self.stored.spans()
        moves = sparse.csr_array((spans, matrix.indices, matrix.indptr), shape=matrix.shape)
        return moves @ gains + self.zeros.spans() @ gains
