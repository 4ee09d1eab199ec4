"""A problem that is answered by running a model on one input after another."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, combinations, count, islice
from math import comb, inf
from typing import NamedTuple

import numpy as np

from axkit.arrays import Floats, Ints
from axsolve.numerics.clock import now
from axsolve.numerics.exact import Mask
from axsolve.problem import IMPOSSIBLE, Answer, Found, Intervals, Problem
from axsolve.search.deletion import delete

QUICK = 16  # runs that count as no search
_CLIMBS = 4


class Runner(NamedTuple):
    """Both functions give a target's leads over its rivals, less the required one, for rows of values."""

    near: Callable[[Floats], Floats]  # quick, as it may run on a part of the graph
    whole: Callable[[Floats], Floats]
    batch: int  # the rows to give `near` at once
    room: int  # the most rows for one question
    noise: float  # how far the two may differ


class TrialProblem(Problem):
    """A counterexample refutes. A set suffices only if every case is run, so never over a range of values.

    A *move* takes one variable to one of its ends, and a case is a mask of moves. The nearest come first.
    """

    def __init__(
        self, runner: Runner, intervals: Intervals, required: float, binary: bool, budget: int | None
    ) -> None:
        self.runner, self.intervals, self.required, self.binary = runner, intervals, required, binary
        self.n_variables, ends = len(intervals.value), np.column_stack(intervals[1:])
        self._variable, side = np.nonzero(ends != intervals.value[:, None])
        self._end = ends[self._variable, side]
        self._budget = len(side) if budget is None else budget
        self._seen: dict[bytes, Floats] = {}
        self._refuting: list[Mask] = []

    def _points(self, cases: Mask) -> Floats:
        points, (case, move) = np.tile(self.intervals.value, (len(cases), 1)), np.nonzero(cases)
        points[case, self._variable[move]] = self._end[move]
        return points

    def _slacks(self, cases: Mask) -> Floats:
        """Cases x rivals. None is run twice."""
        keys = [row.tobytes() for row in np.packbits(cases, axis=1)]
        new = list({key: at for at, key in enumerate(keys) if key not in self._seen}.values())
        for start in range(0, len(new), self.runner.batch):
            chosen = new[start : start + self.runner.batch]
            slacks = self.runner.near(self._points(cases[chosen]))
            self._seen.update(zip(map(keys.__getitem__, chosen), slacks, strict=True))
        return np.array([self._seen[key] for key in keys])

    def _cases(self, sets: list[tuple[int, ...]]) -> Mask:
        cases = np.zeros((len(sets), len(self._end)), bool)
        cases[np.repeat(np.arange(len(sets)), list(map(len, sets))), list(chain(*sets))] = True
        return cases

    def _can_list(self, free: Ints, room: int) -> bool:
        counts = (
            comb(len(free), size) for size in range(min(self._budget, len(free), room.bit_length()) + 1)
        )
        return (self.binary or not len(free)) and sum(counts) <= room

    def _every(self, free: Ints) -> Iterator[Mask]:
        """The fewest moves first."""
        sets = chain(*(combinations(free.tolist(), size) for size in range(min(self._budget, len(free)) + 1)))
        while batch := list(islice(sets, max(self.runner.batch, QUICK))):
            yield self._cases(batch)

    def _promising(self, free: Ints) -> Iterator[Mask]:
        """Each rival's most harmful moves together; random sets; then single changes to the best so far."""
        random, share, best = np.random.default_rng(0), self.runner.room // 8, self._cases([()])[0]

        def tried(cases: Mask) -> Iterator[Mask]:
            nonlocal best
            cases = np.vstack([best, cases[cases.sum(axis=1) <= self._budget]])
            yield from np.array_split(cases, -(-len(cases) // max(self.runner.batch, QUICK)))
            best = cases[self._slacks(cases).min(axis=1).argmin()]

        yield from tried(self._cases([tuple(free)]))
        for effects in self._effects[free].T:
            harmful = free[np.argsort(effects, kind="stable")][: max(np.count_nonzero(effects < 0), 1)]
            counts = np.unique(np.geomspace(1, len(harmful), 8).round().clip(max=self._budget).astype(int))
            yield from tried(self._cases([tuple(harmful[:size]) for size in counts]))
        sizes = random.integers(min(self._budget, len(free)) + 1, size=share)
        yield from tried(self._cases([tuple(random.choice(free, size, replace=False)) for size in sizes]))
        for _ in range(_CLIMBS):
            yield from tried(best ^ self._cases([(move,) for move in free[:share]]))

    @cached_property
    def _effects(self) -> Floats:
        """Moves x rivals: what each move alone adds to a lead; 0 for those that there is no room to try."""
        singles = [(move,) for move in range(min(len(self._end), self.runner.room // 4))]
        slacks = self._slacks(self._cases([(), *singles]))
        return np.pad(slacks[1:] - slacks[0], ((0, len(self._end) - len(singles)), (0, 0)))

    def _fewer(self, case: Mask) -> Mask:
        """A refuting case with as many moves undone as a few runs allow, the furthest first."""
        runs = count()

        def refutes(rest: Mask) -> bool:
            return next(runs) < self.runner.room // 16 and bool(self._slacks(rest[None]).min() <= 0)

        return delete(case, np.arange(len(case))[::-1], refutes, np.zeros_like)[0]

    def _free(self, fixed: Mask) -> Ints:
        return np.flatnonzero(~fixed[self._variable])

    def check(self, fixed: Mask, deadline: float = inf) -> Answer:
        """The answer is the whole graph's: what `near` finds is run there too."""
        for case in self._refuting:
            if not fixed[self._variable[case]].any():
                return Answer(False, -inf, self._points(case[None])[0])
        free, least, worst = self._free(fixed), inf, self._cases([()])
        quick, complete = self._can_list(free, QUICK), self._can_list(free, self.runner.room)
        for cases in self._every(free) if complete else self._promising(free):
            if not quick and now() >= deadline:
                return Answer(None, -inf)
            slacks = self._slacks(cases).min(axis=1)
            if len(failing := cases[slacks <= 0]):
                case = failing[failing.sum(axis=1).argmin()]
                point = self._points((case := case if complete else self._fewer(case))[None])
                if self.runner.whole(point).min() <= 0:
                    self._refuting.append(case)
                    return Answer(False, -inf, point[0])
            if slacks.min() < least:
                least, worst = slacks.min(), cases[[slacks.argmin()]]
        noise = self.runner.noise
        if complete and least > noise and abs(self.runner.whole(self._points(worst)).min() - least) <= noise:
            return Answer(True, float(least + self.required))
        return Answer(None, -inf)

    def slopes(self, rival: int) -> Floats:
        """Of the chords to the ends."""
        chords = self._effects[:, rival] / (self._end - self.intervals.value[self._variable])
        totals, counts = (np.bincount(self._variable, each, self.n_variables) for each in (chords, None))
        return totals / np.maximum(counts, 1)

    def explain(self, deadline: float = inf) -> Found:
        """Free the least harmful for as long as every case can be run."""

        def holds(fixed: Mask) -> bool | None:
            listable = self._can_list(self._free(fixed), self.runner.room)
            return self.check(fixed, deadline).sufficient if listable else None

        everything = np.ones(self.n_variables, bool)
        if not (sufficient := holds(everything)):
            return IMPOSSIBLE._replace(exists=sufficient)
        harm = np.bincount(self._variable, -self._effects.min(axis=1), self.n_variables)
        furthest_first = np.lexsort((-np.arange(self.n_variables), harm))
        return Found(*delete(everything, furthest_first, holds, self.needed))
