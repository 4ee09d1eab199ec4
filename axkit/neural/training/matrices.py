"""Constant matrices on a device, with products and dropout that cost little."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

_DENSE_FROM = 0.25  # the share of non-zeros from which a dense product is faster
_MASK_WINDOWS = 2**20


def dropout(values: Tensor, rate: float) -> Tensor:
    """Like torch's own, which draws its mask several times more slowly on a CPU."""
    return values * (torch.rand_like(values).ge_(rate) / (1 - rate)) if rate else values


class SparseMatrix:
    """A SciPy matrix that multiplies tensors. Gradients reach the tensor only."""

    def __init__(self, matrix: sparse.csr_array, like: Tensor) -> None:
        self.values = like.new_tensor(matrix.data)
        places = sparse.csr_array(
            (np.arange(matrix.nnz), matrix.indices, matrix.indptr), matrix.shape
        ).tocsc()
        self.by_row, self.by_column = (
            [torch.tensor(part, dtype=torch.int64, device=like.device) for part in parts]
            for parts in ((matrix.indices, matrix.indptr), (places.indices, places.indptr, places.data))
        )

    def times(self, dense: Tensor, rate: float = 0.0) -> Tensor:
        """The product, after dropout on this matrix at the given rate."""
        return _Product.apply(dense, self, dropout(self.values, rate))


class _Product(torch.autograd.Function):
    """Both directions are weighted sums of rows, which `embedding_bag` does fast on every device."""

    @staticmethod
    def forward(context: Any, dense: Tensor, matrix: SparseMatrix, values: Tensor) -> Tensor:
        context.matrix, context.values = matrix, values
        return _weighted_sums(dense, *matrix.by_row, values=values)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        rows, ends, order = context.matrix.by_column
        return _weighted_sums(gradient, rows, ends, values=context.values.index_select(0, order)), None, None


def _weighted_sums(dense: Tensor, rows: Tensor, ends: Tensor, *, values: Tensor) -> Tensor:
    table = dense.detach().contiguous()
    return embedding_bag(rows, table, ends, mode="sum", per_sample_weights=values, include_last_offset=True)


class DenseMatrix:
    """The same for a matrix with few zeros.

    A fresh dropout mask would cost more than the product, so each is a random window on one long mask.
    """

    def __init__(self, matrix: sparse.csr_array, like: Tensor) -> None:
        self.values = like.new_tensor(matrix.toarray())
        self._masks: dict[float, Tensor] = {}
        self._dropped = torch.empty_like(self.values)

    def times(self, dense: Tensor, rate: float = 0.0) -> Tensor:
        if not rate:
            return self.values @ dense
        size = self.values.numel()
        if rate not in self._masks:
            self._masks[rate] = dropout(self.values.new_ones(size + _MASK_WINDOWS), rate)
        start = int(torch.randint(_MASK_WINDOWS, ()))
        mask = self._masks[rate][start : start + size].view_as(self.values)
        return torch.mul(self.values, mask, out=self._dropped) @ dense


def on_device(matrix: sparse.csr_array, like: Tensor) -> SparseMatrix | DenseMatrix:
    """A matrix in the faster of the two forms, with the device and precision of a tensor."""
    dense = matrix.nnz >= _DENSE_FROM * matrix.shape[0] * matrix.shape[1]
    return (DenseMatrix if dense else SparseMatrix)(matrix, like)
