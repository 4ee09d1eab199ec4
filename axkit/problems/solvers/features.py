"""Whole features, on top of whichever setting has their pairs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.problems.domains import Domain
from axkit.problems.setting import Setting
from axkit.problems.solvers.linear import LinearSetting
from axkit.problems.variables import Variables
from axkit.problems.witness import Witness
from axsolve.by_feature.linear import FeatureSolver
from axsolve.by_feature.problem import FeatureProblem
from axsolve.fixed_sets import FixedSet, FixedSets
from axsolve.numerics.clock import deadline_after
from axsolve.problem import rivals_of


class FeatureSetting(Setting):
    """A target's pairs are listed and grouped, as for ``why(by="feature")``."""

    method = "features-1"

    def __init__(self, pairs: Setting, domain: Domain) -> None:
        super().__init__(pairs.model, pairs.graph, domain, pairs.margin)
        self._pairs, self.logits, self.predictions = pairs, pairs.logits, pairs.predictions

    @property
    def finest(self) -> Setting:
        return self._pairs

    def spelt_out(self, target: int, members: Ints) -> Ints:
        rows = self._pairs.problem(target)[1].rows
        return rows[np.isin(rows[:, 1], members)]

    def _problem(self, target: int) -> tuple[FeatureProblem, Ints]:
        (base, pairs), logits, own = (
            self._pairs.problem(target),
            self.logits[target],
            self.predictions[target],
        )
        problem = FeatureProblem(
            base, pairs.rows, logits[own] - logits[rivals_of(own, len(logits))] - self.margin
        )
        return problem, problem.features

    def witness(self, problem: Any, variables: Variables, values: Floats) -> Witness:
        return self._pairs.witness(
            problem.base, self._pairs.variables(variables.target, problem.pairs), values
        )

    def smallest(self, target: int, seconds: float) -> FixedSet:
        problem, features = self._problem(target)
        found = problem.choices.cheapest_reason(np.ones(len(features)), deadline_after(seconds))
        if not found:
            return self._no(found)
        rows = features[found.fixed, None]
        return FixedSet(rows, len(rows), found.minimal, int(found.lower_bound))

    def nodes_by_distance(self, target: int) -> list[Ints]:
        return self._pairs.nodes_by_distance(target)


class LinearFeatureSetting(FeatureSetting):
    """Kernels decide from the features' totals. Pairs are listed only at a near tie, and to show a result."""

    def __init__(self, pairs: LinearSetting, domain: Domain) -> None:
        super().__init__(pairs, domain)
        self.solver = FeatureSolver(pairs.solver)

    def blocks(self, targets: Ints) -> Iterator[tuple[int, int]]:
        return self.solver.blocks(targets)

    def quicker(self) -> str:
        return "It is quicker with fewer nodes (--nodes), or on a cluster (--scheduler)."

    def explain(self, targets: Ints, time_limit: float | None) -> FixedSets:
        fixed, sizes, proved = self.solver.explain_in_floats(targets)
        fixed = fixed if self.columns is None else fixed[:, self.columns.argsort()]
        if not proved.all():
            settled = super().explain(targets[~proved], None)
            fixed[~proved], sizes[~proved] = settled.as_mask(fixed.shape[1]), settled.sizes
        return FixedSets.of_mask(sizes, fixed)

    def confirm(self, targets: Ints, sets: FixedSets) -> Floats:
        back = None if self.columns is None else self.columns.argsort()
        return self.solver.confirm(targets, self.kind.renumbered(sets, back))


def by_feature(pairs: Setting, domain: Domain) -> Setting:
    """The setting whose variables are the whole features of another's pairs."""
    if isinstance(pairs, LinearSetting) and "additions" not in domain.constraints:
        return LinearFeatureSetting(pairs, domain)
    return FeatureSetting(pairs, domain)
