"""Finding a short conjunction that covers the examples that gain, and spares those that lose.

It is grown as in SLIPPER (Cohen and Singer 1999). Then each condition is chosen again with the others held,
and dropped unless it earns its price.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from axkit.arrays import Floats, Ints
from axkit.rules.language.conditions import Condition
from axkit.rules.language.quantities import Quantity
from axkit.rules.language.rounding import settled
from axkit.rules.learners.thresholds import best_range, roundest

MOST_CONDITIONS = 3
LEVELS = 64  # the cuts tried in the search
MOST_ROWS = 4_000  # of those that gain, and of those that lose, in the search
SLACK = 0.15  # of a condition's price, given up for a round threshold
FUSS = 0.03  # of that price, for each step away from the plainest view

Mask = NDArray[np.bool_]


class Candidate:
    """A quantity that a condition may test, and its value at each example."""

    def __init__(self, quantity: Quantity, values: Floats, fuss: int = 0, date: bool = False) -> None:
        self.quantity, self._values, self.fuss, self.date = quantity, values, fuss, date
        self.cost = min(quantity.size, 2) + FUSS * fuss  # in prices; long sums are paid for by their budget

    @cached_property
    def values(self) -> Floats:
        return settled(self._values, abs(self._values))

    @cached_property
    def levels(self) -> NDArray[np.uint8]:
        """The values in at most LEVELS bins, which are finer in the tails."""
        sample = np.sort(self._values[:: 1 + len(self._values) // 2_000])
        shares = (1 - np.cos(np.linspace(0, np.pi, LEVELS - 1))) / 2
        edges = np.unique(sample[(shares * (len(sample) - 1)).astype(int)])
        return np.searchsorted(edges + 1e-14 * abs(edges), self._values).astype(np.uint8)


class Test(NamedTuple):
    candidate: Candidate
    above: bool
    holds: Mask


class Conjunction(NamedTuple):
    conditions: tuple[Condition, ...]
    holds: Mask


def _lift(won: Floats, lost: Floats) -> Floats:
    """How well each side does if all that can be won weighs as much as all that can be lost."""
    return np.sqrt(won / (won.max() or 1)) - np.sqrt(lost / (lost.max() or 1))


def _sample(gains: Floats) -> tuple[Ints, Floats]:
    """Some examples that gain and some that lose, and the sizes of the gains that they stand for."""
    sides = [np.flatnonzero(gains > 0), np.flatnonzero(gains < 0)]
    steps = [1 + len(rows) // MOST_ROWS for rows in sides]
    sides = [rows[::step] for rows, step in zip(sides, steps, strict=True)]
    return np.concatenate(sides), np.concatenate(
        [abs(gains[rows]) * step for rows, step in zip(sides, steps, strict=True)]
    )


def merits(
    pool: Sequence[Candidate], gains: Floats, merit: Callable[[Floats, Floats], Floats] = _lift
) -> Floats:
    """Candidates x (below, above) x cuts: the merit of what is won and lost on that side."""
    rows, sizes = _sample(gains)
    side = (gains[rows] < 0).astype(np.uint8) * np.uint8(LEVELS)
    counts = np.array([np.bincount(one.levels.take(rows) + side, sizes, 2 * LEVELS) for one in pool])
    below = counts.reshape(len(pool), 2, LEVELS).cumsum(axis=2)
    sides = np.stack([below, below[:, :, -1:] - below], axis=1)
    return merit(sides[:, :, 0], sides[:, :, 1])


def _all(tests: Sequence[Test], count: int) -> Mask:
    return np.logical_and.reduce([np.ones(count, bool), *(test.holds for test in tests)])


def _best(
    pool: Sequence[Candidate], others: list[Test], gains: Floats, terms: int, price: float | None
) -> list[Test]:
    """The best test to add within so many terms, if one helps: by gain at a price, or else by lift."""
    spare = terms - sum(test.candidate.quantity.size for test in others)
    if not (pool := [one for one in pool if one.quantity.size <= spare]):
        return []
    found = merits(pool, gains * _all(others, len(gains)), _lift if price is None else np.subtract)
    costs = np.array([one.cost for one in pool]) * (1e-6 if price is None else price)
    found = found - found[0, 0, -1] - costs[:, None, None]  # all the examples lie below the last cut
    at, above, cut = np.unravel_index(found.argmax(), found.shape)
    return [Test(pool[at], bool(above), (pool[at].levels > cut) == above)] * bool(found.max() > 0)


def _condition(test: Test, gains: Floats, slack: float) -> Condition | None:
    one, rows = test.candidate, np.flatnonzero(gains)
    if not (span := best_range(one.values[rows], gains[rows] * (1 if test.above else -1), slack)):
        return None
    threshold = (
        roundest(*span, date=one.date)
        if one.quantity.scale == "real"
        else roundest(span[0] + 1, span[1] + 0.01)
    )
    above = Condition.of(one.quantity, ">" if threshold == span[0] else ">=", threshold, one.date)
    return above if test.above else ~above


def conjunction(pool: Sequence[Candidate], gains: Floats, terms: int, price: float) -> Conjunction:
    """At most three conditions with so many terms in all, each of which earns its price."""
    tests: list[Test] = []
    while len(tests) < MOST_CONDITIONS and (more := _best(pool, tests, gains, terms, None)):
        tests += more
    for _ in range(len(tests) + 2):
        if tests:  # the newest first, so that what fitted noise goes before it misleads
            tests = _best(pool, tests[:-1], gains, terms, price) + tests[:-1]
    conditions: list[Condition] = []
    for _ in range(len(tests)):
        test, *tests = tests
        if condition := _condition(test, gains * _all(tests, len(gains)), SLACK * price):
            conditions.append(condition)
            tests.append(test._replace(holds=condition.holds({condition.quantity: test.candidate.values})))
    plain_first = sorted(conditions, key=lambda one: (one.quantity.scale != "flag", -one.quantity.size))
    return Conjunction(tuple(plain_first), _all(tests, len(gains)))
