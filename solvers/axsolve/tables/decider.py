"""Deciding which of a graph's nodes or edges suffice: an attack, then tables, then the general solver.

Work is counted in steps of a few nanoseconds, and never read from the clock.
"""

from collections.abc import Callable
from functools import cached_property, partial
from math import inf

import numpy as np

from axsolve.general.decider import Deciding, Outcome
from axsolve.network.inputs import Intervals
from axsolve.numerics.clock import now
from axsolve.numerics.exact import Floats, Ints, Mask
from axsolve.tables.attacks import descended, flipped, restored
from axsolve.tables.branching import Search
from axsolve.tables.diagrams import FREE, KEPT, leaves_at
from axsolve.tables.head import Head
from axsolve.tables.tables import Tables, Tabulator

WHOLE_STEPS = 1_000_000  # for tables that serve every question about a graph
MOST_STEPS = 4_000_000  # for those of one question
_LEAST_WORK = 2e5  # what any question gets
_STEP_WORK = 50
_BATCH_NODES = 20_000  # in all the points that are evaluated at once
_GENERAL_SHARE = 0.1  # the work that one of the general solver's multiplications counts for


class TableDecider:
    """If a graph's tables are too wide, a question gets its own, in which what it fixes is constant."""

    deletes = True

    def __init__(
        self,
        tabulator: Tabulator,
        prediction: int,
        required: float,
        budget: int,
        general: Callable[[], Deciding],
    ) -> None:
        self.tabulator, self.prediction, self.required, self.budget = tabulator, prediction, required, budget
        self.intervals, self._make_general = Intervals.gates(len(tabulator.ranks)), general
        self._head = Head(tabulator, prediction)
        self._batch = _BATCH_NODES // tabulator.n_nodes
        self._order, self._spent = np.argsort(tabulator.ranks), 0.0
        self._built: list[tuple[Mask, Tables]] = []  # the latest tables, and what they fix
        self._failed: list[tuple[Mask, int]] = []  # what was too wide for so many steps
        self._tables(np.zeros(len(self._order), bool), WHOLE_STEPS)

    @cached_property
    def _general(self) -> Deciding:
        return self._make_general()

    @property
    def spent(self) -> float:
        general = self._general.spent if "_general" in vars(self) else 0.0
        return self._spent + self.tabulator.spent + _GENERAL_SHARE * general

    def _tables(self, fixed: Mask, most: int) -> Tables | None:
        """Tables that cover a question, built now if that takes at most so many steps."""
        for known, tables in self._built:
            if np.all(fixed[known]):
                return tables
        if not most or any(most <= steps and np.all(known[fixed]) for known, steps in self._failed):
            return None
        built = self.tabulator.tables(fixed, self.budget, most)
        if built is None:
            self._failed.append((fixed.copy(), most))
        else:
            self._built = [(fixed.copy(), built)]
        return built

    def _leads(self, points: Ints, budget: int) -> Floats:
        """Points x classes upper bounds on the leads; infinite past the budget."""
        leads = np.full((len(points), self._head.network.output.width), inf)
        allowed = np.flatnonzero(np.count_nonzero(points == 0, axis=1) <= budget)
        for first in range(0, len(allowed), self._batch):
            rows = allowed[first : first + self._batch]
            if tables := self._tables(points[rows].min(axis=0) != 0, 0):
                ranked = np.ascontiguousarray(points[rows][:, self._order], np.int8)
                leads[rows] = self._head.leads(tables.values, leaves_at(tables.diagram, ranked))[1]
            elif found := self.tabulator.at_points(points[rows] != 0):
                leads[rows] = self._head.leads(found[1], found[0])[1]
            self._spent += 2e4 + 5 * len(rows) * self.tabulator.n_nodes
        return leads

    def _closest(self, points: Ints, budget: int) -> Floats:
        return np.delete(self._leads(points, budget), self.prediction, axis=1).min(axis=1)

    def decide(self, fixed: Mask, work: float, deadline: float = inf, budget: int | None = None) -> Outcome:
        budget = self.budget if budget is None else min(budget, self.budget)
        leads = partial(self._closest, budget=budget)
        worst, lead = descended(leads, np.ones(len(fixed), np.int8), ~fixed, -self.required)
        if lead <= self.required:
            return self._refuted(worst, budget, -inf)
        work = max(work if now() < deadline else 0, _LEAST_WORK)
        tables = self._tables(fixed, int(min(work / _STEP_WORK, MOST_STEPS)))
        if tables is None:
            bound = -inf
            if work > _LEAST_WORK:
                if (outcome := self._general.decide(fixed, work, deadline, budget)).sufficient is not None:
                    return outcome
                bound = outcome.bound
            return Outcome(None, bound, self.tabulator.crowding(fixed), worst.astype(float))
        search = Search(
            tables, self._head, self.required, budget, lambda spent: spent < work and now() < deadline
        )
        search.run(np.where(fixed, KEPT, FREE).astype(np.int8)[self._order], work)
        self._spent += search.spent
        if search.witness is not None:
            return self._refuted(search.witness[self.tabulator.ranks], budget, search.bound)
        scores = search.sizes[self.tabulator.ranks]
        return Outcome(bool(search.bound > self.required) or None, search.bound, scores, worst.astype(float))

    def _refuted(self, point: Ints, budget: int, bound: float) -> Outcome:
        witness, worth = restored(partial(self._closest, budget=budget), point, self.required)
        return Outcome(False, bound, worth, witness.astype(float))

    def single_moves(self, start: Floats, chosen: Mask, work: float) -> tuple[Floats, Floats]:
        """As `Decider.single_moves`."""
        point, moved = start.astype(np.int8), np.flatnonzero(chosen & (start != 0))
        leads = np.full((len(start) + 1, self._head.network.output.width), inf)
        leads[np.append(moved, -1)] = self._leads(np.vstack([flipped(point, moved), point]), self.budget)
        return np.where(chosen, 0.0, start), leads
