"""The two-layer GCN (Kipf and Welling, ICLR 2017), and SGC as a backbone for SCAR."""

from typing import Any

import numpy as np
from torch import Tensor

from axkit.arrays import Floats, Ints
from axkit.data.graph import Graph
from axkit.data.propagation import propagated, propagation_matrix
from axkit.models.layered import checked_layer
from axkit.models.relu import ReluModel
from axkit.models.sgc import SGC
from axkit.neural.nodes.backbone import Backbone, senders, zeros
from axkit.neural.training.matrices import SparseMatrix, dropout, on_device
from axkit.neural.training.state import state_arrays


class GCNNetwork(Backbone):
    """``S relu(S X weights + hidden_bias) prototypes + bias``, with dropout before each layer."""

    def __init__(self, n_features: int, n_classes: int, *, hidden: int = 64, dropout: float = 0.6) -> None:
        super().__init__(hidden, n_classes)
        self.weights, self.hidden_bias, self.rate = zeros(n_features, hidden), zeros(hidden), dropout

    def inputs(self, graph: Graph, nodes: Ints) -> Any:
        operator = propagation_matrix(graph)
        second, middle = senders(operator, nodes)
        first, field = senders(operator, middle)
        return on_device(graph.features[field], self.bias), *(
            SparseMatrix(s, self.bias) for s in (first, second)
        )

    def forward(self, inputs: Any) -> Tensor:
        (features, first, second), rate = inputs, self.rate * self.training
        hidden = (first.times(features.times(self.weights, rate)) / self.unit + self.hidden_bias).relu()
        return second.times(dropout(hidden, rate) @ self.prototypes) + self.bias

    def frozen(self, **options: Any) -> ReluModel:
        state = state_arrays(self)
        hidden, output = (
            checked_layer(weights, [0, 1], np.outer([1, 0], bias))
            for weights, bias in ((state["weights"] / state["unit"], state["hidden_bias"]), self.last_layer())
        )
        return ReluModel(hidden, output, **options)


class SGCNetwork(Backbone):
    """``S^hops X prototypes + bias``: the last layer is the only one."""

    def __init__(self, n_features: int, n_classes: int, *, hops: int = 2) -> None:
        super().__init__(n_features, n_classes)
        self.hops = hops

    def inputs(self, graph: Graph, nodes: Ints) -> Any:
        return on_device(propagated(graph, graph.features, self.hops, nodes), self.bias)

    def forward(self, inputs: Any) -> Tensor:
        return inputs.times(self.prototypes) / self.unit + self.bias

    def last_layer(self) -> tuple[Floats, Floats]:
        weights, bias = super().last_layer()
        return weights / self.unit.item(), bias

    def frozen(self, **options: Any) -> SGC:
        return SGC(*self.last_layer(), hops=self.hops, **options)
