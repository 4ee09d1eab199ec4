"""Cells under any network. Bounds let every flag range from 0 to 1, which covers all that a cell can be.

A counterexample of that relaxation counts only if the nearest rows that can exist are one too. Otherwise a
flag is branched on: either it alone is set, or it is not.
"""

from collections.abc import Callable
from functools import cached_property
from math import inf
from typing import Any

import numpy as np

from axsolve.general.decider import Decider, Outcome
from axsolve.general.explaining import CHECK_WORK
from axsolve.general.problem import GeneralGroups, GeneralProblem
from axsolve.numerics.clock import now
from axsolve.numerics.exact import Floats, Ints, Mask
from axsolve.observed.columns import MISSING, UNLISTED, Columns
from axsolve.problem import IMPOSSIBLE, UNDECIDED, Intervals, rivals_of
from axsolve.search.deletion import delete
from axsolve.search.groups import Change

_RUN_WORK, _BOX_WORK = 5e4, 5e5  # what one call from Python costs, beside the kernels' own work
_GLANCE = 4e6  # for a box with flags to branch on
_FREE_BOXES = 6  # that a question gets even with no work to spend
_Box = tuple[Floats, Floats]  # nodes x features


class _Boxes(Decider):
    """A decider over every feature of some nodes, whose box can be moved."""

    def decide_in(self, box: _Box, start: Floats, work: float, deadline: float) -> Outcome:
        self._ends = box[0].ravel(), box[1].ravel()
        self.intervals = Intervals(np.clip(start, *box).ravel(), *self._ends)
        self.box.variables["value"] = self.point.variables["value"] = self.intervals.value
        return self.decide(np.equal(*self._ends), work, deadline)

    def moved_singly(self, start: Floats, ends: Floats, work: float) -> Floats:
        """See `descent.single_moves`."""
        self._ends = ends.ravel(), ends.ravel()
        return self.single_moves(start.ravel(), (ends != start).ravel(), work)[1]


class CellDecider:
    """What a `Decider` does, with cells for variables."""

    deletes = False

    def __init__(self, features: Decider, columns: Columns) -> None:
        self.columns, self._boxes = columns, _Boxes(features.box, features.point, features.intervals)
        self.required, self.budget, self.prediction = features.required, features.budget, features.prediction
        self._rows, *self._ends = (each.reshape(-1, len(columns.owners)) for each in features.intervals)
        self.own, self._calls = columns.point(self._rows), 0.0
        self.intervals = Intervals(self.own, self.own, self.own)  # only the values mean anything
        self._columns = np.arange(len(self.own)) % len(columns)
        self._may_lack = (columns.numeric | columns.others)[self._columns] | (self.own == UNLISTED)

    @property
    def spent(self) -> float:
        return self._boxes.spent + self._calls

    def leads_at(self, point: Floats) -> Floats:
        """An upper bound on the lead over each class."""
        self._calls += _RUN_WORK
        rows = self.columns.features(point)
        return self._boxes.moved_singly(rows, rows, inf)[-1]

    def least_lead(self, point: Floats) -> float:
        return float(np.delete(self.leads_at(point), self.prediction).min())

    def _possible(self, rows: Floats) -> Floats:
        """A point near some features that can exist. A flag that they newly set beats the cell's own."""
        columns, at = self.columns, self._columns
        point = columns.nearest(np.where(columns.flags, rows * (1 - self._rows / 4), rows))
        numbers = np.where(columns.whole[at], point.round(), point).clip(columns.low[at], columns.high[at])
        point = np.where(columns.numeric[at] & (point != MISSING) & (point != self.own), numbers, point)
        return np.where((point == UNLISTED) & ~self._may_lack, self.own, point)

    def _halves(self, box: _Box, rows: Floats, cell: int) -> list[_Box]:
        """A box split on the flag of a cell that `rows` favour, the half with that flag last."""
        columns, (low, high) = self.columns, box
        (node, c), unset = divmod(cell, len(columns)), (low < high) & columns.flags
        own = columns.owners == c
        choices = np.flatnonzero(unset[node] & own)
        flag = choices[np.argmax(rows[node, choices] - self._rows[node, choices] / 4)]
        alone, without = (low.copy(), high.copy()), (low.copy(), high.copy())
        without[1][node, flag] = 0
        if len(choices) == 2 and not self._may_lack[cell]:
            without[0][node, choices[choices != flag]] = 1
        for ends in alone:
            ends[node, own] = np.where(columns.flags[own], 0, columns.fill[c])
            ends[node, flag] = 1
        return [without, alone] if len(choices) > 1 or self._may_lack[cell] else [alone]

    def decide(self, fixed: Mask, work: float, deadline: float = inf) -> Outcome:
        columns, shape = self.columns, self._rows.shape
        held = fixed.reshape(len(self._rows), -1)[:, columns.owners]
        boxes: list[Any] = [([np.where(held, self._rows, end) for end in self._ends], _GLANCE)]
        stop, least, tried, first = self.spent + work, inf, 0, None
        while boxes and (tried < _FREE_BOXES or (self.spent < stop and now() < deadline)):
            (box, most), tried, self._calls = boxes.pop(), tried + 1, self._calls + _BOX_WORK
            found = self._boxes.decide_in(box, self._rows, min(most, stop - self.spent), deadline)
            scores = columns.summed(found.scores.reshape(shape)).ravel()
            rows = self._rows if found.point is None else found.point.reshape(shape)
            point = self._possible(rows)
            first = first or Outcome(None, found.bound, scores, None if found.point is None else point)
            if found.sufficient:
                least = min(least, found.bound)
                continue
            if self.least_lead(point) <= self.required:
                worth = np.where(scores > 0, scores, max(scores.max(), 1e-30))
                return Outcome(False, first.bound, worth * (point != self.own), point)
            split = columns.summed((box[0] < box[1]) & columns.flags).ravel() > 0
            if found.sufficient is False:
                split &= columns.summed(rows != columns.features(point)).ravel() > 0
            if split.any():
                cell = int(np.argmax(np.where(split, scores, -inf)))
                boxes += [(half, most) for half in self._halves(box, rows, cell)]
            elif found.sufficient is None and most < inf and self.spent < stop:
                boxes.insert(0, (box, inf))  # only numbers are left to branch on
            else:
                least = -inf
        assert first
        return first if boxes or least == -inf else first._replace(sufficient=True, bound=least)

    def single_moves(self, start: Floats, chosen: Mask, work: float) -> tuple[Floats, Floats]:
        """Cells + 1 x classes: the corner of each chosen cell that alone lowers a lead most, and that lead.

        The last lead is at the start. Where there is no move, or the work runs out, it is infinite.
        """
        columns, stop = self.columns, self.spent + work
        rows, (owners, values) = columns.features(start), columns.corners
        plain = chosen & (columns.numeric & ~columns.missing)[self._columns]
        firsts = np.arange(len(start)) // len(columns) * rows.shape[1] + columns.starts[self._columns]
        leads = np.vstack([np.full((len(start), len(here := self.leads_at(start))), inf), here])
        ends = np.repeat(start[:, None], len(here), axis=1)

        def note(cells: Any, corners: Any, found: Floats) -> None:
            ends[cells] = np.where(found < leads[cells], corners, ends[cells])
            leads[cells] = np.minimum(found, leads[cells])

        for corners in (columns.low[self._columns[plain]], columns.high[self._columns[plain]]):
            moved = rows.copy()
            moved.flat[firsts[plain]] = corners
            note(
                np.flatnonzero(plain),
                corners[:, None],
                self._boxes.moved_singly(rows, moved, work / 4)[firsts[plain]],
            )
        for cell in np.flatnonzero(chosen & ~plain):
            for corner in values[(owners == self._columns[cell]) & (values != start[cell])]:
                if self.spent < stop:
                    note(cell, corner, self.leads_at(np.where(np.arange(len(start)) == cell, corner, start)))
        return ends, leads


class CellProblem(GeneralProblem):
    """A witness is a point; see `columns`."""

    decider: Any

    @cached_property
    def alone(self) -> tuple[Floats, Floats]:
        """Rivals x cells: the worst corner of each cell, and what moving only there takes from the lead."""
        ends, leads = self.decider.single_moves(
            self.intervals.value, np.ones(self.n_variables, bool), CHECK_WORK / 8
        )
        rivals = rivals_of(self.prediction, leads.shape[1])
        return ends.T[rivals], np.nan_to_num(leads[-1] - leads[:-1]).clip(0).T[rivals]

    def slopes(self, rival: int) -> Floats:
        return self.alone[1][rival]

    def least_change(self, point: Floats, holds: Callable[[Floats], bool]) -> Floats:
        """A point with fewer and shorter moves that still `holds`."""
        own = self.intervals.value
        order = np.arange(len(own))[::-1]  # the furthest first
        moved, _ = delete(
            point != own, order, lambda moved: holds(np.where(moved, point, own)), np.zeros_like
        )
        return self.decider.columns.eased(own, np.where(moved, point, own), holds)

    def spared(self, witness: Floats) -> Floats:
        goal = max(self.decider.least_lead(witness), -self.decider.required - 1e-9)
        return self.least_change(witness, lambda point: self.decider.least_lead(point) <= goal)

    def exact_groups(self, groups: Ints) -> "CellGroups":
        return CellGroups(self, groups, super().exact_groups(groups).slack)


class CellGroups(GeneralGroups):
    base: CellProblem

    def slopes(self, rival: int) -> Floats:
        return self.summed(self.base.slopes(rival))[:-2]

    def change_towards(
        self, rival: int, costs: Floats, deadline: float, wins: Callable[[Floats], bool]
    ) -> Change:
        """By trial: ever more of the groups go to the corners that alone help the rival most."""
        base, ranks = self.base, np.argsort(np.argsort(-self.losses[rival] / costs, kind="stable"))
        goal = rival + (rival >= base.prediction)

        def leads(point: Floats) -> bool:
            behind = base.decider.leads_at(point)
            return bool(np.min(np.delete(behind, goal) - behind[goal]) > base.decider.required + 1e-9)

        for count in np.unique(np.geomspace(1, max(len(ranks), 1), 40).round()):
            stays = self.spread(ranks >= count) | (base.slopes(rival) == 0)
            point = np.where(stays, base.intervals.value, base.alone[0][rival])
            if leads(point) and wins(point := base.least_change(point, leads)):
                return self.change_to(point, costs, 0.0, deadline)
        sufficient, _, found = self.check(ranks < 0, deadline)
        if found is not None and leads(found) and wins(point := base.least_change(found, leads)):
            return self.change_to(point, costs, 0.0, deadline)
        return IMPOSSIBLE if sufficient else UNDECIDED, None
