"""The lowering of a linear model, with the block kernels as its fast path."""

from collections.abc import Iterator

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.data.graph import Graph
from axkit.models.linear import LinearModel
from axkit.problems.domains import Domain, PresentPlus
from axkit.problems.lowering import InputLowering, within_limits
from axsolve.fixed_sets import FixedSets
from axsolve.linear.additions import AdditionsProblem, AdditionsSolver
from axsolve.linear.problem import LinearProblem
from axsolve.linear.solver import LinearSolver


class LinearLowering(InputLowering):
    method = "greedy-1"

    def __init__(self, model: LinearModel, graph: Graph, domain: Domain, margin: float) -> None:
        super().__init__(model, graph, domain, margin)
        known = model.layer, self.operator, self.inputs, margin
        adding = isinstance(domain, PresentPlus) and domain.additions
        self.solver = AdditionsSolver(*known, adding) if adding else LinearSolver(*known)
        self.logits, self.predictions = self.solver.logits, self.solver.predictions

    def pair_problem(self, target: int) -> tuple[LinearProblem, Ints]:
        system, pairs = self.solver.pair_problem(target)
        if isinstance(system, AdditionsProblem):
            system.columns = self.columns
        return system, pairs

    def row_problem(self, target: int) -> tuple[LinearProblem, Ints]:
        return self.solver.row_problem(target)

    def blocks(self, targets: Ints) -> Iterator[tuple[int, int]]:
        return self.solver.blocks(targets)

    def explain(self, targets: Ints, time_limit: float | None) -> FixedSets:
        if self.arity == 1:
            return super().explain(targets, time_limit)
        found, proved = self.solver.propose(targets)
        if proved.all():
            return found.renumbered(self.columns)
        selections = [found[t] for t in range(len(found))]
        for t in np.flatnonzero(~proved):
            with within_limits(self.graph, targets[t]):
                selections[t] = self.solver.settle(targets[t], selections[t])
        return FixedSets.pack(selections).renumbered(self.columns)

    def confirm(self, targets: Ints, selections: FixedSets) -> Floats:
        if self.arity == 1:
            return super().confirm(targets, selections)
        return self.solver.confirm(targets, selections.renumbered(self.model_columns))
