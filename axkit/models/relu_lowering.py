"""The lowering of a model with one ReLU layer."""

from axkit.arrays import Ints
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.models.domains import Boolean, Box, Domain, Present, Rows
from axkit.models.lowering import InputLowering
from axkit.models.relu import ReluModel
from axsolve.relu.systems import ReluSystems
from axsolve.system import System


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
        self.systems = ReluSystems(
            model.network, self.operator, self.inputs, margin, isinstance(domain, Boolean)
        )
        self.logits, self.predictions = self.systems.logits, self.systems.predictions

    def pair_system(self, target: int) -> tuple[System, Ints]:
        return self.systems.pair_system(target)

    def row_system(self, target: int) -> tuple[System, Ints]:
        return self.systems.row_system(target)
