"""Small sets and their lower bounds where zeros move, without listing the zeros.

The zeros of a column (see `bands`) differ only in scale, so the best k of them are its first k. The linear
relaxation takes each column in a few *runs*, one variable each, which a few rounds make finer around the
cut. Its multipliers give the bound. Its solution is rounded among the zeros next to the cuts.
"""

from math import ceil, sqrt

import numpy as np

from axsolve.fixed_sets import Band, FixedSet
from axsolve.linear.covering.branching import examine
from axsolve.linear.covering.cheapest import cover_of
from axsolve.linear.covering.simplex import relax
from axsolve.linear.moving_zeros.bands import Bands, within_cuts, zero_rooms
from axsolve.numerics.exact import EPSILON, Floats, Ints, Mask
from axsolve.search.losses import rooms, weighted

_ROUNDS = 12  # three are usual


class _Target:
    """One target's pairs. A set is a count of leading zeros for each column, and a mask of stored entries."""

    def __init__(self, bands: Bands, loss: Floats, slack: Floats, error: float) -> None:
        self.bands, self.loss, self.slack, self.error = bands, loss, slack, error
        width = bands.unit.shape[1] // (len(bands.starts) - 1)
        self.first_place = np.repeat(bands.starts[:-1], width)
        self.lengths = np.repeat(np.diff(bands.starts), width)
        # The columns laid end to end give each pair a position.
        self.offsets = np.cumsum(self.lengths) - self.lengths
        stored = (self.offsets - self.first_place)[bands.entry_column] + bands.entry_place
        order = np.argsort(stored)
        self.stored = stored[order]
        self.stored_mass = np.append(0, np.cumsum(bands.size[bands.entry_place[order]]))
        self.place_mass = np.append(0, np.cumsum(bands.size))
        self.stored_before = np.searchsorted(self.stored, self.offsets)
        self.n_zeros = self.counts(self.lengths)

    def counts(self, cuts: Ints) -> Ints:
        """How many zeros lie within some cuts."""
        return cuts - np.searchsorted(self.stored, self.offsets + cuts) + self.stored_before

    def cuts(self, counts: Ints) -> Ints:
        """The shortest cuts that hold so many zeros."""
        last = self.offsets - self.stored_before + counts - 1
        last += np.searchsorted(self.stored - np.arange(len(self.stored)), last, "right")
        return np.where(counts > 0, last + 1 - self.offsets, 0).astype(np.int32)

    def last_losses(self, counts: Ints) -> Floats:
        """The losses of each column's last counted zero."""
        return self.bands.unit * self.bands.size[self.first_place + np.maximum(self.cuts(counts), 1) - 1]

    def room(self, counts: Ints, fixed: Mask) -> Floats:
        return rooms(self.loss, zero_rooms(self.bands, self.cuts(counts), self.slack), fixed)

    def above(self, multipliers: Floats, thresholds: Floats) -> Ints:
        """For each threshold, the cuts that take the zeros with a higher score."""
        size, starts = self.bands.size, self.bands.starts
        scores = np.split(np.maximum(weighted(self.bands.unit, multipliers), 1e-300), len(starts) - 1)
        bands = zip(np.split(size, starts[1:-1]), scores, strict=True)
        return np.hstack([np.searchsorted(-sizes, -thresholds[:, None] / score) for sizes, score in bands])

    def bound(self, multipliers: Floats) -> float:
        """Where a pair's score is over 1, fixing it pays. No sufficient set is smaller than that set, less
        the worth of the rooms it leaves. The last term covers scores that rounding put on the wrong side."""
        counts = self.counts(self.above(multipliers, np.ones(1))[0])
        fixed = weighted(self.loss, multipliers) > 1
        worth = multipliers * (self.room(counts, fixed) + 3 * self.error)
        rounding = EPSILON * (len(worth) + 8) * (self.lengths.sum() + np.abs(worth).sum())
        return float(counts.sum() + fixed.sum() - worth.sum() - rounding)

    def relaxed(self, inner: Ints, need: Floats) -> tuple[Floats, Floats, Floats]:
        """Solve over the runs between some rising cuts: the counts, stored entries and multipliers."""
        cuts = np.vstack([np.zeros_like(self.lengths), inner, self.lengths])
        stored = np.searchsorted(self.stored, self.offsets + cuts)
        counts = np.diff(cuts - stored, axis=0)
        masses = np.diff(self.place_mass[self.first_place + cuts] - self.stored_mass[stored], axis=0)
        runs, columns = np.nonzero((counts > 0) & self.bands.unit.any(axis=0))
        costs = np.append(counts[runs, columns], np.ones(self.loss.shape[1]))
        rows = np.hstack([self.bands.unit.take(columns, axis=1) * masses[runs, columns], self.loss])
        x, multipliers = relax(rows, need, costs)
        taken = np.bincount(columns, (x * costs)[: len(columns)], len(self.lengths)).astype(float)
        return taken, x[len(columns) :], multipliers

    def rounded(self, counts: Ints, fixed: Mask) -> tuple[Ints, Mask]:
        """A set no larger than a sufficient one, that differs by at most a zero in each column."""
        fewer, more = np.flatnonzero(counts > 0), np.flatnonzero(counts < self.n_zeros)
        most = np.minimum(counts + 1, self.n_zeros)
        parts = self.last_losses(counts)[:, fewer], self.last_losses(most)[:, more], self.loss
        loss, columns = np.ascontiguousarray(np.hstack(parts)), np.append(fewer, more)
        everything = np.arange(loss.shape[1])
        cover = cover_of(loss, self.room(most, np.ones_like(fixed)), self.error, np.ones(len(everything)))
        size = float(len(fewer) + fixed.sum())
        _, _, best, found, *_ = examine(cover, everything[:0], everything, size)
        if best == size:
            return counts, fixed
        chosen = np.bincount(found, minlength=len(everything)) > 0
        zeros = np.bincount(columns[chosen[: len(columns)]], minlength=len(counts))
        return np.maximum(counts - 1, 0) + zeros, chosen[len(columns) :]

    def trim(self, counts: Ints, fixed: Mask) -> None:
        """Free pairs, the cheapest first, for as long as any certainly can be."""
        while True:
            loss = np.hstack([self.last_losses(counts), self.loss])
            room = self.room(counts, fixed)[:, None] - 2 * self.error
            spare = np.flatnonzero(np.append(counts > 0, fixed) & (loss < room).all(axis=0))
            if not len(spare):
                return
            spare = spare[np.argsort(loss[:, spare].sum(axis=0), kind="stable")]
            freed = spare[(np.cumsum(loss[:, spare], axis=1) < room).all(axis=0)]
            counts[freed[freed < len(counts)]] -= 1
            fixed[freed[freed >= len(counts)] - len(counts)] = False

    def fixed_set(self, counts: Ints, fixed: Mask, bound: float) -> FixedSet:
        bands, cuts = self.bands, self.cuts(counts)
        by_band = np.split(cuts.astype(np.min_scalar_type(self.lengths.max())), len(bands.starts) - 1)
        toggled = within_cuts(bands, cuts) ^ fixed
        pairs = bands.nodes[bands.entry_place[toggled]], bands.entry_column[toggled] % len(by_band[0])
        parts = tuple(map(Band, np.split(bands.nodes, bands.starts[1:-1]), by_band))
        return FixedSet(np.column_stack(pairs), int(counts.sum() + fixed.sum()), None, ceil(bound), parts)


def nearly_smallest(bands: Bands, loss: Floats, slack: Floats, error: float) -> FixedSet:
    """A set at or near the smallest size, yet to be confirmed, and a proved lower bound."""
    pairs = _Target(bands, loss, slack, error)
    need = 3 * pairs.error - pairs.room(np.zeros_like(pairs.lengths), np.zeros(pairs.loss.shape[1], bool))
    inner, bound = pairs.lengths[None] // 3, 0.0
    for _ in range(_ROUNDS):
        counts, entries, multipliers = pairs.relaxed(inner, need)
        size, bound = counts.sum() + entries.sum(), max(bound, pairs.bound(multipliers))
        if ceil(bound) >= size - 0.02:
            break
        ratio = 1 + sqrt(1 - bound / size)  # the wider the gap, the further off the multipliers may be
        finer = pairs.above(multipliers, np.array([ratio, 1, 1 / ratio]))
        inner = np.sort(np.vstack([inner, finer]), axis=0)
    enough = np.clip(np.ceil(counts - 1e-9).astype(np.int64), 0, pairs.n_zeros)
    whole, fixed = pairs.rounded(enough, entries > 0)
    pairs.trim(whole, fixed)
    return pairs.fixed_set(whole, fixed, bound)
