"""Searching for a test ``a + b - c >= cut`` that sends the right examples its way."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from axkit.arrays import Floats, Ints

MOST_TERMS = 5
REACH = 64  # cuts lie within this many levels of 0
MOST_ROWS = 3_500  # of those that gain, and of those that lose, when terms are chosen
SHORTLIST = 20  # columns tried in full at each step
BLUR = 8.0  # how many levels from the cut an example still sways the shortlist

Terms = tuple[tuple[int, int], ...]  # (column, sign)


class Test(NamedTuple):
    terms: Terms
    cut: int
    gain: float


def _gains_by_cut(sums: Ints, gains: Floats) -> Floats:
    """For each row of sums, the total gain of the examples that reach each cut, from REACH down."""
    width = 2 * REACH + 1
    bins = np.arange(len(sums))[:, None] * width + (REACH - np.clip(sums, -REACH, REACH))
    totals = np.bincount(bins.ravel(), np.tile(gains, len(sums)), len(sums) * width)
    return totals.reshape(-1, width)[:, :-1].cumsum(axis=1)


class SumSearch:
    """Finds tests over examples x columns of small integers."""

    def __init__(self, levels: NDArray[np.int8], rng: np.random.Generator) -> None:
        self._rows, self._columns = levels, np.ascontiguousarray(levels.T)
        self._spreads = levels[:: 1 + len(levels) // 5_000].std(axis=0) + 0.5
        self._rng = rng

    def sums(self, terms: Terms, rows: Ints | slice = slice(None)) -> NDArray[np.int16]:
        total = np.zeros(len(self._rows), np.int16)[rows]
        for column, sign in terms:
            total += sign * self._columns[column][rows]
        return total

    def _with_cut(self, terms: Terms, rows: Ints, gains: Floats) -> Test:
        [reached] = _gains_by_cut(self.sums(terms, rows)[None], gains)
        best = np.flatnonzero(reached == reached.max())
        return Test(terms, REACH - int(best[len(best) // 2]), float(reached.max()))

    def _extended(self, terms: Terms, rows: Ints, values: NDArray[np.float32], gains: Floats) -> Terms:
        """The terms and the best one to add, if any helps.

        The shortlist holds the columns that best tell gain from loss among the examples near the cut.
        """
        sums = self.sums(terms, rows)
        [before] = _gains_by_cut(sums[None], gains)
        pull = gains / (1 + ((sums - (REACH - before.argmax())) / BLUR) ** 2)
        pull -= abs(pull) * pull.sum() / (abs(pull).sum() or 1)
        slopes = pull.astype(np.float32) @ values / self._spreads
        slopes[[column for column, _ in terms]] = 0
        columns = np.argsort(-abs(slopes), kind="stable")[: min(SHORTLIST, np.count_nonzero(slopes))]
        if not len(columns):
            return terms
        signs = np.sign(slopes[columns]).astype(np.int16)
        after = _gains_by_cut(sums + signs[:, None] * self._columns[columns].take(rows, 1), gains).max(axis=1)
        best = after.argmax()
        return (
            (*terms, (int(columns[best]), int(signs[best])))
            if after[best] > before.max() or not terms
            else terms
        )

    def _sample(self, rows: Ints, gains: Floats) -> tuple[Ints, Floats]:
        """Fewer rows, with gains scaled to stand for all."""
        gaining = (gains > 0).astype(np.intp)
        chances = np.minimum(MOST_ROWS / np.maximum(np.bincount(gaining, minlength=2), 1), 1)[gaining]
        taken = self._rng.random(len(rows)) < chances
        return rows[taken], (gains / chances)[taken]

    def best(self, all_gains: NDArray[np.int8], start: Terms = ()) -> Test:
        """A test for which the gains of the examples that pass add up to much.

        From a `start`, each term in turn may be swapped. Without one, terms are added greedily; losses count
        less at first, since no short sum may gain anything by itself.
        """
        rows = np.flatnonzero(all_gains)
        gains = all_gains[rows].astype(float)
        few, few_gains = self._sample(rows, gains)
        values = self._rows[few].astype(np.float32)
        if not start:
            for weight in np.linspace(0.3, 1, MOST_TERMS):
                start = self._extended(
                    start, few, values, np.where(few_gains > 0, few_gains, few_gains * weight)
                )
            return self._with_cut(start, rows, gains)
        best = self._with_cut(start, rows, gains)
        for dropped in [*start[::-1], *[None] * (len(start) < MOST_TERMS)]:
            terms = self._extended(
                tuple(term for term in best.terms if term != dropped), few, values, few_gains
            )
            if terms and set(terms) != set(best.terms):
                best = max(best, self._with_cut(terms, rows, gains), key=lambda test: test.gain)
        return best
