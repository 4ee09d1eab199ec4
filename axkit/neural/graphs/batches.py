"""Batches of graphs as tensors, cut straight from a collection's flat arrays."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from axkit.arrays import Floats, Ints
from axkit.data.collection import GraphCollection
from axkit.data.collection_parts import member_rows
from axkit.data.propagation import propagation_matrix
from axkit.models.performance import target_weights
from axkit.neural.training.loop import descend
from axkit.neural.training.matrices import SparseMatrix
from axsolve.network.propagation import Propagation, entry_rows

_CELLS = 2**18  # nodes x columns in a batch for inference, which then stays in a CPU's cache
_USUAL_WIDTH = 128


class Batches:
    """A collection under a model's propagation. Tensors get the device and precision of `like`."""

    def __init__(self, collection: GraphCollection, propagation: Propagation, like: Tensor) -> None:
        self.collection, self.like = collection, like.detach().new_empty(0)
        self.operator = propagation_matrix(collection.union, propagation)

    @cached_property
    def weighs(self) -> Floats:
        """What each graph weighs in a loss or score."""
        labels = np.asarray(self.collection.labels)
        return target_weights(labels, *(part[labels[part] >= 0] for part in self.collection.split[:2]))

    def shuffled(self, graphs: Ints, size: int) -> Iterator["Batch"]:
        """One epoch, in an order that torch's seed decides. Batches are even, so none is a stray graph."""
        order = graphs[torch.randperm(len(graphs)).numpy()]
        return (Batch(self, part) for part in np.array_split(order, -(-len(order) // size)))

    def train_epoch(
        self, loss: Callable[["Batch"], Tensor], graphs: Ints, size: int, optimiser: torch.optim.Optimizer
    ) -> float:
        """One step down the loss for each shuffled batch; the mean loss."""
        return float(np.mean([descend(loss(batch), optimiser) for batch in self.shuffled(graphs, size)]))

    def in_order(self, graphs: Ints | None = None) -> Iterator["Batch"]:
        """These graphs, or all, in batches of a bounded number of nodes."""
        graphs = self.collection.targets(graphs)
        nodes = max(_CELLS // max(self.collection.n_features, _USUAL_WIDTH), 1)
        cuts = np.flatnonzero(np.diff(np.cumsum(self.collection.sizes[graphs]) // nodes)) + 1
        return (Batch(self, part) for part in np.split(graphs, cuts))


class Batch:
    """Some graphs side by side.

    Attributes
    ----------
    graphs, rows : where the graphs and their nodes are in the collection
    x : nodes x features
    sizes, graph_of : the nodes in each graph, and each node's graph within the batch
    operator : the propagation matrix in SciPy's form; row t lists the nodes that send to t
    """

    def __init__(self, source: Batches, graphs: Ints) -> None:
        self._source = source
        self.collection = collection = source.collection
        self.graphs, self.rows = graphs, member_rows(collection.offsets, graphs)
        self.x = source.like.new_tensor(collection.features[self.rows].toarray())
        self.sizes = self._indices(collection.sizes[graphs])
        self.graph_of = self._indices(np.repeat(np.arange(len(graphs)), collection.sizes[graphs]))
        senders, count = source.operator[self.rows], len(self.rows)
        moved = np.repeat(self.rows - np.arange(count), np.diff(senders.indptr))
        self.operator = sparse.csr_array(
            (senders.data, senders.indices - moved, senders.indptr), (count, count)
        )

    def _indices(self, values: Ints) -> Tensor:
        return torch.tensor(values, dtype=torch.int64, device=self.x.device)

    def __len__(self) -> int:
        return len(self.graphs)

    @cached_property
    def labels(self) -> Tensor:
        """Each graph's class."""
        return self._indices(np.asarray(self.collection.labels)[self.graphs])

    @cached_property
    def weighs(self) -> Tensor:
        """What each graph weighs in a loss."""
        return self.x.new_tensor(self._source.weighs[self.graphs])

    @cached_property
    def degrees(self) -> Tensor:
        """The total size of the weights with which each node receives."""
        operator = self.operator
        return self.x.new_tensor(np.bincount(entry_rows(operator), np.abs(operator.data), len(self.rows)))

    @cached_property
    def _product(self) -> SparseMatrix:
        return SparseMatrix(self.operator, self.x)

    def propagate(self, values: Tensor) -> Tensor:
        """The operator times nodes x columns."""
        return self._product.times(values) if len(values) else values

    def pool(self, values: Tensor, how: str = "sum") -> Tensor:
        """The "sum" or "mean" of nodes x columns over each graph; 0 for a graph without nodes."""
        sums = values.new_zeros(len(self), values.shape[1]).index_add(0, self.graph_of, values)
        return sums / self.sizes.clamp(min=1)[:, None] if how == "mean" else sums
