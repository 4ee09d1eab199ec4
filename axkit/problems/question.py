"""One target's problem as a user wants it answered: its unit, what to keep or avoid, and what things cost."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.errors import InputError, some
from axkit.problems.arguments import as_index
from axkit.problems.setting import Setting
from axkit.problems.variables import Variables
from axsolve.fixed_sets import pair_keys
from axsolve.numerics.exact import Mask
from axsolve.search.groups import FIXED, FREE

_COST_RANGE = 1e-6, 1e6


class Question:
    """One target's problem under a user's preferences. Its variables are the `units` that are left to choose.

    A unit is kept if any of its pairs is, and costs as much as its dearest pair. With `keep_whole` off, only
    the kept pairs themselves are held, and the rest of their unit stays a choice.
    """

    def __init__(
        self,
        setting: Setting,
        target: int,
        by: str | None,
        *,
        keep: Any = None,
        avoid: Any = None,
        costs: Any = None,
        keep_whole: bool = True,
    ) -> None:
        self.setting, self.target = setting, target
        if setting.finest is not setting:
            raise InputError(
                f'here the unit is no part of the domain: give {setting.finest.domain!r}, by="feature"'
            )
        allowed = setting.kind.units()
        if by is not None and by not in list(allowed):
            raise InputError(f"over {setting.kind.plural}, by must be one of {some(allowed)}, got {by!r}")
        self.unit, columns = allowed[by or next(iter(allowed))]
        self.problem, self.variables = setting.problem(target)
        self.kept, self.avoided = self.selected(keep, "keep"), self.selected(avoid, "avoid")
        if (both := self.kept & self.avoided).any():
            raise InputError(f"cannot both keep and avoid {self.variables[both].in_brief()}")
        labels = self.variables.rows[:, columns]
        _, firsts, self.unit_of = np.unique(pair_keys(labels), return_index=True, return_inverse=True)
        self.units = Variables(self.unit, target, labels[firsts])
        if keep_whole:
            self.kept = self.touched(self.kept)[self.unit_of] & ~self.avoided
        self.open = self.touched(~self.kept & ~self.avoided)
        groups = np.select([self.kept, self.avoided], [FIXED, FREE], (np.cumsum(self.open) - 1)[self.unit_of])
        self.choices = setting.grouped(target, self.problem, groups)
        self.weighed, self.unit_costs = costs is not None, np.zeros(len(self.units))
        counted = ~self.avoided & (keep_whole | ~self.kept)
        np.maximum.at(self.unit_costs, self.unit_of[counted], self._variable_costs(costs)[counted])
        self.costs = self.unit_costs[self.open]

    def touched(self, variables: Mask) -> Mask:
        """The units that hold any of these variables."""
        return np.bincount(self.unit_of[variables], minlength=len(self.units)) > 0

    def selected(self, selection: Any, what: str) -> Mask:
        """The variables that a dict such as ``{"features": [3], "hops": [2]}`` names. Bare rows are pairs."""
        if not isinstance(selection, Mapping):
            selection = {} if selection is None else {self.setting.kind.selectors[0]: selection}
        chosen = np.zeros(len(self.variables), bool)
        for selector, values in selection.items():
            if isinstance(values, str) or not isinstance(values, Iterable):
                values = [values]
            chosen |= np.isin(*self._keys(selector, values, what)).any(axis=1)
        return chosen

    def _variable_costs(self, costs: Any) -> Floats:
        result = np.ones(len(self.variables))
        if costs is None:
            return result
        if not (isinstance(costs, Mapping) and all(isinstance(each, Mapping) for each in costs.values())):
            raise InputError(
                f'costs must look like {{"features": {{3: 10}}, "hops": {{2: 5}}}}, got {costs!r:.60}'
            )
        for selector, factors in costs.items():
            own, named = self._keys(selector, factors, "costs")
            for key, factor in zip(named, factors.values(), strict=True):
                if not (isinstance(factor, Real) and _COST_RANGE[0] <= float(factor) <= _COST_RANGE[1]):
                    raise InputError(
                        f"a cost must be from {_COST_RANGE[0]:g} to {_COST_RANGE[1]:g}, got {factor!r}"
                    )
                result[np.any(own == key, axis=1)] *= float(factor)
        return result

    def _keys(self, selector: str, values: Iterable[Any], what: str) -> tuple[Ints, Ints]:
        """A row of integers for each variable's own key, feature, nodes or hop, and one for each value."""
        kind, rows = self.setting.kind, self.variables.rows
        if selector not in kind.selectors:
            raise InputError(f"over {kind.plural}, {what} takes {some(kind.selectors, 4)}, got {selector!r}")
        noun, names = (
            selector.removesuffix("s"),
            dict(zip(kind.columns, kind.names(self.target), strict=True)),
        )
        if noun == "hop":
            around = self.setting.nodes_by_distance(self.target)
            hops = np.full(kind.graph.n_nodes, len(around))
            for hop, nodes in enumerate(around):
                hops[nodes] = hop
            wanted = [as_index(value, range(len(around)), noun) for value in values]
            return kind.hops_of(rows, hops)[:, None], np.array(wanted, int)
        if noun == "node" or noun in names:
            own = kind.nodes_of(rows) if noun == "node" else rows[:, [kind.columns.index(noun)]]
            known = names.get(noun, kind.at(self.target).graph.ids)
            return own, np.array([as_index(value, known, noun) for value in values], int)
        named = []
        for value in values:
            if np.shape(value) != (len(names),):
                hint = '; for whole features write {"features": [...]}' * ("feature" in names)
                raise InputError(
                    f"each {noun} in {what} must be ({', '.join(names)}), got {value!r:.60}{hint}"
                )
            named.append(list(map(as_index, value, names.values(), names)))
        listed = kind.checked(self.target, np.array(named, int).reshape(-1, len(names)))
        return pair_keys(rows)[:, None], pair_keys(listed)
