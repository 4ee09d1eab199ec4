"""Networks with one ReLU layer: bounds, and branching on the units."""

from axkit.data.graph import Graph
from axkit.models.base import Model
from axkit.problems.domains import Domain
from axkit.problems.kinds import Pair, Row
from axkit.problems.setting import Shape
from axkit.problems.solvers.layered import LayeredSetting
from axsolve.network.relu_layers import ReluLayers
from axsolve.relu.solver import ReluSolver


class ReluSetting(LayeredSetting):
    shapes = frozenset({Shape.ONE_RELU})
    honours = {Pair: {"binary"}, Row: set()}  # noqa: RUF012
    method = "relu-branching-1"

    def __init__(
        self, model: Model, graph: Graph, domain: Domain, margin: float, binary: bool = False
    ) -> None:
        super().__init__(model, graph, domain, margin)
        self.solver = ReluSolver(ReluLayers(*self.layers), self.operator, self.inputs, margin, binary)
        self.logits, self.predictions = self.solver.logits, self.solver.predictions
