"""What a user wants of an answer: its unit, what to keep or avoid, and what things cost."""

import operator
from collections.abc import Iterable, Mapping
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.errors import InputError, some
from axkit.explanations.listing import in_brief
from axkit.problems.lowering import InputLowering, Lowering
from axsolve.fixed_sets import pair_keys
from axsolve.network.distances import nodes_by_distance
from axsolve.numerics.exact import Mask
from axsolve.problem import Problem, rivals_of
from axsolve.search.groups import FIXED, FREE, GroupedProblem, over_groups

_KINDS = ("pairs", "features", "nodes", "hops")
_UNITS = {"pair": [0, 1], "feature": [1], "node": [0]}  # the columns of a pair that name its unit
_COST_RANGE = 1e-6, 1e6


def as_seconds(time_limit: float | None, default: float) -> float:
    if time_limit is not None and not (isinstance(time_limit, Real) and time_limit >= 0):
        raise InputError(f"time_limit must be a number of seconds from 0, got {time_limit!r}")
    return default if time_limit is None else time_limit


def as_whole(value: Any, what: str) -> int:
    if not hasattr(value, "__index__") or isinstance(value, bool | np.bool_) or np.ndim(value) or value < 0:
        raise InputError(f"{what} must be a whole number from 0, got {value!r:.60}")
    return operator.index(value)


def as_index(value: Any, names: Any, what: str) -> int:
    """The index of a node, feature or class that is given by its index or, as text, by its name."""
    if isinstance(value, str):
        if value not in names:
            raise InputError(f"unknown {what} {value!r}; expected one of {some(names)}")
        return list(names).index(value)
    if (index := as_whole(value, f"a {what}")) >= len(names):
        raise InputError(f"unknown {what} {index}: indices run from 0 to {len(names) - 1:,}")
    return index


def one_target(graph: Any, node: Any) -> int:
    """The checked index of one node or graph."""
    if not np.isscalar(node) and getattr(node, "ndim", None) != 0:
        raise InputError(f"expected the index of one {graph.noun}, got {node!r:.60}")
    return int(graph.targets([node])[0])


def for_users(rows: Ints) -> Ints:
    """Pairs as k x 2, and items as k integers."""
    return rows[:, 0] if rows.shape[1] == 1 else rows


def choices_for(lowering: Lowering, target: int, system: Problem, groups: Ints) -> GroupedProblem:
    logits, prediction = lowering.logits[target], lowering.predictions[target]
    leads = logits[prediction] - logits[rivals_of(prediction, len(logits))]
    return over_groups(system, groups, leads - lowering.margin)


class Question:
    """One target's system under a user's preferences. Its variables are the `units` that are left to choose.

    A unit is kept if any of its pairs is, and costs as much as its dearest pair. With `keep_whole` off, only
    the kept pairs themselves are held, and the rest of their unit stays a choice.
    """

    def __init__(
        self,
        lowering: Lowering,
        target: int,
        by: str | None,
        *,
        keep: Any = None,
        avoid: Any = None,
        costs: Any = None,
        keep_whole: bool = True,
    ) -> None:
        self.lowering, self.target = lowering, target
        allowed = list(_UNITS) if lowering.arity == 2 else ["node"]
        if by is not None and by not in allowed:
            raise InputError(f"over {lowering.noun}, by must be one of {some(allowed)}, got {by!r}")
        self.by = by or allowed[0]
        self.noun = self.by if lowering.arity == 2 else lowering.noun.removesuffix("s")
        system, variables = self.problem = lowering.problem(target)
        self.kept, self.avoided = self.selected(keep, "keep"), self.selected(avoid, "avoid")
        if (both := self.kept & self.avoided).any():
            raise InputError(f"cannot both keep and avoid {in_brief(lowering, target, variables[both])}")
        labels = variables[:, _UNITS[self.by]]
        _, firsts, self.unit_of = np.unique(pair_keys(labels), return_index=True, return_inverse=True)
        self.units = labels[firsts]
        if keep_whole:
            self.kept = self.touched(self.kept)[self.unit_of] & ~self.avoided
        self.open = self.touched(~self.kept & ~self.avoided)
        groups = np.select([self.kept, self.avoided], [FIXED, FREE], (np.cumsum(self.open) - 1)[self.unit_of])
        self.choices = choices_for(lowering, target, system, groups)
        self.weighed, self.unit_costs = costs is not None, np.zeros(len(self.units))
        counted = ~self.avoided & (keep_whole | ~self.kept)
        np.maximum.at(self.unit_costs, self.unit_of[counted], self._pair_costs(costs)[counted])
        self.costs = self.unit_costs[self.open]

    def touched(self, variables: Mask) -> Mask:
        """The units that hold any of these variables."""
        return np.bincount(self.unit_of[variables], minlength=len(self.units)) > 0

    def selected(self, selection: Any, what: str) -> Mask:
        """The variables that a dict such as ``{"features": [3], "hops": [2]}`` names. Bare rows are pairs."""
        if not isinstance(selection, Mapping):
            bare = "pairs" if self.lowering.arity == 2 else "nodes"
            selection = {} if selection is None else {bare: selection}
        chosen = np.zeros(len(self.problem.variables), bool)
        for kind, values in selection.items():
            if isinstance(values, str) or not isinstance(values, Iterable):
                values = [values]
            chosen |= np.isin(*self._keys(kind, values, what))
        return chosen

    def _pair_costs(self, costs: Any) -> Floats:
        result = np.ones(len(self.problem.variables))
        if costs is None:
            return result
        if not (isinstance(costs, Mapping) and all(isinstance(each, Mapping) for each in costs.values())):
            raise InputError(
                f'costs must look like {{"features": {{3: 10}}, "hops": {{2: 5}}}}, got {costs!r:.60}'
            )
        for kind, factors in costs.items():
            own, named = self._keys(kind, factors, "costs")
            for key, factor in zip(named, factors.values(), strict=True):
                if not (isinstance(factor, Real) and _COST_RANGE[0] <= float(factor) <= _COST_RANGE[1]):
                    raise InputError(
                        f"a cost must be from {_COST_RANGE[0]:g} to {_COST_RANGE[1]:g}, got {factor!r}"
                    )
                result[own == key] *= float(factor)
        return result

    def _keys(self, kind: str, values: Iterable[Any], what: str) -> tuple[Ints, Ints]:
        """Each variable's pair, feature, node or hop as one integer, and likewise each of the values."""
        lowering, variables = self.lowering, self.problem.variables
        nodes, features = lowering.item_names(self.target), lowering.graph.feature_names
        kinds = _KINDS[2 * (lowering.arity == 1) : 3 + isinstance(lowering, InputLowering)]
        if kind not in kinds:
            raise InputError(f"over {lowering.noun}, {what} takes {some(kinds, 4)}, got {kind!r}")
        if kind == "hops":
            return self._hops, np.array(
                [as_index(v, range(lowering.model.hops + 1), "hop") for v in values], int
            )
        if kind != "pairs":
            column, names = (0, nodes) if kind == "nodes" else (1, features)
            return variables[:, column], np.array([as_index(v, names, kind[:-1]) for v in values], int)
        rows = []
        for pair in values:
            if np.shape(pair) != (2,):
                hint = '; for whole features write {"features": [...]}'
                raise InputError(f"a pair in {what} must be (node, feature), got {pair!r:.60}{hint}")
            rows.append((as_index(pair[0], nodes, "node"), as_index(pair[1], features, "feature")))
        return pair_keys(variables), pair_keys(np.array(rows, int).reshape(-1, 2))

    @cached_property
    def _hops(self) -> Ints:
        lowering = self.lowering
        assert isinstance(lowering, InputLowering)
        hops = np.full(lowering.graph.n_nodes, -1)
        rings = nodes_by_distance(lowering.operator, np.array([self.target]), lowering.model.hops)
        for hop, ring in enumerate(rings):
            hops[ring.indices] = hop
        return hops[self.problem.variables[:, 0]]
