"""The lowering of a model with one ReLU layer."""

from axkit.arrays import Ints
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.models.relu import ReluModel
from axkit.problems.domains import Boolean, Box, Domain, Present, Rows
from axkit.problems.lowering import InputLowering
from axsolve.problem import Problem
from axsolve.relu.solver import ReluSolver


class ReluLowering(InputLowering):
    method = "relu-branching-1"
    exact_margins = False

    def __init__(self, model: ReluModel, graph: Graph, domain: Domain, margin: float) -> None:
        if type(domain) not in (Present, Rows, Boolean) and not isinstance(domain, Box):
            raise InputError(
                f"the {domain} domain is for linear models; "
                "with a ReLU layer, use present, boolean, rows or a box"
            )
        super().__init__(model, graph, domain, margin)
        self.solver = ReluSolver(
            model.network, self.operator, self.inputs, margin, isinstance(domain, Boolean)
        )
        self.logits, self.predictions = self.solver.logits, self.solver.predictions

    def pair_problem(self, target: int) -> tuple[Problem, Ints]:
        return self.solver.pair_problem(target)

    def row_problem(self, target: int) -> tuple[Problem, Ints]:
        return self.solver.row_problem(target)
