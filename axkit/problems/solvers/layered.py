"""What the two fast paths share: a network that is one or two layers over one propagation matrix."""

from typing import Any

import numpy as np

from axkit.arrays import Ints
from axkit.data.graph import Graph
from axkit.models.base import Model
from axkit.problems.domains import Domain
from axkit.problems.kinds import Pair
from axkit.problems.rounding import layers_on
from axkit.problems.setting import Setting
from axsolve.network.distances import nodes_by_distance
from axsolve.problem import Problem


class LayeredSetting(Setting):
    """The `solver` sees the columns in the model's order, so the user's order cannot break a tie."""

    solver: Any

    def __init__(self, model: Model, graph: Graph, domain: Domain, margin: float) -> None:
        super().__init__(model, graph, domain, margin)
        self.of_pairs = isinstance(self.kind, Pair)
        self.layers, self.operator = layers_on(model, self.bound)
        self.inputs = domain.inputs(self.bound, self.columns)

    def _problem(self, target: int) -> tuple[Problem, Ints]:
        problem, rows = (self.solver.pair_problem if self.of_pairs else self.solver.row_problem)(target)
        return problem, self.kind.renumbered(rows, self.columns)

    def nodes_by_distance(self, target: int) -> list[Ints]:
        return [row.indices for row in nodes_by_distance(self.operator, np.array([target]), self.model.hops)]
