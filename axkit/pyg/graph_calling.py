"""Running a user's classifier of whole graphs, on graphs and on parts of them."""

import copy
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Batch, Data, Dataset

from axkit.arrays import Bools, Floats
from axkit.data.collection import GraphCollection
from axkit.data.converters.from_pyg import as_array
from axkit.data.given import listed_graphs
from axkit.errors import InputError
from axkit.pyg.calling import Caller, as_data, clean_copy
from axkit.pyg.outputs import LastSigmoid

_BATCH = 256  # graphs


def is_collection(data: Any) -> bool:
    """Whether these data are graphs to classify. A data set of one graph holds nodes to classify."""
    if isinstance(data, Dataset) and not isinstance(data, Data):
        return len(data) > 1
    return isinstance(data, GraphCollection) or (isinstance(data, list | tuple) and bool(listed_graphs(data)))


def graphs_of(data: Any) -> list[Data]:
    """PyG's form of each graph."""
    if not isinstance(data, GraphCollection):
        return [as_data(graph) for graph in listed_graphs(data) or ()]
    graphs = []
    for index in range(len(data)):
        rows, graph = data.rows(index), as_data(data.graph(index))
        if data.atoms:
            graph.x = torch.tensor(data.atoms.codes[rows])
        if data.edge_features is not None:
            values = data.edge_features[data.adjacency.indptr[rows.start] : data.adjacency.indptr[rows.stop]]
            graph.edge_attr = torch.tensor(values, dtype=torch.long if data.atoms else None)
        if data.is_weighted and graph.edge_weight is None:
            graph.edge_weight = torch.ones(graph.num_edges, dtype=torch.float64)
        del graph.num_classes
        graphs.append(graph)
    return graphs


def part_of(graph: Data, nodes: Bools, columns: Bools) -> Data:
    """A graph with some of its nodes, and some columns of its edge_index."""
    device = graph.edge_index.device
    graph = graph if columns.all() else graph.edge_subgraph(torch.tensor(columns, device=device))
    return graph if nodes.all() else graph.subgraph(torch.tensor(nodes, device=device))


class GraphCaller(Caller):
    """Finds out whether the module takes integers as they are, and whether it takes several graphs at once.

    If `passed` names attributes of the data, they and the `arguments` are all that `forward` gets by keyword.
    """

    def __init__(
        self, module: nn.Module, sample: Data, arguments: Mapping[str, Any], passed: Sequence[str] | None
    ) -> None:
        if sample.edge_index is None:
            raise InputError("a classifier of whole graphs needs an edge_index in each, not an adj_t")
        super().__init__(module, sample, arguments, complete=passed is not None)
        self.passed, self._module, errors = passed or (), clean_copy(module), []
        for self.as_floats, self.at_once in product((False, True), (_BATCH, 1)):
            try:
                self._width = 0
                self.logits([sample] * 2)  # the width of one row might equal one count, but not both
                with LastSigmoid() as sigmoid:
                    self._rows([sample] * min(3, self.at_once))
                break
            except InputError as error:
                errors.append(error)
        else:
            raise errors[0] if "fails on" in str(errors[-1]) else errors[-1]
        self.ends_in_sigmoid = sigmoid.gave(self._output)
        if self.ends_in_sigmoid and self._width > 1:
            raise InputError(
                f"{self.title} ends in a sigmoid on several outputs, as a multi-label model does, and axkit "
                "explains models that give each graph one class; take a module with one label's output alone"
            )

    def on(self, graphs: list[Data]) -> "GraphCaller":
        """A caller with a new copy of the module, whose data are as many of these graphs as it takes."""
        other = copy.copy(self)
        other.module, other.data = clean_copy(self._module), Batch.from_data_list(graphs[: self.at_once])
        return other

    def inputs(self, features: Any = None, *, as_floats: bool = True) -> Data:
        data = super().inputs(as_floats=self.as_floats)
        if self.as_floats and data.edge_attr is not None:
            data.edge_attr = data.edge_attr.to(self.dtype)
        return data

    def __call__(self, data: Data, given: Mapping[str, Any] | None = None) -> Tensor:
        given = self.moved_arguments() if given is None else given
        return super().__call__(data, {**given, **{name: getattr(data, name) for name in self.passed}})

    def _rows(self, graphs: list[Data]) -> Floats:
        self.data = Batch.from_data_list(graphs)
        self._output = output = self(self.inputs())
        fits = output.ndim < 3 and (
            output.shape[:1] == (len(graphs),) or (len(graphs) == 1 and output.ndim < 2)
        )
        self._width = self._width or output.numel() // len(graphs)
        if not fits or output.numel() != self._width * len(graphs):
            raise InputError(
                f"{self.title} gives an output of shape {tuple(output.shape)} for a batch of {len(graphs)}, "
                "not a row a graph; for a classifier of nodes pass one graph, such as dataset[0]"
            )
        return as_array(output).reshape(len(graphs), -1)

    def logits(self, graphs: list[Data]) -> Floats:
        """The module's output, a row for each graph."""
        return np.vstack(
            [self._rows(graphs[at : at + self.at_once]) for at in range(0, len(graphs), self.at_once)]
        )
