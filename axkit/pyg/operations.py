"""The torch functions that a frozen model can express, and the operations that each one emits."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from axkit.arrays import Floats
from axkit.data.converters.from_pyg import as_array
from axsolve.network.operations import Affine, Operation, activation, add

#: These read no value of their tensor.
QUERIES = {
    *("shape", "size", "dim", "ndim", "numel", "len", "dtype", "device", "layout", "requires_grad"),
    *("is_cuda", "is_sparse", "is_nested", "is_floating_point", "is_contiguous"),
}
#: These change no value, given that the result has a row per node and is in single or double precision.
NEUTRAL = {
    *("to", "type_as", "float", "double", "cpu", "cuda", "contiguous", "clone", "detach", "to_dense"),
    *("view", "reshape", "flatten", "squeeze", "unsqueeze"),
}
COMMUTATIVE = {"add", "mul"}
_NO_BIAS = -0.0  # adding it changes no bit; 0.0 would turn -0 into 0, and so change fingerprints


class Unsupported(Exception):
    """A step that no frozen model can take. The message says why."""


class Ending(NamedTuple):
    """Logits that a softmax, a log_softmax or a sigmoid has turned into the module's output."""

    logits: Operation
    head: str | None


def _constant(operand: Any) -> Floats:
    if isinstance(operand, Operation):
        raise Unsupported("it joins two paths from the features, as a skip connection does")
    return as_array(torch.as_tensor(operand, dtype=torch.float64))


def _row(operand: Any) -> Floats:
    """A number, or a row that is the same at every node."""
    values = _constant(operand)
    if values.ndim > 1 and len(values) > 1:
        raise Unsupported("its other operand differs from node to node")
    return values.ravel()


def mapped(x: Operation, matrix: Floats, bias: Any = _NO_BIAS) -> Operation:
    """The matrix keeps its order in memory: the rounding of products, and so fingerprints, depend on it."""
    return Affine((x,), matrix, np.full(matrix.shape[1], bias))


def linear(x: Operation, weight: Tensor, bias: Tensor | None = None) -> Operation:
    return mapped(x, np.atleast_2d(_constant(weight)).T, _NO_BIAS if bias is None else _row(bias))


def _matmul(x: Operation, other: Tensor) -> Operation:
    return mapped(x, np.atleast_2d(_constant(other).T).T)


def _scaled(x: Operation, factors: Any = 1.0, bias: Any = _NO_BIAS) -> Operation:
    if (width := max(np.size(factors), np.size(bias))) > x.width:  # one column is broadcast
        x = mapped(x, np.ones((1, width)))
    return add([x], [factors], bias)


def _batch_norm(
    x: Operation,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    *,
    weight: Tensor | None,
    bias: Tensor | None,
    training: bool,
    momentum: float,
    eps: float,
) -> Operation:
    if training:
        raise Unsupported("it takes its statistics from the input")
    factors = _row(1 if weight is None else weight) / np.sqrt(_row(running_var) + eps)
    return _scaled(_scaled(x, bias=-_row(running_mean)), factors, _row(0 if bias is None else bias))


def _dropout(x: Operation, p: float, training: bool, inplace: bool = False) -> Operation:
    if training and p:
        raise Unsupported("it stays random in evaluation mode; pass training=self.training")
    return x


def _softmax(head: str, x: Operation, dim: int | None, dtype: Any = None, _stacklevel: int = 0) -> Ending:
    if dim not in (1, -1, None) or x.width == 1:
        raise Unsupported("it does not run over the classes")
    return Ending(x, head)


def _sigmoid(x: Operation) -> Ending:
    if x.width != 1:
        raise Unsupported("a sigmoid may only end a model with a single logit")
    return Ending(x, "sigmoid")


def _only_column(x: Operation, index: Any) -> Operation:
    parts = index if isinstance(index, tuple) else ()
    whole = len(parts) == 2 and (parts[0] is ... or (isinstance(parts[0], slice) and parts[0] == slice(None)))
    if not whole or x.width != 1:
        raise Unsupported("it selects nodes or columns")
    return x


#: By name. A rule takes the function's arguments, with an operation for each tensor that depends on the
#: features, and gives the operation of the result. Arguments that it does not name are refused.
RULES: dict[str, Callable[..., Operation | Ending]] = {
    "linear": linear,
    "matmul": _matmul,
    "mm": _matmul,
    "add": lambda x, other: _scaled(x, bias=_row(other)),
    "sub": lambda x, other: _scaled(x, bias=-_row(other)),
    "mul": lambda x, other: _scaled(x, _row(other)),
    "div": lambda x, other: _scaled(x, 1 / _row(other)),
    "neg": lambda x: _scaled(x, -1.0),
    "batch_norm": _batch_norm,
    "relu": lambda x, inplace=False: activation(x, "relu"),
    "dropout": _dropout,
    "alpha_dropout": _dropout,
    "softmax": partial(_softmax, "softmax"),
    "log_softmax": partial(_softmax, "log_softmax"),
    "sigmoid": _sigmoid,
    "getitem": _only_column,
}
