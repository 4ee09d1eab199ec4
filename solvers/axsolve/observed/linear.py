"""Cells under a linear network. Each free cell goes to its worst corner, so every answer is exact."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, cached_property
from math import ceil, floor, inf, lcm
from typing import Any, NamedTuple

import numpy as np
import scipy  # loads `optimize`, which is slow, on first use
from scipy import sparse

from axsolve.linear.covering.cheapest import cheapest
from axsolve.linear.groups import LinearGroups
from axsolve.linear.inequalities import covering
from axsolve.linear.problem import LinearProblem
from axsolve.network.inputs import MAX_CELLS
from axsolve.network.network import Network
from axsolve.numerics.clock import now
from axsolve.numerics.exact import EPSILON, Dyadic, Floats, Ints, Mask
from axsolve.observed.columns import Columns
from axsolve.observed.terms import Convert, Walker, fractions, gathered, sizes, terms_of
from axsolve.problem import IMPOSSIBLE, UNDECIDED, Answer, Intervals, LimitError, rivals_of
from axsolve.search.groups import Change
from axsolve.search.losses import rooms

_MILP_MOVES = 3000
_MILP_SPARE = 1e-5  # above the solver's tolerance


class Leads(NamedTuple):
    """One target's leads over its rivals, in floats or in fractions."""

    margins: Any  # at the input
    slopes: Any  # rivals x nodes x features
    harms: Any  # rivals x nodes x corners: what moving a cell there takes from the lead


class CellSolver:
    """The problems of every node. A mean divides exactly; a normalised matrix is as float64 computes it."""

    def __init__(
        self, network: Network, adjacency: sparse.csr_array, features: Any, columns: Columns, required: float
    ) -> None:
        self.network, self.features, self.columns, self.required = network, features, columns, required
        self._weights: dict[Convert, Any] = {}
        self.walker = Walker(adjacency, list(terms_of(network, np.asarray)))
        self._depth = sum(each.width + len(each.sources) + each.hops + 2 for each in network.operations)
        self._numbers, self._flags = columns.entries(*columns.corners)
        self._largest = np.maximum(*map(sizes, columns.box))

    def weights(self, convert: Convert) -> Any:
        """Paths x (features + 1) x classes."""
        if convert not in self._weights:
            self._weights[convert] = np.array(list(terms_of(self.network, convert).values()))
        return self._weights[convert]

    def _leads(self, shares: Any, rows: Floats, prediction: int, convert: Convert) -> Leads:
        weights, columns = self.weights(convert).transpose(2, 0, 1), self.columns
        slopes = shares @ (weights[prediction] - weights[rivals_of(prediction, len(weights))])
        own, owners = columns.summed(slopes[..., :-1] * convert(rows)), columns.corners[0]
        margins = (own.sum(axis=2) + slopes[..., -1]).sum(axis=1)
        slopes[..., -1] = 0  # the bias is spent, and now stands for no flag
        there = slopes[..., columns.starts[owners]] * convert(self._numbers) + slopes[..., self._flags]
        return Leads(margins, slopes[..., :-1], own[..., owners] - there)

    def problem(self, target: int, prediction: int) -> tuple["CellProblem", Ints]:
        """One target's problem, and the (node, column) of each variable."""
        columns, width = self.columns, self.features.shape[1]
        nodes, shares, roundings = self.walker.shares(target, np.asarray)
        if len(nodes) * len(self._flags) * max(3 * self.network.output.width, 8) > MAX_CELLS:
            raise LimitError(f"its {len(nodes) * len(columns):,} variables are too many to list")
        rows, (entries, slots) = np.zeros((len(nodes), width)), gathered(self.features, nodes)
        rows[slots, self.features.indices[entries]] = self.features.data[entries]
        weights = self.weights(sizes).max(axis=2)
        terms = (np.abs(rows) + self._largest) @ weights[:, :-1].T + weights[:, -1]
        magnitude = np.sum(
            terms * sizes(self.walker.shares(target, np.abs)[1] if self.walker.signed else shares)
        )
        depth = len(weights) * (self._depth + 1) + roundings + len(nodes) + 2 * width + 8

        def exact() -> Leads:
            return self._leads(self.walker.shares(target, fractions)[1], rows, prediction, fractions)

        leads = self._leads(shares, rows, prediction, np.asarray)
        problem = CellProblem(columns, rows, leads, self.required, 4 * EPSILON * depth * magnitude, exact)
        return problem, np.column_stack(
            [nodes.repeat(len(columns)), np.tile(range(len(columns)), len(nodes))]
        )


def _losses(columns: Columns, harms: Any) -> Any:
    """Each cell's greatest harm, or 0."""
    most = np.maximum.reduceat(harms, columns.corner_starts[:-1], axis=-1)
    return np.maximum(most, 0).reshape(*harms.shape[:-2], -1)


def _dyadic(losses: list[Fraction], margin: Fraction, required: float) -> tuple[Dyadic, Dyadic]:
    """Losses rounded up and a margin rounded down, so finely that the same sets suffice.

    What any losses leave of the slack is a multiple of one over the common denominator, and all the rounding
    together is less than that.
    """
    common = lcm(*{each.denominator for each in (*losses, margin, Fraction(required))})
    scale = 1 << (bits := (common * (len(losses) + 2)).bit_length() + 53)
    return Dyadic(np.array([ceil(each * scale) for each in losses], object), -bits), Dyadic(
        floor(margin * scale), -bits
    )


class CellProblem(LinearProblem):
    """Each cell is a gate whose coefficient is its loss. A witness is a point; see `columns`."""

    def __init__(
        self,
        columns: Columns,
        rows: Floats,
        leads: Leads,
        required: float,
        error: float,
        exact: Callable[[], Leads],
    ) -> None:
        self.columns, self._rows, self._leads, self._exact_leads = columns, rows, leads, cache(exact)
        losses, exactly = _losses(columns, leads.harms), self._exact_leads

        def exact_row(rival: int) -> tuple[Dyadic, Dyadic]:
            return _dyadic(
                _losses(columns, exactly().harms[rival]).tolist(), exactly().margins[rival], required
            )

        super().__init__(losses, leads.margins, Intervals.gates(losses.shape[1]), required, error, exact_row)
        own = columns.point(rows)
        self.intervals = Intervals(own, own, own)  # only the values mean anything

    def check(self, fixed: Mask, deadline: float = inf) -> Answer:
        sufficient, worst, _ = super().check(fixed)
        if sufficient:
            return Answer(True, worst)
        room = rooms(self.loss, self.slack, fixed)
        if room.min() < -self.error:
            return Answer(False, worst, self.worst(self._leads.harms[room.argmin()], fixed))
        rival = min(range(len(room)), key=lambda r: self.exact_room(r, fixed).fraction())
        return Answer(False, worst, self.worst(self._exact_leads().harms[rival], fixed))

    def worst(self, harms: Any, fixed: Mask) -> Floats:
        """The point with each free cell at the first corner that does the most harm, if that is any."""
        (owners, values), losses = self.columns.corners, _losses(self.columns, harms)
        most = np.where(
            harms == losses.reshape(len(harms), -1)[:, owners], range(len(owners)), len(owners) - 1
        )
        firsts = np.minimum.reduceat(most, self.columns.corner_starts[:-1], axis=1).ravel()
        return np.where(fixed | (losses <= 0), self.intervals.value, values[firsts])

    def effects(self, point: Floats) -> Floats:
        """Rivals x cells: what each move to a point adds to a lead."""
        moves = self._leads.slopes * (self.columns.features(point) - self._rows)
        return self.columns.summed(moves).reshape(len(moves), -1)

    def leads_at(self, point: Floats) -> Floats:
        return self._leads.margins + self.effects(point).sum(axis=1)

    def spared(self, witness: Floats) -> Floats:
        """Only the strongest moves, and those no further than ends the lead clearly."""
        effects, own, goal = self.effects(witness), self.intervals.value, -self.required - 2 * self.error
        rival = self.leads_at(witness).argmin()
        order = np.argsort(effects[rival], kind="stable")
        if not (enough := self._leads.margins[rival] + effects[rival, order].cumsum() < goal).any():
            return witness
        fewer = np.where(np.argsort(order) <= enough.argmax(), witness, own)
        return self.columns.eased(own, fewer, lambda point: self.leads_at(point)[rival] < goal)

    def exact_groups(self, groups: Ints) -> "CellGroups":
        return CellGroups(self, groups)

    @cached_property
    def moves(self) -> tuple[Ints, Floats, Floats]:
        """Every move of a cell to a corner: the cell, its new value, and rivals x moves harms."""
        (owners, values), harms = self.columns.corners, self._leads.harms
        cells = np.arange(harms.shape[1])[:, None] * len(self.columns) + owners
        return cells.ravel(), np.tile(values, harms.shape[1]), harms.reshape(len(harms), -1)


class CellGroups(LinearGroups):
    base: CellProblem

    def change_towards(
        self, rival: int, costs: Floats, deadline: float, wins: Callable[[Floats], bool]
    ) -> Change:
        """The cheapest way to overtake the prediction bounds the cost. If it loses, a MILP proposes."""
        base, twice = self.base, 2 * self.required
        mix = np.eye(len(self.slack))  # turns the prediction's leads into the rival's
        mix[:, rival] = -1

        def exact(row: int) -> tuple[Dyadic, Dyadic]:
            return self.exact(rival).loss, self.exact(rival).slack + Dyadic.of(twice)

        def leads(point: Floats) -> bool:
            return bool(np.min(mix @ base.leads_at(point)) > self.required + 4 * self.error)

        needs = covering(self.loss[[rival]], self.slack[[rival]] + twice, self.error, exact)
        if not (found := cheapest(needs, costs=costs, deadline=(now() + deadline) / 2)):
            return IMPOSSIBLE, None
        harms = base.moves[2][rival].reshape(-1, len(base.columns.corners[0]))
        if not leads(point := base.worst(harms, self.spread(~found.fixed))):
            point = self._proposed(mix, costs, deadline)
        if not wins(point := base.columns.eased(base.intervals.value, point, leads)):
            return UNDECIDED._replace(lower_bound=found.lower_bound), None
        return self.change_to(point, costs, found.lower_bound, deadline)

    def _proposed(self, mix: Floats, costs: Floats, deadline: float) -> Floats:
        """A cheap choice among the strongest moves after which every mixed lead holds; else the input."""
        (cells, values, harms), point = self.base.moves, self.base.intervals.value.copy()
        gains = -mix @ harms * (self.groups[cells] >= 0)
        best = np.argsort(-gains.max(axis=0), kind="stable")[:_MILP_MOVES]
        if not len(best := best[gains.max(axis=0)[best] > 0]):
            return point
        moved, slots = np.unique(cells[best], return_inverse=True)
        groups, owners = np.unique(self.groups[moved], return_inverse=True)
        # A cell makes one move at most, and only if its group is paid for.
        made = sparse.csr_array((np.ones(len(best)), (slots, np.arange(len(best)))))
        paid = sparse.csr_array((np.ones(len(owners)), (np.arange(len(owners)), owners)))
        needs, scale = self.required - mix @ (self.base.slack + self.required), np.abs(gains).max()
        effects = np.pad(gains[:, best] / scale, [(0, 0), (0, len(groups))])
        solved = scipy.optimize.milp(
            np.append(np.zeros(len(best)), costs[groups]),
            constraints=[
                scipy.optimize.LinearConstraint(effects, lb=needs / scale + _MILP_SPARE),
                scipy.optimize.LinearConstraint(sparse.hstack([made, -paid]), ub=0),
            ],
            integrality=1,
            bounds=scipy.optimize.Bounds(0, 1),
            options={"time_limit": max(deadline - now(), 0)},
        )
        if solved.x is not None:
            chosen = best[solved.x[: len(best)] > 0.5]
            point[cells[chosen]] = values[chosen]
        return point
