"""GraphSAGE with means (Hamilton, Ying and Leskovec, NeurIPS 2017), along the edges and against them."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from axkit.arrays import Ints
from axkit.data.graph import Graph
from axkit.errors import InputError
from axkit.models.means import mean_matrices, neighbour_means
from axkit.models.network_model import NetworkModel
from axkit.neural.nodes.backbone import Backbone, zeros
from axkit.neural.training.matrices import SparseMatrix, dropout, on_device
from axkit.neural.training.state import state_arrays
from axsolve.network.network import Network
from axsolve.network.operations import Input, Operation, activation, add, affine

_WAYS = 3  # a node's own row, its senders' and its receivers'


class SageNetwork(Backbone):
    """Each of `hops` layers adds a map of a node's own row to maps of its `neighbour_means`.

    A ReLU follows each, and a plain linear layer gives the logits.
    """

    def __init__(
        self, n_features: int, n_classes: int, *, hidden: int = 16, hops: int = 1, dropout: float = 0.0
    ) -> None:
        if not hops:
            raise InputError("sage needs at least one hop")
        super().__init__(hidden, n_classes)
        widths, self.rate = list(pairwise([n_features, *[hidden] * hops])), dropout
        self.weights = nn.ParameterList(zeros(*shape) for shape in widths for _ in range(_WAYS))
        self.biases = nn.ParameterList(zeros(hidden) for _ in self.weights)

    def initialise(self, graph: Graph) -> None:
        super().initialise(graph)
        self.means = neighbour_means(graph, Input((), 1))
        self.unit.fill_(float(np.sqrt(np.mean(graph.features.data**2))) if graph.features.nnz else 1.0)

    def inputs(self, graph: Graph, nodes: Ints) -> Any:
        means = mean_matrices(graph)
        layers: list[Any] = []
        for _ in self.weights[::_WAYS]:
            rows = [mean[nodes] for mean in means]
            field = np.unique(np.concatenate([nodes, *(each.indices for each in rows)]))
            own = torch.tensor(np.searchsorted(field, nodes), device=self.bias.device)
            layers.insert(0, (own, [SparseMatrix(each[:, field], self.bias) for each in rows]))
            nodes = field
        return on_device(graph.features[nodes], self.bias), layers

    def forward(self, inputs: Any) -> Tensor:
        (values, layers), rate = inputs, self.rate * self.training
        for number, (own, means) in enumerate(layers):
            mapped = [
                (values @ self.weights[at] if number else values.times(self.weights[at]) / self.unit)
                + self.biases[at]
                for at in range(_WAYS * number, _WAYS * number + 1 + len(means))
            ]
            values = dropout(sum(map(SparseMatrix.times, means, mapped[1:]), mapped[0][own]).relu(), rate)
        return values @ self.prototypes + self.bias

    def frozen(self, **options: Any) -> NetworkModel:
        state = state_arrays(self)
        values: Operation = Input((), len(self.weights[0]))
        for first in range(0, len(self.weights), _WAYS):
            own, *others = (
                affine(
                    values, state[f"weights.{at}"] / (1 if first else state["unit"]), state[f"biases.{at}"]
                )
                for at in range(first, first + _WAYS)
            )
            means = [replace(mean, sources=(other,)) for mean, other in zip(self.means, others, strict=False)]
            values = activation(add([own, *means]), "relu")
        return NetworkModel(Network(affine(values, *self.last_layer())), **options)
