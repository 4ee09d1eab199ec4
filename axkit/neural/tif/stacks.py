"""The graphs that a batch holds at one level of the tree: sparse at the root, small and dense below it.

Both kinds list the nodes of all graphs as rows, so a level of the tree is written once.
"""

import numpy as np
import torch
from torch import Tensor

from axkit.data.collection_parts import offsets_of
from axkit.neural.graphs.batches import Batch
from axkit.neural.training.matrices import SparseMatrix

_TILE = 32  # rows


class InputStack:
    """The input graphs. Coarsening counts an edge by the size of its weight."""

    def __init__(self, batch: Batch) -> None:
        self.sizes, self.graph_of = batch.sizes, batch.graph_of
        self._edges = abs(batch.collection.adjacency[batch.rows][:, batch.rows])
        self._product = SparseMatrix(self._edges, batch.x)
        self.degrees = batch.x.new_tensor(self._edges.sum(axis=1))[:, None]
        # Each graph is padded to whole tiles, so a large graph costs its batch mates nothing.
        sizes = batch.collection.sizes[batch.graphs]
        tiles = -(-sizes // _TILE)
        shifts = np.repeat((_TILE * offsets_of(tiles) - offsets_of(sizes))[:-1], sizes)
        self._slots = self.sizes.new_tensor(np.arange(len(shifts)) + shifts)
        self._graph_of_tile = self.sizes.new_tensor(np.repeat(np.arange(len(sizes)), tiles))

    def _tiled(self, values: Tensor) -> Tensor:
        tiles, width = len(self._graph_of_tile), values.shape[1]
        padded = values.new_zeros(tiles * _TILE, width).index_copy_(0, self._slots, values)
        return padded.view(tiles, _TILE, width)

    def pool(self, assignment: Tensor, values: Tensor) -> Tensor:
        """``S^T values`` for each graph."""
        products = self._tiled(assignment).mT @ self._tiled(values)
        sums = products.new_zeros(len(self.sizes), *products.shape[1:])
        return sums.index_add_(0, self._graph_of_tile, products)

    def neighbours(self, values: Tensor) -> Tensor:
        """``A values``."""
        return self._product.times(values) if len(values) else values

    def smoothed(self, values: Tensor, rounds: int) -> Tensor:
        """Each row after some rounds of averaging with its neighbours."""
        for _ in range(rounds):
            values = (self.neighbours(values) + values) / (self.degrees + 1)
        return values

    def links(self, sources: Tensor, targets: Tensor) -> Tensor:
        """The weight between each pair of rows, at most 1."""
        weights = self._edges[tuple(np.stack([sources.cpu().numpy(), targets.cpu().numpy()]))]
        return self._product.values.new_tensor(weights).clamp(max=1)


class CoarseStack:
    """Coarsened graphs, from their adjacency: graphs x clusters x clusters."""

    def __init__(self, adjacency: Tensor) -> None:
        self.adjacency, self.degrees = adjacency, adjacency.sum(2).view(-1, 1)
        count, self._size = adjacency.shape[:2]
        self.sizes = torch.full((count,), self._size, device=adjacency.device)
        self.graph_of = torch.arange(count * self._size, device=adjacency.device) // self._size

    def _by_graph(self, values: Tensor) -> Tensor:
        return values.unflatten(0, (len(self.sizes), self._size))

    def pool(self, assignment: Tensor, values: Tensor) -> Tensor:
        return self._by_graph(assignment).mT @ self._by_graph(values)

    def neighbours(self, values: Tensor) -> Tensor:
        return (self.adjacency @ self._by_graph(values)).flatten(0, 1)

    def links(self, sources: Tensor, targets: Tensor) -> Tensor:
        """The weight between each pair of rows, as a share of the largest between two of its clusters."""
        between = self.adjacency.detach().clone()
        between.diagonal(dim1=1, dim2=2).zero_()
        between /= between.amax((1, 2), keepdim=True).clamp(min=1e-12)
        return between.flatten(0, 1)[sources, targets % self._size]

    def propagate(self, values: Tensor) -> Tensor:
        """``D^-1/2 (A + I) D^-1/2 values``."""
        scale = (self.degrees + 1).rsqrt()
        return scale * (self.neighbours(scale * values) + scale * values)


Stack = InputStack | CoarseStack
