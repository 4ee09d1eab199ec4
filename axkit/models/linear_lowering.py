"""The lowering of a linear model, with the block kernels as its fast path."""

from collections.abc import Iterator

import numpy as np

from axkit.arrays import Floats, Ints
from axkit.data.graph import Graph
from axkit.models.domains import Domain, PresentPlus
from axkit.models.linear import LinearModel
from axkit.models.lowering import InputLowering, within_limits
from axsolve.additions import AddingSystem, AddingSystems
from axsolve.factorised import FactorisedSystems
from axsolve.linear import LinearSystem
from axsolve.selections import Selections


class LinearLowering(InputLowering):
    method = "greedy-1"

    def __init__(self, model: LinearModel, graph: Graph, domain: Domain, margin: float) -> None:
        super().__init__(model, graph, domain, margin)
        known = model.layer, self.operator, self.inputs, margin
        adding = isinstance(domain, PresentPlus) and domain.additions
        self.systems = AddingSystems(*known, adding) if adding else FactorisedSystems(*known)
        self.logits, self.predictions = self.systems.logits, self.systems.predictions

    def pair_system(self, target: int) -> tuple[LinearSystem, Ints]:
        system, pairs = self.systems.pair_system(target)
        if isinstance(system, AddingSystem):
            system.columns = self.columns
        return system, pairs

    def row_system(self, target: int) -> tuple[LinearSystem, Ints]:
        return self.systems.row_system(target)

    def blocks(self, targets: Ints) -> Iterator[tuple[int, int]]:
        return self.systems.blocks(targets)

    def explain(self, targets: Ints, time_limit: float | None) -> Selections:
        if self.arity == 1:
            return super().explain(targets, time_limit)
        found, proved = self.systems.propose(targets)
        if proved.all():
            return found.renumbered(self.columns)
        selections = [found[t] for t in range(len(found))]
        for t in np.flatnonzero(~proved):
            with within_limits(self.graph, targets[t]):
                selections[t] = self.systems.settle(targets[t], selections[t])
        return Selections.pack(selections).renumbered(self.columns)

    def confirm(self, targets: Ints, selections: Selections) -> Floats:
        if self.arity == 1:
            return super().confirm(targets, selections)
        return self.systems.confirm(targets, selections.renumbered(self.model_columns))
