"""A first-match list over sparse counts, which agrees with some labels on every class alike.

Rules are inserted one at a time, wherever they gain most. Every few steps each is fitted again with the
others held, as an early rule often covers what a later one does better.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy import sparse

from axkit.arrays import Floats, Ints
from axkit.rules.learners.covering import MOST_CONDITIONS, Mask

PRICE = 0.0008  # of all the weight: what a condition must put right
LEAST_PRICE = 1.5  # average examples
_CUTS = 12  # tried for each column, by its values and again by its distinct values
_NEGATED = 1.5  # times the price: what a graph has is easier to read than what it lacks
_CAUTIONS = (1, 3)  # what a loss weighs beside a gain while a rule grows; each gives one start
_CLASSES_TRIED = 3  # in a step; those with the most errors
_REFIT_EVERY = 4


class Entry(NamedTuple):
    label: int
    tests: tuple[int, ...]  # ``2 * i`` is the i-th cut reached, and ``2 * i + 1`` the same not reached


class ListLearner:
    """`counts` has a row for each example, and `costs` the prices that a condition on each column costs.

    Of columns that do equally well, the first is taken.
    """

    def __init__(self, counts: sparse.csc_array, costs: Floats, labels: Ints) -> None:
        self._cuts: list[tuple[int, int]] = []
        reached = [np.zeros(0, np.int32)]
        for column in range(counts.shape[1]):
            part = slice(*counts.indptr[column : column + 2])
            values = np.sort(counts.data[part])
            for cut in np.union1d(_spread(values), _spread(np.unique(values))):
                self._cuts.append((column, int(cut)))
                reached.append(counts.indices[part][counts.data[part] >= cut])
        ends = np.cumsum(list(map(len, reached)))
        shape = len(self._cuts), len(labels)
        self._reached = sparse.csr_array((np.ones(ends[-1]), np.concatenate(reached), ends), shape)
        sizes = np.bincount(labels)
        self._labels = labels
        self._weights = np.round(256 * len(labels) / np.count_nonzero(sizes) / sizes[labels])  # exact sums
        price = 256 * max(PRICE * len(labels), LEAST_PRICE)
        self._prices = np.round(
            np.outer(costs[[column for column, _ in self._cuts]], [1, _NEGATED]) * price
        ).ravel()

    @cached_property
    def rest(self) -> int:
        """The class of the examples that no rule takes: the one that is least told by what they have."""

        def told(label: int) -> float:
            own = self._labels == label
            won, lost = (self._reached @ (side / max(side.sum(), 1)) for side in (own, ~own))
            return np.max(np.sqrt(won) - np.sqrt(_CAUTIONS[-1] * lost), initial=0)

        return min(np.unique(self._labels).tolist(), key=told)

    def condition(self, test: int) -> tuple[int, str, int]:
        """A test's column, operator and threshold."""
        column, cut = self._cuts[test // 2]
        return column, (">=", "<")[test % 2], cut

    def _holds(self, tests: Sequence[int]) -> Mask:
        holds = np.ones(len(self._labels), bool)
        for cut, negated in (divmod(test, 2) for test in tests):
            reached = np.zeros_like(holds)
            reached[self._reached.indices[slice(*self._reached.indptr[cut : cut + 2])]] = True
            holds &= reached != negated
        return holds

    def _sums(self, gains: Floats) -> Floats:
        """For each test, the gains where it holds."""
        above = self._reached @ gains
        return np.column_stack([above, gains.sum() - above]).ravel()

    def _given(self, entries: Sequence[Entry], rest: int) -> Ints:
        given = np.full(len(self._labels), rest)
        for label, tests in entries[::-1]:
            given[self._holds(tests)] = label
        return given

    def _grown(self, gains: Floats, caution: float) -> list[int]:
        tests: list[int] = []
        for _ in range(MOST_CONDITIONS):
            won, lost = (self._sums(np.maximum(sign * gains, 0) * self._holds(tests)) for sign in (1, -1))
            tests.append(int(np.argmax(np.sqrt(won) - np.sqrt(caution * lost))))
        return tests

    def _polished(self, tests: Sequence[int], gains: Floats) -> tuple[float, tuple[int, ...]]:
        """Each test chosen again with the others held, or dropped. Gives the rule's gain less its price."""
        slots = [[test] for test in tests] + [[]] * (MOST_CONDITIONS - len(tests))
        for at in [*range(MOST_CONDITIONS)] * 2:
            others = [test for slot in slots[:at] + slots[at + 1 :] for test in slot]
            sums = self._sums(own := gains * self._holds(others)) - self._prices
            slots[at] = [int(sums.argmax())] * bool(sums.max() > own.sum() or not others)
        kept = tuple(sorted((test for slot in slots for test in slot), key=lambda test: (test % 2, -test)))
        return gains @ self._holds(kept) - self._prices[list(kept)].sum(), kept

    def _best(
        self, before: list[Entry], label: int, after: list[Entry], *starts: Sequence[int]
    ) -> tuple[float, list[Entry]]:
        """The list with the best rule found for this place and class, and what that earns."""
        gains = (self._labels == label) - 1.0 * (self._given(after, self.rest) == self._labels)
        gains *= self._weights * (self._given(before, -1) < 0)
        grown = (self._grown(gains, caution) for caution in _CAUTIONS)
        earned, tests = max((self._polished(each, gains) for each in (*starts, *grown)), key=_earned)
        return earned, [*before, *[Entry(label, tests)] * bool(earned > 0), *after]

    def _refitted(self, entries: list[Entry]) -> list[Entry]:
        for at in range(len(entries))[::-1]:
            entries = self._best(entries[:at], entries[at].label, entries[at + 1 :], entries[at].tests)[1]
        return entries

    def _tidied(self, entries: list[Entry]) -> list[Entry]:
        """The same function, with the broad rules first in each run of one class."""
        runs = (run for _, run in groupby(entries, lambda entry: entry.label))
        return [one for run in runs for one in sorted(run, key=lambda one: -self._holds(one.tests).sum())]

    def lists(self, most: int) -> Iterator[list[Entry]]:
        """Ever better lists of up to `most` rules, from the empty one. The others get `rest`."""
        entries: list[Entry] = []
        yield entries
        for step in range(1, 2 * most + 1) if self._cuts else ():
            missed = np.bincount(
                self._labels, self._weights * (self._given(entries, self.rest) != self._labels)
            )
            options = (
                self._best(entries[:at], label, entries[at:])
                for label in np.argsort(-missed, kind="stable")[:_CLASSES_TRIED].tolist()
                for at in sorted({len(entries), len(entries) // 2, 0}, reverse=True)
            )
            earned, entries = max(options, key=_earned)
            if earned <= 0 or len(entries) == most or not step % _REFIT_EVERY:
                entries = self._refitted(entries)
            yield self._tidied(entries)
            if earned <= 0 or len(entries) == most:
                return


def _spread(values: Floats) -> Floats:
    return values[len(values) * np.arange(_CUTS) // _CUTS] if len(values) else values


def _earned(option: tuple[float, object]) -> float:
    return option[0]
